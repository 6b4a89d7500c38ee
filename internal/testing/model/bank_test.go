package model

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// A bank is a rail that pays once for each key. It knows nothing of debts.
type bank struct {
	world     *world
	hasLookUp bool
	// troubled lets it refuse orders, and lose requests and replies. refusesAll is for a story.
	troubled, refusesAll bool
	transfers            []*transfer
}

// A transfer is what the bank did with one key.
type transfer struct {
	line    *line
	attempt int
	railID  string
	status  settlement.Status
	// updatedAt is when its status changed after the bank had responded.
	updatedAt time.Time
	// afterRefusal means that the bank refused it, and then paid it.
	afterRefusal bool
	// misreported means that an operator recorded something untrue about it.
	misreported bool
	// forgottenRetry means that it is a retry which a restore has lost, and that the bank has no look-up.
	forgottenRetry bool
	// doubles lists the other payouts of its debt, once each pair has been given its cause.
	doubles []*transfer
}

func (t *transfer) response() settlement.Response {
	return settlement.Response{Status: t.status, Attempt: t.attempt, RailID: t.railID}
}

func (l *line) transfer(attempt int) *transfer {
	for _, t := range l.transfers {
		if t.attempt == attempt {
			return t
		}
	}
	return nil
}

// paid reports whether the payee has money from this line.
func (l *line) paid() bool {
	for _, t := range l.transfers {
		if t.status == settlement.Settled {
			return true
		}
	}
	return false
}

func (b *bank) Settle(_ context.Context, order *settlement.Request) settlement.Response {
	w := b.world
	l := w.lines[order.PaymentID]
	w.checkApproved(l)
	lost := settlement.Response{CallError: "timed out", Isolated: true}
	if b.troubled && w.chance(6) {
		w.tell("the request for %s is lost", l.name)
		return lost
	}
	t := l.transfer(order.Attempt)
	if t == nil {
		t = &transfer{line: l, attempt: order.Attempt, railID: fmt.Sprint("E", len(b.transfers)), status: settlement.Settled}
		verb := "pays"
		if b.refusesAll || b.troubled && w.chance(22) {
			t.status, verb = settlement.Refused, "refuses"
			w.reached[railRefused]++
		}
		b.transfers, l.transfers = append(b.transfers, t), append(l.transfers, t)
		w.tell("the bank %s %s, attempt %d", verb, l.name, t.attempt)
	}
	if b.troubled && w.chance(14) {
		w.tell("the reply about %s is lost", l.name)
		w.reached[replyLost]++
		return lost
	}
	return t.response()
}

func (b *bank) LookUp(_ context.Context, order *settlement.Request) settlement.Response {
	t := b.world.lines[order.PaymentID].transfer(order.Attempt)
	if t == nil {
		return settlement.Response{Status: settlement.Absent, NothingSent: true}
	}
	return t.response()
}

// Updates has only what changed after the bank had answered, so that it never makes up for a missing look-up.
func (b *bank) Updates(_ context.Context, since time.Time) iter.Seq2[settlement.Update, error] {
	return func(yield func(settlement.Update, error) bool) {
		for _, t := range b.transfers {
			if t.updatedAt.After(since) && !yield(settlement.Update{Response: t.response(), PaymentID: t.line.id}, nil) {
				return
			}
		}
	}
}

func (*bank) Ledger(context.Context, splitter.Date, splitter.Date) iter.Seq2[settlement.Update, error] {
	return func(func(settlement.Update, error) bool) {}
}

func (*bank) BalanceCents(context.Context) (int64, error) { return 0, nil }

// lateStatusUpdate has the bank pay an attempt that it refused, or return one that it paid.
func (w *world) lateStatusUpdate() {
	if len(w.bank.transfers) == 0 {
		return
	}
	t := pick(w, w.bank.transfers)
	if t.status == settlement.Settled {
		t = pick(w, w.bank.transfers) // Refusals are the fewer, and matter more.
	}
	if t.line.entry != nil && t.status != settlement.Returned {
		w.reverse(t)
	}
}

func (w *world) reverse(t *transfer) {
	if t.status == settlement.Refused {
		t.status, t.afterRefusal = settlement.Settled, true
		// An operator has said, wrongly, that this very attempt paid, so the status update looks
		// like a confirmation.
		t.misreported = t.line.entry.ByFinding() && t.line.entry.PaidAttempt() == t.attempt
		w.tell("the bank pays %s, attempt %d, after all", t.line.name, t.attempt)
		w.reached[paidLate]++
	} else {
		t.status = settlement.Returned
		w.tell("the money of %s, attempt %d, comes back", t.line.name, t.attempt)
		w.reached[returned]++
	}
	w.now = w.now.Add(payment.MaxBackOff)
	t.updatedAt = w.now
	w.must(w.watcher.Poll(ctx))
	w.observe()
}
