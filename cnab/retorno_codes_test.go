package cnab_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// The columns of the tables below. Sicoob has one table for PIX and one for the rest.
var codeColumns = []struct {
	name, bank string
	kind       rig.Kind
}{
	{"BB", "001", rig.TED}, {"Bradesco", "237", rig.TED}, {"Santander", "033", rig.TED},
	{"Caixa", "104", rig.Pix}, {"Itaú", "341", rig.TED}, {"Sicredi", "748", rig.Pix},
	{"Sicoob", "756", rig.TED}, {"Sicoob PIX", "756", rig.Pix}, {"Inter", "077", rig.Pix},
}

// Each row is a refusal's code, and what each bank's retorno says for it.
const refusalsByBank = `
01  01 01 01 01 RJSS 01 01 01 HF
02  02 02 02 02 RJNR 02 AJ 02 02
AA  AA AA AA AA RJNR AA AJ AJ AB
AB  AB AB AB AB RJIM AB AJ AJ AB
AC  AC AC AC AC RJIM AC AJ AJ AC
AD  AD AD AD AD RJIM AD AJ AJ AC
AE  AE AE AE AE RJHM AE AJ PA PA
AF  AF AF AF AF RJHM AF AJ PA PA
AG  AG AG AG AG RJHM AG AJ PA AG
AH  AH AH AH AH RJAH AH AJ AJ PA
AI  AI AI AI AI RJIM AI AJ AJ AB
AJ  AJ AJ AJ AJ RJAJ AJ AJ AJ AB
AK  AK AK AK AK RJAL AK AJ PA AL
AL  AL AL AL AL RJAL AL AJ PI AL
AM  AM AM AM AM RJAM AM AJ PC AG
AN  AN AN AN AN RJAN AN AJ PC AG
AO  AO AO AO AO RJAO AO AJ AJ PA
AP  AP AP AP AP RJAP AP AJ AP AP
AQ  AQ AQ AQ AQ RJNR AQ AJ AJ AR
AR  AR AR AR AR RJAR AR AJ AJ AR
AT  AT AT AT AT RJBI AT AJ PG PG
BB  BB BB BB BB RJNR BB AJ PA PA
BC  BC BC BC BC RJBC BC AJ AJ PA
BG  BG BG BG BG RJAN BG AJ PC AG
CA  CA CA CA CA RJIP CA AJ PA PA
CB  CB CB CB CB RJIP CB AJ PA PA
CC  CC CC CC CC RJIP CC AJ PA PA
CD  CD CD CD CD RJCF CD AJ PA AR
CE  CE CE CE CE RJIP CE AJ PA PA
CF  CF CF CF CF RJCF CF AJ PA AR
H1  H1 H1 HI TC RJNR H1 AJ PA HA
HA  HA HA HA HA RJHA HA AJ PA HA
HF  HF HF HF HF RJSS HF 01 01 HF
HG  HG HG HG HG RJAG HG AJ PA HA
HH  HH HH HH HH RJHA HH AJ PA HA
HI  HI HI HI HA RJNR HI AJ PA HA
HJ  HJ HJ HJ HA RJNR HJ AJ PA HA
HK  HK HK HI HK RJHM HK AJ PA HA
PA  PA PA PA PA RJNR AA AJ PA PA
PB  PB PB PB PX RJNR AA AJ PH PB
PC  PC PC PC PC RJAN AN AJ PC AG
PD  PD PD PD PD RJAN AN AJ AN PD
PE  PE PE PE PE RJAN AN AJ PE PD
PF  PF PF PF WE RJCD AT AJ PG PG
PG  PG PG PG PG RJBI AT AJ PG PG
PH  PH PH PH DM RJNR AA AJ PH PH
PI  PI PI PI PA RJNR AA AJ PI PI
PJ  PJ PJ PM WM RJCN AN AJ PJ PJ
PK  PK PK PK WP RJIP AA AJ PK PA
PL  PL PL PM WK RJCN AN AJ AJ PM
PM  PM PM PM WM RJCN AN AJ PJ PM
PN  PN PN PN WN RJCN AN AJ AJ PN
TA  TA TA TA TA RJTA TA AJ PA HA
YA  YA YA YA YA RJNR YA AJ PA PA
YB  YB YB YB YB RJBI YB AJ AJ PA
ZI  ZI ZI ZI ZY RJCD ZI AJ PA ZI
ZK  ZK ZK ZK ZK RJNR ZE AJ PA PA
00  PA PA PA PA RJNR AA AJ PA PA
BD  PA PA PA PA RJNR AA AJ PA PA
BE  PA PA PA PA RJNR AA AJ PA PA
BF  PA PA PA PA RJNR AA AJ PA PA
H4  PA PA PA PA RJNR AA AJ PA PA
68  PA PA PA PA RJNR AA AJ PA PA
B1  PA PA PA PA RJNR AA AJ PA PA
BZ  PA PA PA PA RJNR AA AJ PA PA
FC  PA PA PA PA RJNR AA AJ PA PA`

// everyCode lists all pairs of digits and capitals, and some that are not codes at all.
func everyCode() []cnab.Code {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	codes := []cnab.Code{"", "  ", "0", "bd", "00BD", "AN00", "ÇÃ", "A LONG EXPLANATION"}
	for _, a := range alphabet {
		for _, b := range alphabet {
			codes = append(codes, cnab.Code([]rune{a, b}))
		}
	}
	return codes
}

func TestRetorno_GivesEachRefusalInTheBanksOwnCode(t *testing.T) {
	var listed []cnab.Code
	for row := range strings.Lines(strings.TrimSpace(refusalsByBank)) {
		cells := strings.Fields(row)
		code := cnab.Code(cells[0])
		listed = append(listed, code)
		for i, c := range codeColumns {
			r := answer(t, write(t, c.bank, c.kind(1, day)).String(), cnab.Result{Code: code, Refused: true})
			rig.Equal(t, c.name+" "+cells[0], trimmed(r.at(3, 231, 240)), cells[i+1])
		}
	}
	for _, code := range everyCode() {
		if code.Meaning() != "" && !slices.Contains(listed, code) {
			t.Errorf("%s has no row", code)
		}
	}
}

func TestRetorno_ARefusalReadsAsNothingElse(t *testing.T) {
	const common = "01 02 AA AB AC AD AE AF AG AH AI AJ AK AL AM AN AO AP AQ AR AT AU AV AW AX AY AZ BA BB BC BG " +
		"CA CB CC CD CE CF CG CH CI CJ CK CL CM CN CO HA HB HC HD HE HF HG HH HI HJ HL TA YA YB YC YD YE YF ZE ZJ "
	// The codes that each bank's table has, and that its readers take as final and unpaid.
	unpaid := map[string]string{
		"BB":         common + "AS CP HK H1 ZF ZG ZH ZI ZK PA PB PC PD PE PF PG PH PI PJ PK PL PM PN",
		"Bradesco":   common + "CP HK H1 ZF ZG ZH ZI ZK PA PB PC PD PE PF PG PH PI PJ PK PL PM PN",
		"Santander":  common + "AS ZF ZG ZH ZI ZK PA PB PC PD PE PF PG PH PI PK PM PN",
		"Caixa":      common + "AS BY CP DM HK TC ZK ZY PA PC PD PE PG PX WE WK WM WN WP",
		"Sicredi":    common + "AS CP HK H1 ZF ZG ZH ZI",
		"Itaú":       "AG AH AJ AL AM AN AO AP AR BC BI CD CF CG CH CJ CL CN HA HM IE IG IH IM IP NR SS TA",
		"Sicoob":     "01 AJ",
		"Sicoob PIX": "01 02 AJ AN AP PA PC PE PG PH PI PJ PK ZJ",
		"Inter":      "02 AB AC AG AL AP AR AS HA HE HF PA PB PD PG PH PI PJ PM PN ZI",
	}
	codes := everyCode()
	var results []cnab.Result
	for _, code := range codes {
		results = append(results, cnab.Result{Code: code, Refused: true, Date: day, AmountCents: 1001, Authentication: "id"})
	}
	for _, c := range codeColumns {
		r := answer(t, write(t, c.bank, slices.Collect(rig.Many(1, len(codes), day, c.kind))...).String(), results...)
		orders := rig.ParseRetorno(t, r.String())
		rig.Equal(t, c.name+"'s orders", len(orders), len(codes))
		for i, o := range orders {
			reason, marked := strings.CutPrefix(o.Code, "RJ")
			if marked != (c.bank == "341") || !slices.Contains(strings.Fields(unpaid[c.name]), reason) {
				t.Errorf("%s: a refusal with %q is written as %q", c.name, codes[i], o.Code)
			}
			rig.Equal(t, c.name+"'s movement and real date", o.Movement+" "+o.Date, "000 00000000")
		}
		rig.Equal(t, c.name+" has a receipt", strings.Contains(segments(r), "Z"), false)
	}
}

func TestRetorno_GivesEachOtherOutcomeInTheBanksOwnCode(t *testing.T) {
	for _, row := range []struct {
		name, movement string
		code           cnab.Code
		want           string
	}{
		{"paid", "000", cnab.CodePaid, "00 00 00 00 00 00 00 00 00"},
		{"scheduled", "000", cnab.CodeScheduled, "BD BD BD BD BD BD BD BD BD"},
		{"cancelled", "000", cnab.CodeCancelled, "02 02 02 02 CE 02 BF 02 02"},
		{"deleted", "999", cnab.CodeDeleted, "BF BF BF BF CE BF BF BF 02"},
		{"date changed", "519", cnab.CodeChanged, "BE BE BE BE AE BE BD BD BD"},
		{"blocked", "510", cnab.CodeChanged, "BE BE BE BE IR BE BD BD BD"},
		{"released", "511", cnab.CodeChanged, "BE BE BE BE IR BE BD BD BD"},
		{"returned", "000", cnab.CodeReturned, "H4 H4 ZA DM DV H4 AJ PH PH"},
		{"refused by its code alone", "000", cnab.CodeAccountType, "PD PD PD PD RJAN AN AJ AN PD"},
	} {
		for i, c := range codeColumns {
			r := answer(t, write(t, c.bank, c.kind(1, day)).put(3, 15, row.movement).String(), cnab.Result{Code: row.code})
			movement := row.movement
			if row.code == cnab.CodeReturned && c.bank != "341" {
				movement = "333"
			}
			rig.Equal(t, c.name+" "+row.name, r.at(3, 15, 17)+" "+trimmed(r.at(3, 231, 240)), movement+" "+strings.Fields(row.want)[i])
		}
	}
}
