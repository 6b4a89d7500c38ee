package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
)

// unreportedOrders walks the stored remessa and the journal's entries in step, and stops
// at each order that the next retorno must answer.
type unreportedOrders struct {
	*Reporter
	batch     *payment.Batch
	interim   bool
	reader    *cnab.Reader
	nextOrder func() (*cnab.Order, error, bool)
	nextEntry func() (*payment.Entry, error, bool)
	stop      func()

	order  *cnab.Order // nil unless one is waiting to be written
	result cnab.Result
	seen   int
	err    error
}

func (r *Reporter) newUnreportedOrders(ctx context.Context, b *payment.Batch, entries iter.Seq2[*payment.Entry, error], interim bool) *unreportedOrders {
	u := &unreportedOrders{Reporter: r, batch: b, interim: interim, reader: cnab.NewReader(r.Journal.OpenBlob(ctx, b.Source))}
	u.reader.Policy.TakeTests = true
	var stopOrders, stopEntries func()
	u.nextOrder, stopOrders = iter.Pull2(u.reader.Orders())
	u.nextEntry, stopEntries = iter.Pull2(entries)
	u.stop = func() {
		stopOrders()
		stopEntries()
	}
	return u
}

// more reports whether an order is waiting to be written.
func (u *unreportedOrders) more() bool {
	for u.order == nil && u.err == nil && u.seen < u.batch.Total {
		order, orderErr, _ := u.nextOrder()
		entry, entryErr, _ := u.nextEntry()
		u.err = errors.Join(orderErr, entryErr)
		if u.err != nil {
			break
		}
		if order == nil || entry == nil || order.Sequence != entry.Sequence() || order.AmountCents != entry.AmountCents {
			u.err = fmt.Errorf("the stored file and the journal disagree at payment %d", u.seen+1)
			break
		}
		u.seen++
		if result, ok := u.resultOf(entry); ok {
			u.order, u.result = order, result
		}
	}
	return u.order != nil
}

// resultOf gives each outcome to exactly one numbered retorno: the one whose
// span of revisions it falls in. The first retorno also lists every other
// payment, as scheduled.
func (u *unreportedOrders) resultOf(e *payment.Entry) (cnab.Result, bool) {
	result := cnab.Result{Code: cnab.Code(e.Occurrence()), BankReference: e.BankReference()}
	if e.IsInstruction {
		result.BankReference = "" // The instruction keeps the reference that it quoted.
	}
	first := u.batch.Rounds == 0
	switch {
	case u.interim:
	case e.Revision > u.batch.Revision:
		result.Code = cnab.CodeScheduled
		return result, first
	case !first && e.Revision <= u.batch.Reported:
		return result, false
	}
	result.Refused = e.State == payment.Refused
	if !e.SettledAt.IsZero() {
		result.Date, result.AmountCents = cnab.Date(calendar.DateOf(e.SettledAt)), e.AmountCents
	}
	if u.Receipts {
		result.Authentication = e.RailID
	}
	return result, true
}

// write writes one retorno, with as many of the orders as it can hold.
func (u *unreportedOrders) write(w io.Writer, now time.Time, nsa int) error {
	header := cnab.Retorno{Created: now.In(calendar.SaoPaulo), NSA: nsa}
	if u.Sandbox {
		header.BankName = outbox.SandboxNotice
	}
	retorno := cnab.NewRetornoWriter(w, u.reader.Summary().Header, header)
	for u.more() {
		err := retorno.Write(u.order, u.result)
		if errors.Is(err, cnab.ErrFileFull) {
			break
		}
		if err != nil {
			return err
		}
		u.order = nil
		crashpoint.Reach(crashpoint.InRetorno)
	}
	return errors.Join(u.err, retorno.Close())
}
