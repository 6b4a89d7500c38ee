// Package repeats tries the rule for repeats on the real stager, with files as payers write them.
package repeats

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// A payer sends files to a site, and moves its calendar.
type payer struct {
	*direct.Site
	*rand.Rand
	cnpj   string
	format payment.Format
	today  cnab.Date
	// These count what has been made, so that the next is new.
	files, references, people int
}

func newPayer(t *testing.T, seed int, today cnab.Date) *payer {
	p := &payer{Site: direct.New(t), Rand: rand.New(rand.NewPCG(uint64(seed), 22)), cnpj: rig.Payer, format: payment.CNAB, today: today}
	p.SetDay(today)
	return p
}

func plus(day cnab.Date, days int) cnab.Date {
	return cnab.Date(calendar.AddDays(splitter.Date(day), days))
}

// wait moves the calendar a day at a time, and pays what falls due.
func (p *payer) wait(days int) {
	for range days {
		p.today = plus(p.today, 1)
		p.SetDay(p.today)
		p.Pay()
	}
}

func (p *payer) between(least, most int) int { return least + p.IntN(most-least+1) }
func (p *payer) amount() int64               { return int64(p.between(5_000, 900_000)) }

func (p *payer) reference() string {
	p.references++
	return fmt.Sprintf("DOC %05d", p.references)
}

// run returns TEDs to new people, of different amounts and under unique references, some days from today.
func (p *payer) run(size, days int) (orders []cnab.Order) {
	for range size {
		p.people++
		o := rig.TED(p.people, plus(p.today, days))
		o.AmountCents, o.Reference = p.amount(), p.reference()
		orders = append(orders, o)
	}
	return orders
}

// An edit changes a line.
type edit func(*cnab.Order)

func with(orders []cnab.Order, edits ...edit) []cnab.Order {
	orders = slices.Clone(orders)
	for i := range orders {
		for _, change := range edits {
			change(&orders[i])
		}
	}
	return orders
}

func (p *payer) renumbered(o *cnab.Order) { o.Reference = p.reference() }
func (p *payer) reworked(o *cnab.Order)   { o.AmountCents += int64(p.between(1, 4_000)) }
func labelled(label string) edit          { return func(o *cnab.Order) { o.Reference = label } }
func costing(cents int64) edit            { return func(o *cnab.Order) { o.AmountCents = cents } }
func later(days int) edit                 { return func(o *cnab.Order) { o.Date = plus(o.Date, days) } }

// stage sends the lines as one file, and pays nothing.
func (p *payer) stage(orders ...[]cnab.Order) []*payment.Entry {
	p.T.Helper()
	return p.Entries(p.Stage(auth.Admin, p.write(slices.Concat(orders...))))
}

// send sends a file that must go through whole, and pays what is due.
func (p *payer) send(orders ...[]cnab.Order) []*payment.Entry {
	p.T.Helper()
	entries := p.stage(orders...)
	p.require(goes, entries)
	p.Pay()
	return entries
}

func (p *payer) act(b *payment.BatchHeader, action payment.Action) {
	p.T.Helper()
	_, err := p.ActOnBatch(p.T.Context(), auth.Admin, b.ID, action, &operator.ActionInput{Reason: "checked"})
	rig.Must(p.T, err)
}

// A fate lists what may become of a line that has just been staged.
type fate []payment.State

var (
	goes    = fate{payment.Pending, payment.Scheduled}
	held    = fate{payment.Held}
	stopped = fate{payment.Held, payment.Refused}
)

func (p *payer) require(want fate, entries []*payment.Entry) {
	p.T.Helper()
	for _, e := range entries {
		if !slices.Contains(want, e.State) || e.State == payment.Refused && !e.IsCopy() {
			p.T.Fatalf("line %d of %d is %s, want one of %v: %s", e.Sequence(), e.Batch.Total, e.State, want, e.Explanation())
		}
	}
}

func (p *payer) write(orders []cnab.Order) []byte {
	p.files++
	switch p.format {
	case payment.JSON:
		type object = map[string]any
		var payments []object
		for _, o := range orders {
			to := o.Payee
			payments = append(payments, object{
				"method": o.Method, "amountCents": o.AmountCents, "date": o.Date, "reference": o.Reference,
				"payee": object{"name": to.Name, "taxId": to.TaxID, "bank": to.Bank, "branch": to.Branch, "account": to.Account},
			})
		}
		file, err := json.Marshal(object{"batchId": fmt.Sprint("b", p.files), "payer": p.cnpj, "payments": payments})
		rig.Must(p.T, err)
		return file
	case payment.CSV:
		rows := []string{"Pagador;Nome;CPF/CNPJ;Valor;Data;Referência;Chave PIX;Banco;Agência;Conta;Código de barras"}
		for _, o := range orders {
			to := o.Payee
			rows = append(rows, strings.Join([]string{
				p.cnpj, to.Name, to.TaxID, fmt.Sprintf("%d,%02d", o.AmountCents/100, o.AmountCents%100), string(o.Date), o.Reference,
				to.PixKey, to.Bank, to.Branch, to.Account, o.Barcode,
			}, ";"))
		}
		return []byte(strings.Join(rows, "\n") + "\n")
	default:
		return rig.RemessaOf(p.T, p.cnpj, p.files, orders...)
	}
}
