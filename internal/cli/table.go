package cli

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A table aligns its cells, and makes control characters in users' text harmless.
type table struct{ w *tabwriter.Writer }

func (t *terminal) table(header ...string) table {
	tab := table{tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)}
	if len(header) > 0 {
		tab.row(header...)
	}
	return tab
}

func (t table) row(cells ...string) {
	for i := range cells {
		cells[i] = safe.Line(cells[i])
	}
	_, _ = fmt.Fprintln(t.w, strings.Join(cells, "\t"))
}

func (t table) end() { _ = t.w.Flush() }

const amountHeading = "         AMOUNT"

func amountCell(cents int64) string { return fmt.Sprintf("%15s", money.Reais(cents)) }

func (t *terminal) printPayments(payments []view.Payment, withIDs bool) {
	firstColumn := 0
	if !withIDs {
		firstColumn = 1
	}
	tab := t.table(paymentHeadings[firstColumn:]...)
	for _, p := range payments {
		tab.row(paymentCells(&p)[firstColumn:]...)
	}
	tab.end()
}

var paymentHeadings = []string{"PAYMENT", "#", "METHOD", "PAYEE", amountHeading, "STATE", "WHY"}

func paymentCells(p *view.Payment) []string {
	return []string{p.PaymentID.String(), strconv.Itoa(p.Sequence), string(p.Method), p.Payee(), amountCell(p.AmountCents), string(p.State), whyCellOf(p)}
}

// summaryOf gives a batch's parts on one line: "4 settled (R$ 10,00), 1 refused (R$ 2,00)".
func summaryOf(b *view.Batch) string {
	var parts []string
	for _, part := range b.Breakdown.Parts {
		text := part.Text(locale.English)
		if part.Kind != payment.KindInstruction {
			text += " (" + money.Reais(part.Cents) + ")"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

// whyCell gives the code and the reason, unless the payment is settled, and a face value that is not the amount.
func whyCell(state payment.State, code splitter.Code, reason message.Message, faceValueCents int64) (why string) {
	if state != payment.Settled {
		why = strings.TrimSpace(string(code) + " " + reason.String())
	}
	if faceValueCents != 0 {
		why += " (face value " + money.Reais(faceValueCents) + ")"
	}
	return strings.TrimSpace(why)
}

func whyCellOf(p *view.Payment) string {
	why := whyCell(p.State, p.Code, p.Reason, p.FaceValueCents)
	if p.OrderedAgain != nil {
		why += "; " + p.OrderedAgain.Note.String()
	}
	return why
}

// who shows a person's name beside their id, which tells namesakes apart. Any other actor has no name.
func who(actor, name string) string {
	if name == "" {
		return actor
	}
	return safe.Line(name) + " (" + actor + ")"
}
