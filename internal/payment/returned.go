package payment

import (
	"slices"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

func (e *Entry) canComeBack() bool {
	return e.Method == splitter.Pix || e.Method == splitter.TED || e.Method == splitter.Transfer
}

// markReturned records the institution's word that a payout came back.
func (e *Entry) markReturned(d *Decision) error {
	switch {
	case e.State != Settled && e.State != Returned:
		return StateErrorf("the payment is %s, and only a settled one can come back", message.Term(e.State))
	case e.State == Settled && !e.canComeBack():
		return StateError("only a PIX, a TED or a transfer can come back")
	}
	named := e.payoutsNamed(d.Attempt, d.Finding.RailID)
	switch {
	case len(named) == 0:
		return StateError("none of its payouts has that railId or attempt: check that this is the payment that came back")
	case e.State == Returned:
		return nil
	// Choosing one here would let a request that arrives twice return both.
	case len(named) > 1:
		return StateError("it was paid more than once: say which payout came back, by its railId or its attempt")
	}
	before := len(e.Events)
	e.recordReturn(&Response{Attempt: named[0].Attempt, RailID: named[0].RailID, Reason: d.Cause.Reason}, d.Cause.At)
	for i := before; i < len(e.Events); i++ {
		e.Events[i].Actor = d.Cause.Actor
	}
	return nil
}

// payoutsNamed lists the payouts with an attempt and a rail's id, of which either may be left out.
func (e *Entry) payoutsNamed(attempt int, railID string) []Payout {
	return slices.DeleteFunc(append(e.OtherPayouts(), e.payout()), func(p Payout) bool {
		return attempt != 0 && attempt != p.Attempt || railID != "" && p.RailID != "" && railID != p.RailID
	})
}
