package payment

import (
	"errors"
	"time"

	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
)

// ErrDamaged means that something in the journal no longer matches its checksum.
var ErrDamaged = errors.New("it is damaged in the journal")

const errDamagedDetails = StateError("the payment's stored details are damaged")

// damagedBody takes the place of a body that cannot be trusted. It is not empty, so that no rule
// takes the payment for one past retention, and it does not decode, so that it cannot be paid.
const damagedBody = "?"

// Damaged reports whether the payment's details failed their checksum when it was read.
func (e *Entry) Damaged() bool { return e.Body == damagedBody }

// MarkDamaged drops the body of a payment that failed its checksum.
func (e *Entry) MarkDamaged() { e.Body, e.decoded = damagedBody, nil }

// RebuildSummary derives again from the body the fields that repeat it, so that a payment
// with damage there is still counted rightly, and found by its repeats. With no body to
// go by, it leaves the payment without texts and without a fingerprint.
func (e *Entry) RebuildSummary() {
	e.Line, e.Reference, e.Document, e.PayeeName, e.Fingerprint = 0, "", "", "", fingerprint.Fingerprint{}
	if details, err := e.Details(); err == nil {
		p := &details.Payment
		e.Method, e.AmountCents, e.IsInstruction = p.Method, p.AmountCents, details.Instruction != nil
		e.Reference, e.Document, e.PayeeName, e.Fingerprint = p.Reference, p.Payee.TaxID, p.Payee.Name, fingerprint.Of(&details)
		e.unlink(LinkResends)
		e.Link(LinkResends, details.Resends, Certain)
	}
}

// AgreesWithBody reports whether the body has the amount, the method and the destination that
// were stored beside it. That is the only check on a payment from before there were checksums.
func (e *Entry) AgreesWithBody() bool {
	if e.Body == "" || e.Fingerprint.Exact == 0 {
		return true
	}
	rebuilt := *e
	rebuilt.RebuildSummary()
	// An instruction may have the fingerprint of the payment that it named.
	return rebuilt.AmountCents == e.AmountCents && rebuilt.Method == e.Method && (e.IsInstruction || rebuilt.Fingerprint.Exact == e.Fingerprint.Exact)
}

// HoldWhileDamaged holds an open payment that is damaged, and lifts that hold from one that
// reads whole again. It leaves alone a payment whose call is under way.
func (r *Rules) HoldWhileDamaged(e *Entry, now time.Time) {
	switch held := e.Holds&HoldDamaged != 0; {
	case !e.State.Open() || e.IsInstruction || e.inCall(now):
	case e.Damaged() && !held:
		e.hold(HoldDamaged, bySystem(now, reason.Unreadable.With(errDamagedDetails)))
	case !e.Damaged() && held:
		r.lift(e, HoldDamaged, VerbRelease, bySystem(now, reason.Repaired.With()))
	}
}

// needsWholeDetails reports whether the decision would have a damaged payment sent.
func (d *Decision) needsWholeDetails() bool {
	return d.Action == Retry || d.Action == Replace || d.Action == Release && d.Lift&HoldDamaged != 0
}
