package cnab

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/remessa/remessa/message"
)

// A Refusal says why an order, or an account, cannot be written. It may quote
// personal data.
type Refusal struct {
	// Sequence counts the orders given to [Account.WriteAll] from 1, and Line
	// is that order's own. Elsewhere both are zero.
	Sequence, Line int
	Why            message.Message
}

func refusal(why message.Message) error { return &Refusal{Why: why} }

func (r *Refusal) Error() string { return r.Why.String() }

// Message returns the reason, for a reader of another language.
func (r *Refusal) Message() message.Message { return r.Why }

// Refusals lists every order that cannot be written.
type Refusals []*Refusal

func (rs Refusals) Error() string {
	lines := make([]string, len(rs))
	for i, r := range rs {
		lines[i] = fmt.Sprintf("payment %d: %s", r.Sequence, r)
	}
	return strings.Join(lines, "\n")
}

func (rs *Refusals) add(sequence int, o *Order, err error) {
	r := &Refusal{Sequence: sequence, Why: message.Of(err)}
	if o != nil {
		r.Line = o.Line
	}
	*rs = append(*rs, r)
}

var errNoOrder = errors.New("cnab: the order is nil")

func refusalOf(p *Problem) error {
	why := message.Behind(p.Message, &p.Why)
	if p.Field.Name == "" {
		return refusal(why)
	}
	return refusal(message.Join(": ", message.Term(p.Field.Name), why))
}

// A proofreader reads an order's records as a [Reader] would, before they are
// written. So the writer has no second set of rules about what is valid.
type proofreader struct {
	decoder decoder
	lot     Lot
	read    Order
}

func (p *proofreader) check(d *dialect, payer *Payer, forma string, o *Order, drafts []draft) error {
	p.lot.Forma, p.lot.Payer, p.lot.product = forma, *payer, d.formas[forma]
	p.lot.record = plainRecord(blankRecord)
	p.read = Order{Lot: &p.lot, records: p.read.records[:0]}
	for i := range drafts {
		rec := plainRecord(string(drafts[i].columns[:]))
		rec.accents = !isPlain(rec.columns)
		p.read.records = append(p.read.records, rec)
	}
	if problem, ok := p.decoder.decode(d, &p.read); !ok {
		return refusalOf(&problem)
	}
	if len(p.read.Problems) > 0 {
		return refusalOf(&p.read.Problems[0])
	}
	if _, ok := parseDate(o.DueDate.columns()); !ok && o.DueDate != "" {
		return changed("due date", string(o.DueDate))
	}
	if !p.read.Action.Includes() {
		return firstChange([]readBack{{"seu número", o.Reference, p.read.Reference}})
	}
	return compareOrders(o, &p.read)
}

// A readBack is a value as it was given, and as it reads once written.
type readBack struct{ name, given, read string }

func firstChange(values []readBack) error {
	for _, v := range values {
		if v.given != v.read {
			return changed(v.name, v.given)
		}
	}
	return nil
}

func changed(name, given string) error {
	return refusal(message.New("%s: the bank's layout cannot carry %q unchanged", message.Term(name), given))
}

// compareOrders covers all that decides who is paid, how much and when.
func compareOrders(o, read *Order) error {
	given, payee := &o.Payee, &read.Payee
	values := append(make([]readBack, 0, 12),
		readBack{"payment date", string(o.Date), string(read.Date)},
		readBack{"seu número", o.Reference, read.Reference},
		readBack{"barcode", o.Barcode, read.Barcode},
		readBack{"QR code's key or URL", o.QRCode, read.QRCode},
		readBack{"PIX key", given.PixKey, payee.PixKey},
		readBack{"txid", o.TxID, read.TxID},
	)
	if o.Method != MethodBill && o.Method != MethodTax {
		values = append(values, readBack{"payee's CPF or CNPJ", given.TaxID, payee.TaxID})
	}
	if payee.Account != "" {
		values = append(values,
			readBack{"payee's bank", given.Bank, payee.Bank},
			readBack{"payee's branch", withoutZeros(given.Branch, 0), withoutZeros(payee.Branch, 0)},
			readBack{"payee's account", withoutZeros(given.Account, 0), withoutZeros(payee.Account, 0)},
		)
		if (given.AccountType == Savings) != (payee.AccountType == Savings) {
			return changed("account type", string(given.AccountType))
		}
	}
	if err := firstChange(values); err != nil || read.Tax == nil {
		return err
	}
	return compareTaxes(o.Tax, read.Tax)
}

func compareTaxes(given, read *Tax) error {
	values := []readBack{
		{"revenue code", given.RevenueCode, read.RevenueCode},
		{"taxpayer's document", given.TaxpayerID, read.TaxpayerID},
		{"period", given.Period, read.Period},
		{"Renavam", given.Renavam, read.Renavam},
	}
	var l taxLayout
	const other = "tax"
	readTexts, readAmounts := l.texts(read), l.amounts(read)
	for i, t := range l.texts(given) {
		values = append(values, readBack{other, *t.value, *readTexts[i].value})
	}
	for i, a := range l.amounts(given) {
		values = append(values, readBack{"amount", fmt.Sprint(*a.value), fmt.Sprint(*readAmounts[i].value)})
	}
	for i, v := range values {
		values[i].given, values[i].read = cmp.Or(withoutZeros(v.given, 0), "0"), cmp.Or(withoutZeros(v.read, 0), "0")
	}
	return firstChange(values)
}
