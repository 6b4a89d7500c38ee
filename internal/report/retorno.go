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
	"github.com/remessa/remessa/internal/report/outbox"
)

// unreported walks the stored remessa and the journal's entries in step, and stops
// at each order that the next retorno must answer.
type unreported struct {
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

func (a *Reporter) unreportedOf(ctx context.Context, b *payment.Batch, interim bool) *unreported {
	n := &unreported{Reporter: a, batch: b, interim: interim, reader: cnab.NewReader(a.Journal.OpenBlob(ctx, b.Source))}
	n.reader.Policy.TakeTests = true
	var stopOrders, stopEntries func()
	n.nextOrder, stopOrders = iter.Pull2(n.reader.Orders())
	n.nextEntry, stopEntries = iter.Pull2(a.Journal.Outcomes(ctx, &b.Identity))
	n.stop = func() {
		stopOrders()
		stopEntries()
	}
	return n
}

// more reports whether an order is waiting to be written.
func (n *unreported) more() bool {
	for n.order == nil && n.err == nil && n.seen < n.batch.Total {
		order, orderErr, _ := n.nextOrder()
		entry, entryErr, _ := n.nextEntry()
		if n.err = errors.Join(orderErr, entryErr); n.err != nil {
			break
		}
		if order == nil || entry == nil || order.Sequence != entry.Sequence() || order.AmountCents != entry.AmountCents {
			n.err = fmt.Errorf("the stored file and the journal disagree at payment %d", n.seen+1)
			break
		}
		n.seen++
		if result, ok := n.resultOf(entry); ok {
			n.order, n.result = order, result
		}
	}
	return n.order != nil
}

// resultOf gives each outcome to exactly one numbered retorno: the one whose
// span of revisions it falls in. The first also acknowledges all the others.
func (n *unreported) resultOf(e *payment.Entry) (cnab.Result, bool) {
	result := cnab.Result{Code: cnab.Code(e.Occurrence()), BankReference: e.BankReference()}
	if e.IsInstruction {
		result.BankReference = "" // It keeps the one that it quoted.
	}
	first := n.batch.Rounds == 0
	switch {
	case n.interim:
	case e.Revision > n.batch.Revision:
		result.Code = cnab.CodeScheduled
		return result, first
	case !first && e.Revision <= n.batch.Reported:
		return result, false
	}
	result.Refused = e.State == payment.Refused
	if !e.SettledAt.IsZero() {
		result.Date, result.AmountCents = cnab.Date(calendar.DateOf(e.SettledAt)), e.AmountCents
	}
	if n.Receipts {
		result.Authentication = e.RailID
	}
	return result, true
}

// write writes one retorno, with as many of the orders as it can hold.
func (n *unreported) write(w io.Writer, now time.Time, nsa int) error {
	header := cnab.Retorno{Created: now.In(calendar.SaoPaulo), NSA: nsa}
	if n.Sandbox {
		header.BankName = outbox.SandboxNotice
	}
	retorno := cnab.NewRetornoWriter(w, n.reader.Summary().Header, header)
	for n.more() {
		err := retorno.Write(n.order, n.result)
		if errors.Is(err, cnab.ErrFileFull) {
			break
		}
		if err != nil {
			return err
		}
		n.order = nil
		crashpoint.Reach(crashpoint.InRetorno)
	}
	return errors.Join(n.err, retorno.Close())
}
