package settlement

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/lifecycle"
)

const (
	firstBackOff = time.Second
	// MaxBackOff is the longest that a sent payment waits to be asked about.
	MaxBackOff = 15 * time.Minute
	// failuresToHalt is how many different payments must fail in a row for the
	// fault to be the rail's rather than theirs.
	failuresToHalt = 20

	noFunds = "the account's balance is too low"
)

func backOff(calls int) time.Duration { return min(firstBackOff<<min(calls-1, 10), MaxBackOff) }

// streak holds the payments that have failed since the rail last answered well.
type streak struct {
	mu     sync.Mutex
	failed map[int64]bool
}

// fault returns why sending must halt after this outcome, if it must.
func (s *streak) fault(number int64, o *Outcome) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case o.Status == Unfunded:
		return noFunds
	case o.Halts:
		return o.Trouble
	case o.Trouble == "":
		s.failed = nil
		return ""
	case s.failed == nil:
		s.failed = map[int64]bool{}
	}
	if s.failed[number] = true; len(s.failed) < failuresToHalt {
		return ""
	}
	s.failed = nil
	return fmt.Sprintf("%d payments failed in a row; the last: %s", failuresToHalt, o.Trouble)
}

// record writes the rail's answer, and reports whether the message is to be dead-lettered.
func (w *Worker) record(ctx context.Context, s *step, o Outcome) (dead bool, err error) {
	// An answer in hand is worth waiting a little for, even at shutdown.
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(recordGrace, giveUp) })()

	fault := w.streak.fault(s.number, &o)
	var late, outrun, halted, resumed bool
	var status lifecycle.Status
	err = w.change(patient, s.number, func(e *lifecycle.Entry, controls *lifecycle.Controls) {
		now := w.Now()
		halted = fault != "" && controls.Trip(fault, now)
		resumed = fault == "" && s.probe && o.Trouble == "" && controls.Recover()
		// Another worker, or the scheduler, may have met the payment during the
		// call. Then the message in hand may be gone, and cannot be the letter.
		outrun = outrun || !e.DueAt.IsZero() || !now.Before(s.deadline)
		// Whoever has asked the rail since knows better than this call. A person
		// who has decided since does too, unless the rail says that it paid.
		switch late = e.Calls != s.call || !e.Calling; {
		case !late:
			apply(e, &o, s.order.Again, now)
		case e.Calls == s.call && o.Status == Settled:
			conclude(e, &o, now)
		}
		refused := e.Calls == s.call && e.State == lifecycle.Refused
		switch {
		case refused && outrun:
			e.OwesLetter = true
			e.Wait(now, now)
		case refused:
			e.OwesLetter = false
		}
		dead, status = refused && !outrun, e.Status
	})
	if err != nil {
		return false, err
	}

	switch id := s.order.PaymentID; {
	case late && o.Status == Settled && (status.State == lifecycle.Refused || status.Attempt != s.order.Attempt && status.Sent()):
		w.Log.Error("the rail's late answer says paid, against what was recorded since: check at the bank",
			"paymentId", id, "attempt", s.order.Attempt, "state", status.State)
	case late:
	case o.Trouble != "":
		w.Log.Warn("outcome unknown; will ask again", "paymentId", id, "error", o.Trouble)
	case status.State == lifecycle.Refused || status.State == lifecycle.Held:
		w.Log.Warn("payment "+string(status.State), "paymentId", id, "batchId", s.order.BatchID, "code", status.Code)
	}
	if halted {
		w.Log.Error("sending is paused until the rail answers well again", "fault", fault)
	}
	if resumed {
		w.Log.Info("the rail answers again; sending resumes")
	}
	return dead, nil
}

func apply(e *lifecycle.Entry, o *Outcome, again bool, now time.Time) {
	e.Calling = false
	if o.NothingSent && !again {
		e.Unsend()
	}
	if conclude(e, o, now) {
		return
	}
	if o.Status == Held {
		e.Hold(o.Hold, lifecycle.Cause{At: now, Actor: lifecycle.ActorRail, Reason: o.Reason})
		return
	}
	e.RailID, e.Reason = cmp.Or(o.RailID, e.RailID), cmp.Or(o.Reason, o.Trouble)
	if o.Halts && !e.Sent() {
		e.Park(now)
		return
	}
	e.Wait(now.Add(cmp.Or(o.AskAfter, backOff(e.Calls))), now)
}

// conclude applies an outcome that ends an attempt, and reports false for any other.
func conclude(e *lifecycle.Entry, o *Outcome, now time.Time) bool {
	cause := lifecycle.Cause{At: now, Actor: lifecycle.ActorRail, Reason: o.Reason}
	switch o.Status {
	case Settled:
		e.Settle(o.RailID, cmp.Or(o.At, now), now)
	case Refused:
		e.RailID = cmp.Or(o.RailID, e.RailID)
		e.Refuse(o.Code, cause)
	case Returned:
		e.Return(o.RailID, cause)
	case Unfunded:
		e.StartOver(cause)
	default:
		return false
	}
	return true
}
