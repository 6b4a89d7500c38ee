package receipt

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// A section is a heading and its fields. A field with no value is not shown, nor a section with none.
type section struct {
	heading string
	fields  []field
}

type field struct{ label, value string }

func (r *Receipt) title() string {
	l := r.Locale
	switch r.Entry.Method {
	case splitter.Pix:
		return l.Text("PIX receipt")
	case splitter.TED:
		return l.Text("TED receipt")
	case splitter.Transfer:
		return l.Text("Transfer receipt")
	case splitter.Boleto:
		return l.Text("Boleto payment receipt")
	case splitter.Bill:
		return l.Text("Bill payment receipt")
	}
	return l.Text("Tax payment receipt")
}

func (r *Receipt) paidOn() string { return r.Locale.Date(calendar.DateOf(r.Entry.SettledAt)) }

func (r *Receipt) sections() []section {
	return []section{r.payee(), r.barcode(), r.tax(), r.payer(), r.transaction()}
}

func (r *Receipt) payee() section {
	l, p := r.Locale, &r.Details.Payment
	fields := []field{{l.Text("Name"), p.Payee.Name}, documentField(p.Payee.TaxID)}
	// A PIX that has a key or a code goes there, whatever account it also has.
	switch target := brcode.Target(p.QRCode); {
	case p.Method == splitter.Boleto || p.Method == splitter.Bill || p.Method == splitter.TaxSlip:
	case p.Method == splitter.Pix && target != "":
		if !brcode.Is(target) && !brcode.IsDynamic(target) {
			fields = append(fields, field{l.Text("Key"), document(target)})
		}
		fields = append(fields, field{l.Text("QR code's txid"), txID(p)})
	case p.Method == splitter.Pix && p.Payee.PixKey != "":
		fields = append(fields, field{l.Text("Key"), document(p.Payee.PixKey)})
	default:
		fields = append(fields,
			field{l.Text("Bank"), bank(p.Payee.Bank)}, field{"ISPB", p.Payee.ISPB},
			field{l.Text("Branch"), p.Payee.Branch}, field{r.accountLabel(p.Payee.AccountType), p.Payee.Account})
	}
	return section{l.Text("Payee"), fields}
}

func txID(p *splitter.Payment) string {
	if p.TxID == brcode.NoTxID {
		return ""
	}
	return cmp.Or(p.TxID, brcode.TxID(p.QRCode))
}

func (r *Receipt) accountLabel(kind splitter.AccountType) string {
	l := r.Locale
	switch kind {
	case "checking":
		return l.Text("Checking account")
	case "savings":
		return l.Text("Savings account")
	case "salary":
		return l.Text("Salary account")
	case "payment":
		return l.Text("Payment account")
	}
	return l.Text("Account")
}

func (r *Receipt) payer() section {
	l, payer := r.Locale, r.Details.Payer
	fields := []field{{l.Text("Name"), r.PayerName}, documentField(payer.TaxID), {l.Text("Bank"), cmp.Or(r.PayingBank, bank(payer.Bank))}}
	if r.PayingBank == "" {
		fields = append(fields, field{l.Text("Branch"), payer.Branch}, field{l.Text("Account"), payer.Account})
	}
	return section{l.Text("Payer"), fields}
}

func (r *Receipt) barcode() section {
	l, p := r.Locale, &r.Details.Payment
	code, err := cnab.ParseBarcode(p.Barcode)
	if err != nil {
		return section{}
	}
	fields := []field{{l.Text("Typed line"), typedLine(code)}}
	if code.IsBill() {
		return section{l.Text("Bill"), append(fields, field{l.Text("Due date"), l.Date(p.DueDate)})}
	}
	faceCents, _ := strconv.ParseInt(string(code[9:19]), 10, 64) // ParseBarcode takes only digits.
	return section{"Boleto", append(fields,
		field{l.Text("Issuing bank"), bank(string(code[:3]))},
		field{l.Text("Due date"), l.Date(cmp.Or(splitter.Date(code.DueDate(r.Entry.SettledAt)), p.DueDate))},
		field{l.Text("Face value"), reais(faceCents)})}
}

func (r *Receipt) tax() section {
	l, t := r.Locale, r.Details.Payment.Tax
	if t == nil {
		return section{}
	}
	kind := strings.ToUpper(strings.ReplaceAll(string(t.Kind), "-", " "))
	if t.Kind == splitter.TaxKind(cnab.Licensing) {
		kind = l.Text("Vehicle licensing")
	}
	return section{l.Text("Tax"), []field{
		{l.Text("Kind of tax"), kind},
		// The taxpayer's number is what the receipt proves, so it is whole. 11 digits may be a NIT, and stay bare.
		{l.Text("Taxpayer"), cnpj(t.TaxpayerID)},
		{l.Text("Revenue code"), t.RevenueCode},
		{l.Text("Tax period"), period(l, t.Period)},
		{l.Text("Reference number"), t.ReferenceNumber},
		{l.Text("State registration"), t.StateRegistration},
		{l.Text("Debt number"), t.DebtNumber},
		{l.Text("Instalment"), t.Instalment},
		{"Renavam", t.Renavam},
		{l.Text("Licence plate"), t.Plate},
		{"UF", t.State},
		{l.Text("Municipality code"), t.Municipality},
		{l.Text("Due date"), l.Date(r.Details.Payment.DueDate)},
		{l.Text("Gross revenue"), reais(t.GrossRevenueCents)},
		{l.Text("Principal"), reais(t.PrincipalCents)},
		{l.Text("Other entities"), reais(t.OtherEntitiesCents)},
		{l.Text("Monetary update"), reais(t.MonetaryUpdateCents)},
		{l.Text("Fine"), reais(t.FineCents)},
		{l.Text("Interest"), reais(t.InterestCents)},
		{"Total", money.Reais(r.Entry.AmountCents)},
	}}
}

func (r *Receipt) transaction() section {
	l, e := r.Locale, r.Entry
	var fields []field
	// A rail need not say when it paid, and then SettledAt is when it said that it had.
	if !r.DayOnly {
		fields = append(fields, field{l.Text("Confirmed at"), l.Text("%s (Brasília time)", l.Second(e.SettledAt))})
	}
	railID := field{l.Text("Provider's id"), e.RailID}
	if e.ByFinding() {
		railID.label = l.Text("Id as recorded")
	}
	reference := field{l.Text("Payer's reference"), e.Reference}
	if e.BankOrder.File != "" {
		// In Portuguese the usual label is "seu número", but the bank knows this payment by another, which the file gave it.
		reference.label = l.Text("Reference")
	}
	return section{l.Text("Transaction"), append(fields, railID,
		field{l.Text("Bank authentication"), e.BankOrder.Authentication},
		field{l.Text("End-to-end id"), e.EndToEndID},
		field{l.Text("Number at the bank"), e.BankOrder.NossoNumero},
		field{l.Text("Purpose"), r.Details.Payment.Purpose},
		reference,
		field{l.Text("Bank reference"), e.BankReference()},
		field{l.Text("Payment id"), e.ID().String()})}
}

// notes say whose word the receipt is, and what it cannot vouch for.
func (r *Receipt) notes() []string {
	l := r.Locale
	issuer := cmp.Or(r.Institution, l.Text("the operator of this payment system"))
	notes := []string{
		l.Text("This is a statement by %s, from its own records as they stood at %s. It is not the bank's receipt, and has no bank authentication.", issuer, l.Minute(r.At)),
		l.Text("Names, documents and accounts are as the payer gave them, not as the bank has them."),
	}
	if r.Entry.BankOrder.Authentication != "" {
		notes[0] = l.Text("This is a statement by %s, from its own records as they stood at %s. It is not the bank's receipt: the authentication is copied from the bank's retorno.", issuer, l.Minute(r.At))
	}
	if r.Entry.ByFinding() {
		notes = append(notes, l.Text("A person recorded this payment as made. The provider has not confirmed it."))
	}
	if r.Entry.Method == splitter.Pix && r.Entry.EndToEndID == "" {
		notes = append(notes, l.Text("For the PIX end-to-end id, ask the bank that made the payment."))
	}
	return notes
}
