package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// A file is a batch as the payer sent it.
type file struct {
	name    string
	format  payment.Format
	content []byte
	drafts  []draft
	lines   []*line
	batch   *payment.Batch
	// parts are the files, this among them, into which one export was split.
	parts []*file
	// replaced means that a person has chosen it over its earlier versions.
	replaced bool
}

// A line is a payment, or an instruction, that was sent.
type line struct {
	draft
	name string
	id   splitter.PaymentID
	file *file
	// entry is as the journal last showed it, or nil if a restore has forgotten it.
	entry      *payment.Entry
	toldStatus string
	transfers  []*transfer
	// arrival orders the lines. sighted is how the others for its debt stood then.
	arrival int
	sighted map[*line]sighting
	// mispaired means that the journal has paired it with a line for another debt.
	mispaired bool
	// replacedLarge means that it took the place of a line in a batch above the threshold for approval.
	approved, replacedLarge bool

	// asWellAs lists the lines that a person chose to pay besides this one.
	// regardless means that they let it go against a warning that named none.
	asWellAs   []*line
	regardless bool
	// misreported means that a person recorded a finding which the bank does not bear out.
	misreported  bool
	acknowledged bool
}

func (l *line) pays() bool { return l.order.Action.Includes() }

func (l *line) live() bool { return l.entry != nil && l.entry.State.Live() }

func (l *line) heldAsRepeat() bool { return l.entry != nil && l.entry.Holds&payment.HoldRepeat != 0 }

// submit exports a file, and sends it.
func (w *world) submit(format payment.Format, drafts []draft) *file {
	serial := w.next()
	f := &file{name: fmt.Sprint("F", serial), format: format, drafts: append([]draft(nil), drafts...)}
	var orders []cnab.Order
	for i, d := range drafts {
		o := d.order
		orders = append(orders, o)
		w.tell("%s.%d (%s) %s %s: %d on %s, reference %q, to %s%s %s", f.name, i+1, format, o.Action, d.debt.name,
			o.AmountCents, o.Date[5:], o.Reference, cmp.Or(o.Payee.Bank, o.Payee.ISPB), cmp.Or(o.Payee.PixKey, o.Barcode, "/"+o.Payee.Account), o.BankReference)
	}
	switch format {
	case payment.CNAB:
		f.content = rig.Remessa(w.t, serial, orders...)
		w.reached[exportedCNAB]++
	case payment.JSON:
		f.content = w.jsonBatch(f.name, orders)
		w.reached[exportedJSON]++
	default:
		f.content = sheet(orders)
		w.reached[exportedSheet]++
	}
	// A sheet has no number of its own, so an unchanged one is the same batch.
	if same := w.byContent[string(f.content)]; same != nil {
		w.tell("%s is the same as %s", f.name, same.name)
		f = same
	}
	w.byContent[string(f.content)] = f
	if !slices.Contains(w.files, f) {
		w.deliver(f)
	} else if replay := w.accept(w.customer, f.name, f.content); replay.First != f.batch.First {
		w.failf("%s was taken as a new batch", f.name)
	}
	return f
}

func sheet(orders []cnab.Order) []byte {
	text := []byte("Pagador;Forma;Nome;CPF/CNPJ;Valor;Data;Referência;Chave PIX;Banco;ISPB;Agência;Conta;Código de barras\n")
	for _, o := range orders {
		p := o.Payee
		row := []string{
			rig.Payer, string(o.Method), p.Name, p.TaxID, fmt.Sprintf("%d,%02d", o.AmountCents/100, o.AmountCents%100), string(o.Date),
			o.Reference, p.PixKey, p.Bank, p.ISPB, p.Branch, p.Account, o.Barcode,
		}
		text = fmt.Appendln(text, strings.Join(row, ";"))
	}
	return text
}

func (w *world) deliver(f *file) {
	if w.customer == company {
		w.accept(neighbour, f.name, bytes.ReplaceAll(f.content, []byte(rig.Payer), []byte(neighboursPayer)))
	}
	preview := w.preview(f)
	f.batch = w.accept(w.customer, f.name, f.content)
	for i := len(f.lines); i < len(f.drafts); i++ {
		l := &line{draft: f.drafts[i], name: fmt.Sprintf("%s.%d", f.name, i+1), id: f.batch.Key.PaymentID(i + 1), file: f}
		f.lines, w.lines[l.id] = append(f.lines, l), l
		if l.pays() {
			l.debt.lines = append(l.debt.lines, l)
		}
	}
	var owed []*line
	for _, l := range f.lines {
		w.sight(l)
		if l.pays() && !slices.ContainsFunc(l.debt.lines, func(other *line) bool { return other.live() || other.paid() }) {
			owed = append(owed, l)
		}
	}
	w.files = append(w.files, f)
	w.must(w.stager.StageAll(ctx))
	w.observe()
	w.countNeedlessHolds(f, owed)
	if w.matcher == nil {
		w.checkPreview(f, preview)
	}
}

func (w *world) jsonBatch(id string, orders []cnab.Order) []byte {
	type object = map[string]any
	var payments []object
	for _, o := range orders {
		payee := object{}
		for key, value := range map[string]string{
			"name": o.Payee.Name, "taxId": o.Payee.TaxID, "pixKey": o.Payee.PixKey,
			"bank": o.Payee.Bank, "ispb": o.Payee.ISPB, "branch": o.Payee.Branch, "account": o.Payee.Account,
		} {
			if value != "" {
				payee[key] = value
			}
		}
		payment := object{"method": o.Method, "amountCents": o.AmountCents, "date": o.Date, "payee": payee}
		if o.Reference != "" {
			payment["reference"] = o.Reference
		}
		if o.Barcode != "" {
			payment["barcode"] = o.Barcode
		}
		payments = append(payments, payment)
	}
	content, err := json.Marshal(object{"batchId": id, "payer": rig.Payer, "payments": payments})
	w.must(err)
	return content
}
