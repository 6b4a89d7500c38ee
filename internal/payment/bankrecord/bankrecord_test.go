package bankrecord_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/splitter"
)

var ted = splitter.Payment{Method: splitter.TED, AmountCents: 1000, Payee: splitter.Payee{Bank: "001", Branch: "0123-4", Account: "56789-X"}}

// history reads records such as "paid@1": a class, and the nosso número if there is one.
// "preview" is a paid record of a provisional retorno, and "short" a paid record for less.
func history(text string) (news []bankrecord.News) {
	for word := range strings.FieldsSeq(text) {
		class, number, _ := strings.Cut(word, "@")
		n := bankrecord.News{NossoNumero: number, Class: cnab.Class(class), Codes: strings.ToUpper(class[:2]), AmountCents: ted.AmountCents}
		switch class {
		case "preview":
			n.Class, n.Preview = cnab.ClassTest, true
		case "short":
			n.Class, n.AmountCents = cnab.ClassPaid, ted.AmountCents-1
		}
		news = append(news, n)
	}
	return news
}

func TestAVerdictInAnyOrder(t *testing.T) {
	type outcome struct {
		standing             bankrecord.Standing
		paid, returned, live int
	}
	random := rand.New(rand.NewPCG(1, 2))
	for text, want := range map[string]outcome{
		"":                                {bankrecord.Silent, 0, 0, 0},
		"paid@1":                          {bankrecord.Paid, 1, 0, 0},
		"pending@1 maybe-copy@9 paid@1":   {bankrecord.Paid, 1, 0, 0},
		"pending@1 pending@2 paid@1":      {bankrecord.Paid, 1, 0, 1},
		"paid@1 no-funds@2":               {bankrecord.Paid, 1, 0, 0},
		"paid@1 paid@2":                   {bankrecord.Paid, 2, 0, 0},
		"paid@1 paid@2 returned@2":        {bankrecord.Paid, 1, 1, 0},
		"paid@1 short@2":                  {bankrecord.Paid, 1, 0, 1},
		"pending paid@1":                  {bankrecord.Paid, 1, 0, 0},
		"paid paid@1":                     {bankrecord.Paid, 1, 0, 0},
		"pending no-funds paid":           {bankrecord.Paid, 1, 0, 0},
		"unknown@1 paid@1":                {bankrecord.Paid, 1, 0, 0},
		"preview@1 paid@1":                {bankrecord.Paid, 1, 0, 0},
		"returned@1":                      {bankrecord.Returned, 0, 1, 0},
		"pending@1 paid@1 returned@1":     {bankrecord.Returned, 0, 1, 0},
		"paid@1 returned":                 {bankrecord.Returned, 0, 1, 0},
		"pending@1":                       {bankrecord.Accepted, 0, 0, 1},
		"pending@1 pending@2":             {bankrecord.Accepted, 0, 0, 2},
		"pending@1 maybe-copy@9":          {bankrecord.Accepted, 0, 0, 1},
		"pending@1 fault":                 {bankrecord.Accepted, 0, 0, 1},
		"pending file-refused":            {bankrecord.Accepted, 0, 0, 1},
		"pending@1 pending@2 cancelled@2": {bankrecord.Accepted, 0, 0, 1},
		"fault":                           {bankrecord.Refused, 0, 0, 0},
		"fault@1 maybe-copy@9":            {bankrecord.Refused, 0, 0, 0},
		"pending@1 no-funds@1":            {bankrecord.Refused, 0, 0, 0},
		"pending@1 unknown@1 refused@1":   {bankrecord.Refused, 0, 0, 0},
		"pending@1 cancelled@1":           {bankrecord.Cancelled, 0, 0, 0},
		"no-funds@1":                      {bankrecord.MaybeRefused, 0, 0, 0},
		"cancelled@1":                     {bankrecord.MaybeRefused, 0, 0, 0},
		"file-refused":                    {bankrecord.MaybeRefused, 0, 0, 0},
		"maybe-copy@9":                    {bankrecord.Unclear, 0, 0, 0},
		"maybe-copy@9 no-funds@1":         {bankrecord.Unclear, 0, 0, 0},
		"pending maybe-copy no-funds":     {bankrecord.Unclear, 0, 0, 0},
		"unknown no-funds":                {bankrecord.Unclear, 0, 0, 0},
		"pending@1 unknown@1":             {bankrecord.Unclear, 0, 0, 0},
		"preview@1":                       {bankrecord.Unclear, 0, 0, 0},
		"test@1 paid@1":                   {bankrecord.Unclear, 0, 0, 0},
		"short@1 paid@1":                  {bankrecord.Unclear, 0, 0, 1},
		"short@1 fault@2":                 {bankrecord.Unclear, 0, 0, 1},

		"pending@1 pending@2 cancelled@1 no-funds@2": {bankrecord.MaybeRefused, 0, 0, 0},
	} {
		news := history(text)
		first := bankrecord.Judge(&ted, news)
		if got := (outcome{first.Standing, len(first.Paid), len(first.Returned), first.Live}); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
		for range 20 * len(news) {
			again := append(history(text), news[random.IntN(len(news))])
			random.Shuffle(len(again), func(i, j int) { again[i], again[j] = again[j], again[i] })
			if got := bankrecord.Judge(&ted, again); !reflect.DeepEqual(got, first) {
				t.Fatalf("%q, as %v: got %+v, and at first %+v", text, again, got, first)
			}
		}
	}
}

func TestAnotherDestinationIsUnclear(t *testing.T) {
	pix := splitter.Payment{AmountCents: 1000, Payee: splitter.Payee{PixKey: "ana@example.com"}}
	boleto := splitter.Payment{AmountCents: 1000, Barcode: "341911"}
	for _, c := range []struct {
		sent   *splitter.Payment
		echoed bankrecord.Destination
		want   bankrecord.Standing
	}{
		{&ted, "", bankrecord.Paid},
		{&ted, "account 001 123 56789-0", bankrecord.Paid},
		{&ted, "account 001 0123-4 56780-X", bankrecord.Unclear},
		{&ted, "account 001 0124-4 56789-X", bankrecord.Unclear},
		{&ted, "account 237 0123-4 56789-X", bankrecord.Unclear},
		{&pix, "account 237 0001 1-1", bankrecord.Paid},
		{&pix, "key ANA@EXAMPLE.COM", bankrecord.Paid},
		{&pix, "key bia@example.com", bankrecord.Unclear},
		{&boleto, "barcode 341911", bankrecord.Paid},
		{&boleto, "barcode 341912", bankrecord.Unclear},
	} {
		if got := bankrecord.Judge(c.sent, []bankrecord.News{{Class: cnab.ClassPaid, Destination: c.echoed}}); got.Standing != c.want {
			t.Errorf("%q: got %s, want %s", c.echoed, got.Standing, c.want)
		}
	}
}
