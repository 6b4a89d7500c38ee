package cnab

import (
	"errors"
	"fmt"
	"strconv"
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
	if p.lot.Forma != forma {
		p.lot = Lot{Forma: forma, Payer: *payer, product: d.formas[forma], record: plainRecord(blankRecord)}
	}
	p.read = Order{Lot: &p.lot, records: p.read.records[:0]}
	for i := range drafts {
		p.read.records = append(p.read.records, record{columns: string(drafts[i].columns[:]), saved: RecordLength, accents: drafts[i].accents})
	}
	if problem, ok := p.decoder.decode(d, &p.read); !ok {
		return refusalOf(&problem)
	}
	if len(p.read.Problems) > 0 {
		return refusalOf(&p.read.Problems[0])
	}
	if o.DueDate != "" && o.DueDate != p.read.DueDate {
		if valid, _ := parseDate(o.DueDate.columns()); valid != o.DueDate {
			return changed("due date", string(o.DueDate))
		}
	}
	if o.Reference != p.read.Reference {
		return changed("seu número", o.Reference)
	}
	if !p.read.Action.Includes() {
		return nil // An instruction only points at a payment.
	}
	return compareOrders(o, &p.read)
}

func changed(name, given string) error {
	return refusal(message.New("%s: the bank's layout cannot carry %q unchanged", message.Term(name), given))
}

// compareOrders covers all that decides who is paid, how much and when.
func compareOrders(o, read *Order) error {
	given, payee := &o.Payee, &read.Payee
	switch {
	case o.Date != read.Date:
		return changed("payment date", string(o.Date))
	case o.Barcode != read.Barcode:
		return changed("barcode", o.Barcode)
	case o.QRCode != read.QRCode:
		return changed("QR code's key or URL", o.QRCode)
	case o.TxID != read.TxID:
		return changed("txid", o.TxID)
	case given.PixKey != payee.PixKey:
		return changed("PIX key", given.PixKey)
	case read.Tax != nil:
		return compareTaxes(o.Tax, read.Tax)
	case given.TaxID != payee.TaxID && o.Method != MethodBill:
		return changed("payee's CPF or CNPJ", given.TaxID)
	case payee.Account == "":
		return nil
	case given.Bank != payee.Bank:
		return changed("payee's bank", given.Bank)
	case !sameNumber(given.Branch, payee.Branch):
		return changed("payee's branch", given.Branch)
	case !sameNumber(given.Account, payee.Account):
		return changed("payee's account", given.Account)
	case (given.AccountType == Savings) != (payee.AccountType == Savings):
		return changed("account type", string(given.AccountType))
	}
	return nil
}

func sameNumber(a, b string) bool { return withoutZeros(a, 0) == withoutZeros(b, 0) }

func compareTaxes(given, read *Tax) error {
	switch {
	case !sameNumber(given.RevenueCode, read.RevenueCode):
		return changed("revenue code", given.RevenueCode)
	case !sameNumber(given.TaxpayerID, read.TaxpayerID):
		return changed("taxpayer's document", given.TaxpayerID)
	case given.Period != read.Period:
		return changed("period", given.Period)
	case !sameNumber(given.Renavam, read.Renavam):
		return changed("Renavam", given.Renavam)
	}
	var l taxLayout
	readTexts, readAmounts := l.texts(read), l.amounts(read)
	for i, t := range l.texts(given) {
		if !sameNumber(*t.value, *readTexts[i].value) {
			return changed("tax", *t.value)
		}
	}
	for i, a := range l.amounts(given) {
		if *a.value != *readAmounts[i].value {
			return changed("amount", strconv.FormatInt(*a.value, 10))
		}
	}
	return nil
}

// wrongField refuses an order for the value of one field.
func wrongField(field message.Message, found string, expected message.Message) error {
	return refusal(message.New("%s: %s", field, message.New("found %q, expected %s", found, expected)))
}
