package cli

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// listed is one payment, as "remessa read" prints it.
type listed struct {
	Sequence int `json:"sequence"`
	Line     int `json:"line,omitzero"`
	splitter.Details
	Refusal *splitter.Refusal `json:"refusal,omitzero"`
	// Reply is set in a retorno alone.
	Reply *reply `json:",embed"`
}

// A reply is what a bank says of one payment. Meanings has one entry for each of Codes.
type reply struct {
	Outcome           cnab.Outcome `json:"outcome"`
	Codes             []string     `json:"codes"`
	Meanings          []string     `json:"meanings"`
	LotCodes          []string     `json:"lotCodes,omitempty"`
	NossoNumero       string       `json:"nossoNumero,omitzero"`
	ActualDate        cnab.Date    `json:"actualDate,omitzero"`
	ActualAmountCents int64        `json:"actualAmountCents,omitzero"`
	Authentication    string       `json:"authentication,omitzero"`
}

// note says what keeps a record from being an ordinary payment.
func (l *listed) note() string {
	switch {
	case l.Refusal != nil:
		return string(l.Refusal.Code) + " " + l.Refusal.Reason
	case l.Instruction != nil:
		return "instruction: " + string(l.Instruction.Action)
	case l.Blocked:
		return "blocked"
	}
	return ""
}

// A listing prints payments as they come, and keeps none, since a file may have half a million.
type listing interface {
	add(*listed) error
	end() error
}

type jsonListing struct {
	out   *bufio.Writer
	lines *jsontext.Encoder
}

func newJSONListing(w io.Writer) jsonListing {
	out := bufio.NewWriter(w)
	return jsonListing{out, jsontext.NewEncoder(out, view.Lenient)}
}

func (j jsonListing) add(l *listed) error { return json.MarshalEncode(j.lines, l) }
func (j jsonListing) end() error          { return j.out.Flush() }

type csvListing struct{ out *csv.Writer }

func newCSVListing(w io.Writer, retorno bool) csvListing {
	headings := []string{
		"sequence", "line", "method", "amountCents", "date", "dueDate", "reference", "payeeName", "payeeTaxId",
		"pixKey", "bank", "ispb", "branch", "account", "accountType", "barcode", "qrCode", "txid", "tax", "note",
	}
	if retorno {
		headings = append(headings, "outcome", "codes", "meanings", "nossoNumero", "actualDate", "actualAmountCents", "authentication")
	}
	out := csv.NewWriter(w)
	_ = out.Write(headings) // An error is returned again by end.
	return csvListing{out}
}

func (c csvListing) add(l *listed) error {
	p, payee := &l.Payment, &l.Payment.Payee
	var tax splitter.TaxKind
	if p.Tax != nil {
		tax = p.Tax.Kind
	}
	cells := []string{
		strconv.Itoa(l.Sequence), blankIfZero(int64(l.Line)), string(p.Method), strconv.FormatInt(p.AmountCents, 10),
		string(p.Date), string(p.DueDate), p.Reference, payee.Name, payee.TaxID,
		payee.PixKey, payee.Bank, payee.ISPB, payee.Branch, payee.Account, string(payee.AccountType),
		p.Barcode, p.QRCode, p.TxID, string(tax), l.note(),
	}
	if r := l.Reply; r != nil {
		cells = append(cells, string(r.Outcome), strings.Join(r.Codes, " "), strings.Join(r.Meanings, "; "),
			r.NossoNumero, string(r.ActualDate), blankIfZero(r.ActualAmountCents), r.Authentication)
	}
	for i := range cells {
		cells[i] = safe.Cell(cells[i])
	}
	return c.out.Write(cells)
}

func (c csvListing) end() error {
	c.out.Flush()
	return c.out.Error()
}

func blankIfZero(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// A tableListing has columns of a fixed width, since a [table] holds every row to measure them.
type tableListing struct {
	out   *bufio.Writer
	count int
	cents int64
}

func newTableListing(w io.Writer, retorno bool) *tableListing {
	t, last := &tableListing{out: bufio.NewWriter(w)}, "NOTE"
	if retorno {
		last = "OUTCOME    CODES"
	}
	_ = t.row("#", "METHOD", "DATE", amountHeading, "REFERENCE", "PAYEE", last) // An error is returned again by end.
	return t
}

func (t *tableListing) row(sequence, method, date, amount, reference, payee, last string) error {
	line := fmt.Sprintf("%6s  %-8s  %-10s  %s  %-20s  %-30s  %s", sequence, method, date, amount, reference, payee, last)
	_, err := fmt.Fprintln(t.out, strings.TrimRight(safe.Line(line), " "))
	return err
}

func (t *tableListing) add(l *listed) error {
	p, last := &l.Payment, l.note()
	if r := l.Reply; r != nil {
		last = fmt.Sprintf("%-9s  %s", r.Outcome, r.summary(p))
	}
	if l.Instruction == nil || l.Reply != nil {
		t.count++
		t.cents += p.AmountCents
	}
	payee := cmp.Or(p.Payee.Name, p.Payee.PixKey, p.Payee.TaxID, p.Barcode)
	return t.row(strconv.Itoa(l.Sequence), string(p.Method), string(p.Date), amountCell(p.AmountCents), p.Reference, payee, last)
}

// summary gives the codes with their meanings, and the real date and amount where they are not those asked for.
func (r *reply) summary(asked *splitter.Payment) string {
	var parts []string
	for i, code := range r.Codes {
		parts = append(parts, strings.TrimSpace(code+" "+r.Meanings[i]))
	}
	if r.ActualDate != "" && r.ActualDate != cnab.Date(asked.Date) {
		parts = append(parts, "real date "+string(r.ActualDate))
	}
	if r.ActualAmountCents != 0 && r.ActualAmountCents != asked.AmountCents {
		parts = append(parts, "real amount "+money.Reais(r.ActualAmountCents))
	}
	return strings.Join(parts, "; ")
}

func (t *tableListing) end() error {
	_, _ = fmt.Fprintf(t.out, "%s, %s\n", money.Payments(t.count), money.Reais(t.cents))
	return t.out.Flush()
}
