package export

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// unpaidPerFetch is how many payments are in memory while the spreadsheet is written.
const unpaidPerFetch = 500

// unpaidTurn lets one workbook be made at a time, since the largest takes 100 MB.
var unpaidTurn = semaphore.NewWeighted(1)

// unpaid is what a batch has left unpaid.
type unpaid struct {
	journal  *journal.Journal
	numbers  []int64
	today    splitter.Date
	accounts account.Accounts
}

// UnpaidWorkbook returns a batch's unpaid payments, as a spreadsheet that can be mended and uploaded.
func (s *Exporter) UnpaidWorkbook(ctx context.Context, b *payment.Batch, l locale.Locale) (*bytes.Buffer, error) {
	switch {
	case !b.SetAside.IsZero():
		return nil, payment.StateErrorf("the batch has no payments to list, since %s", b.SetAside)
	case !b.Sealed:
		return nil, payment.StateError("the batch is still being split; try again in a few seconds")
	}
	if err := unpaidTurn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer unpaidTurn.Release(1)
	u, err := s.findUnpaid(ctx, b)
	if err != nil {
		return nil, err
	}
	// It is not streamed, or a slow reader would keep the turn.
	var workbook bytes.Buffer
	return &workbook, u.write(ctx, &workbook, l)
}

// findUnpaid lists a batch's unpaid payments.
func (s *Exporter) findUnpaid(ctx context.Context, b *payment.Batch) (*unpaid, error) {
	accounts, err := s.Journal.BankAccounts(ctx)
	if err != nil {
		return nil, err
	}
	u := &unpaid{journal: s.Journal, today: calendar.DateOf(s.Now()), accounts: accounts}
	for line, err := range s.Journal.Lines(ctx, b, payment.Filter{Unpaid: true}, 0) {
		if err != nil {
			return nil, err
		}
		if len(u.numbers) == sheet.MaxWorkbookPayments {
			return nil, payment.StateError("more than 100,000 payments are unpaid, which is more than a workbook may have: use the batch's CSV")
		}
		u.numbers = append(u.numbers, line.Shows.Number)
	}
	return u, nil
}

// write writes the workbook. A payment that must not be sent again, or that a spreadsheet
// cannot express, is only a remark in it, so that nobody is forgotten.
func (u *unpaid) write(ctx context.Context, w io.Writer, l locale.Locale) error {
	out, err := sheet.NewWriter(l)
	if err != nil {
		return err
	}
	defer out.Close()
	for numbers := range slices.Chunk(u.numbers, unpaidPerFetch) {
		load, err := u.journal.Loader(ctx, numbers)
		if err != nil {
			return err
		}
		for _, number := range numbers {
			if err := u.add(out, l, number, load); err != nil {
				return err
			}
		}
	}
	return out.Finish(w)
}

func (u *unpaid) add(out *sheet.Writer, l locale.Locale, number int64, load payment.Loader) error {
	e, err := load(number)
	if err != nil || !e.Unpaid() { // It may have been retried since it was listed.
		return err
	}
	last, err := e.LastOrder(load)
	if err != nil {
		return err
	}
	var note message.Message
	if next, err := load(last.Successor().To); err == nil && last.Unpaid() {
		note = last.DescribeSuccessor(next)
	}
	details, err := e.Details()
	if err != nil && e.Body != "" && !e.Damaged() {
		return err
	}
	p := &details.Payment
	why, err := e.WhyNotSendAgain(load)
	if err != nil {
		return err
	}
	if last.State.Live() {
		why = e.DescribeOrder(last)
	}
	if why.IsZero() && !sheet.CanWrite(p) {
		why = message.New("of the taxes with no barcode, a spreadsheet takes only DARF and GPS: send it as CNAB or JSON")
	}
	if !why.IsZero() {
		return out.AddRemark(l.Text("Left out: number %d (%s, %s): %s",
			e.Sequence(), cmp.Or(p.Payee.Name, e.Reference, e.Document), money.Reais(e.AmountCents), l.Say(why)))
	}
	// With no date, the upload asks for one. Today's would have passed by tomorrow.
	if p.Date <= u.today {
		p.Date = ""
	}
	// The row names the account that was chosen for it. An internal transfer keeps the bank that it was meant for.
	if from := u.accounts.Named(e.Batch.Account); from != nil && details.Payer.TaxID == from.Payer {
		if p.Method == splitter.Transfer {
			p.Payee.Bank = cmp.Or(p.Payee.Bank, details.Payer.Bank)
		}
		details.Payer = from.Debit().Of(from.Payer)
	}
	details.Resends = cmp.Or(details.Resends, e.Number)
	explanation := e.Explanation()
	if e.State == payment.Refused && e.Reason.Code == reason.Invalid {
		explanation = out.Relocate(e.Reason.Message())
	}
	faulty := !e.Comparable() && e.Code != payment.CodeDate
	motive := l.Term(string(e.State)) + ": " + l.Say(explanation)
	if !note.IsZero() {
		motive += "; " + l.Say(note)
	}
	return out.AddPayment(&details, motive, faulty)
}
