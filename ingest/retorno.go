package ingest

import (
	"io"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/cnabfile"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
)

// A Retorno sums up what a bank says in its retorno.
type Retorno struct {
	Total       int   `json:"total"`
	AmountCents int64 `json:"amountCents"`
	// Sound is false if the file is damaged, as when a trailer disagrees.
	Sound    bool           `json:"sound"`
	Outcomes []OutcomeTotal `json:"outcomes"`
	// Codes counts the payments that have each code. HeaderCodes are on the file or on a lot.
	Codes       []CodeTotal `json:"codes"`
	HeaderCodes []CodeTotal `json:"headerCodes"`
}

// An OutcomeTotal counts a retorno's payments of one outcome.
type OutcomeTotal struct {
	Outcome     cnab.Outcome `json:"outcome"`
	Count       int          `json:"count"`
	AmountCents int64        `json:"amountCents"`
}

// A CodeTotal is a code with its meaning at the retorno's bank.
type CodeTotal struct {
	Code    cnab.Code `json:"code"`
	Meaning string    `json:"meaning"`
	Count   int       `json:"count,omitzero"`
	Lot     int       `json:"lot,omitzero"`
}

// inspectRetorno reports on a bank's answer, which is never accepted as a batch to pay.
func inspectRetorno(file io.Reader) (*Report, error) {
	reader, retorno := cnab.NewRetornoReader(file), &Retorno{}
	for a, err := range reader.Answers() {
		if err != nil {
			return nil, err
		}
		retorno.count(a)
	}
	read := reader.Summary()
	retorno.Total, retorno.AmountCents, retorno.Sound = read.Orders, read.AmountCents, read.Accepted()
	for _, lot := range slices.Concat([]cnab.LotOccurrences{{Occurrences: read.Occurrences}}, read.Lots) {
		for _, o := range lot.Occurrences {
			retorno.HeaderCodes = append(retorno.HeaderCodes, CodeTotal{Code: o.Code, Meaning: o.Meaning, Lot: lot.Lot})
		}
	}
	report := &Report{format: payment.CNAB, Retorno: retorno}
	report.summarize(&format.Summary{
		Kind: cnab.PaymentRetorno, Bank: read.Header.Payer.Bank, Dialect: read.Dialect,
		Rejections:     cnabfile.ProblemsOf(slices.Concat([]cnab.Problem{read.NotARemessa()}, read.Problems.List)),
		MoreRejections: read.Problems.More, Notes: cnabfile.ProblemsOf(read.Notes.List),
	})
	return report, nil
}

func (r *Retorno) count(a *cnab.Answer) {
	i := slices.IndexFunc(r.Outcomes, func(t OutcomeTotal) bool { return t.Outcome == a.Outcome })
	if i < 0 {
		i, r.Outcomes = len(r.Outcomes), append(r.Outcomes, OutcomeTotal{Outcome: a.Outcome})
	}
	r.Outcomes[i].Count++
	r.Outcomes[i].AmountCents += a.AmountCents
	for _, o := range a.Occurrences {
		if i := slices.IndexFunc(r.Codes, func(t CodeTotal) bool { return t.Code == o.Code }); i >= 0 {
			r.Codes[i].Count++
		} else if len(r.Codes) < maxCodes {
			r.Codes = append(r.Codes, CodeTotal{Code: o.Code, Meaning: o.Meaning, Count: 1})
		}
	}
}

// maxCodes is more than any bank's table has, so only a damaged file reaches it.
const maxCodes = 300

func (r *Retorno) totals() (text Text) {
	for _, c := range r.HeaderCodes {
		place := message.New("the file header")
		if c.Lot > 0 {
			place = message.New("lot %d", c.Lot)
		}
		text = append(text, Line{message.New("%s has the code %s (%s)", place, c.Code, message.Term(c.Meaning))})
	}
	for _, c := range r.Codes {
		text = append(text, Line{message.New("%s payment has the code %s (%s)|%s payments have the code %s (%s)",
			message.Count(c.Count), c.Code, message.Term(c.Meaning))})
	}
	if len(text) > 0 {
		text = append(text, nil)
	}
	text = append(text, totalsHeading())
	for _, t := range r.Outcomes {
		text = append(text, totalsRow(message.Term(t.Outcome), t.Count, t.AmountCents))
	}
	return append(text, totalsRow(message.Verbatim("total"), r.Total, r.AmountCents), nil)
}

func (r *Retorno) verdict(bank, dialect string) message.Message {
	what := message.New("a retorno from bank %s, in %s's layout", bank, dialect)
	if !r.Sound {
		return message.New("%s; it is damaged, so do not rely on these totals", what)
	}
	return message.New("%s; it reports on payments, and is not a file to pay", what)
}
