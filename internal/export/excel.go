package export

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/view"
)

// ForExcel is the console's CSV. Its words are in the reader's language, and its separators, amounts
// and dates are always those of an Excel that is set to Brazil.
type ForExcel struct{ Locale locale.Locale }

// payments puts every kind of destination under one heading that no upload reads, so that the file pays nobody if it is uploaded.
func (f ForExcel) payments(sandbox bool) table[line] {
	l := f.Locale
	t := table[line]{name: l.Text("payments"), separator: ';', headings: []string{
		l.Text("Payee"), "CPF/CNPJ", l.Text("Amount"), l.Text("Date"), l.Text("State"), l.Text("Reason"), l.Text("Paid on"),
		l.Text("Method"), l.Text("Payer's reference"), l.Text("Bank reference"), l.Text("Occurrence code"), l.Text("Provider's id"),
		l.Text("Batch"), l.Text("Number in the batch"), l.Text("Payment id"), l.Text("Payer"), l.Text("Customer"),
		l.Text("Debited from"), l.Text("Paid to"), l.Text("Bank authentication"), l.Text("End-to-end id"), l.Text("Sent by"), l.Text("Signed by"),
	}}
	var mark []string
	if sandbox {
		t.headings, mark = append(t.headings, l.Text("Environment")), []string{l.Text("Sandbox: no money was moved")}
	}
	t.row = func(e line) []string {
		return append([]string{
			safe.SemicolonCell(e.PayeeName), documentCell(e.Document), amountCell(e.AmountCents),
			safe.SemicolonCell(locale.Portuguese.Date(e.Date)), l.Term(stateOf(e.Entry)), safe.SemicolonCell(l.Say(e.Explanation())), dayCell(e.SettledAt),
			safe.SemicolonCell(l.Term(string(e.Method))), idCell(e.Reference), idCell(e.BankReference()), idCell(string(e.OutcomeCode())), idCell(e.RailID),
			idCell(e.Batch.ID), strconv.Itoa(e.Sequence()), e.ID().String(), documentCell(e.Batch.Payer), idCell(string(e.Batch.Customer)),
			idCell(e.debit), idCell(e.destination), idCell(e.BankOrder.Authentication), idCell(e.EndToEndID),
			idCell(e.submitterName), idCell(strings.Join(e.signerNames, " | ")),
		}, mark...)
	}
	return t
}

// stateOf keeps what stands for no money of its own from being counted as a person who went unpaid.
func stateOf(e *payment.Entry) string {
	switch kind := e.Kind(); kind {
	case payment.KindPayment, payment.KindReordered:
		return string(e.State)
	case payment.KindMadeGood:
		return "made good"
	case payment.KindInstruction:
		return string(kind) + ": " + string(e.State)
	default:
		return string(kind)
	}
}

func (f ForExcel) actions() table[audit.Line] {
	l := f.Locale
	return table[audit.Line]{name: l.Text("actions"), separator: ';', headings: []string{
		l.Text("When"), l.Text("Who"), l.Text("Action"), l.Text("Reason"), l.Text("Batch"), l.Text("Payment id"), l.Text("Payer"), l.Text("Customer"),
		l.Text("Subject"), l.Text("Changes"),
	}, row: func(e audit.Line) []string {
		return []string{
			locale.Portuguese.Second(e.At), idCell(e.ActorName), l.Term(string(e.Verb)), safe.SemicolonCell(l.Say(e.Reason)),
			idCell(e.BatchID), e.PaymentID, documentCell(e.Payer), idCell(string(e.Customer)),
			idCell(e.SubjectName), safe.SemicolonCell(view.ChangesText(l, e.Changes)),
		}
	}}
}

func amountCell(cents int64) string { return fmt.Sprintf("%d,%02d", cents/100, cents%100) }

// dayCell leaves out the time, which is a guess when a person recorded the payment.
func dayCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return locale.Portuguese.Date(calendar.DateOf(t))
}

// documentCell relies on punctuation to keep a valid CPF or CNPJ from being read as a number.
func documentCell(taxID string) string {
	if formatted := cnab.FormatTaxID(taxID); formatted != taxID {
		return formatted
	}
	return idCell(taxID)
}

// isPlainID is true of whatever a spreadsheet could take for a number or a date, and of nothing that
// could end a quoted text. Excel takes at most 255 characters in one.
func isPlainID(id string) bool {
	hasDigit := false
	for i, r := range id {
		switch {
		case r >= '0' && r <= '9':
			hasDigit = true
		case r == ',' && i+1 < len(id) && id[i+1] >= '0' && id[i+1] <= '9':
		case !unicode.IsLetter(r) && !strings.ContainsRune(" ./:%$()+_-", r):
			return false
		}
	}
	return hasDigit && utf8.RuneCountInString(id) <= 120
}

// idCell keeps an id as it is written. CSV has no types, and ="007" is the one way to tell
// Excel that 007 is not 7, nor 1/2 a day in February.
func idCell(id string) string {
	if isPlainID(id) {
		return `="` + id + `"`
	}
	return safe.SemicolonCell(id)
}
