package payment

import (
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// This file has what a restore forbids: no action or instruction may report as unpaid, or pay
// again, a payment that may have been paid since the backup. restore.go asks the rail.

const errUnverified = StateError("the rail cannot say whether it was paid since the backup: check the statement, then release it, cancel it or record a finding")

// heldByRestore reports whether a restore's hold is still on the payment.
func (e *Entry) heldByRestore() bool { return e.Holds&HoldRestore != 0 }

// unverified reports whether the rail could not say what became of the payment since the backup.
func (e *Entry) unverified() bool { return e.Holds&HoldUnverified != 0 }

// WasHeldByRestore reports whether a restore has held the payment, even if it has been released since.
func (e *Entry) WasHeldByRestore() bool { return (e.Holds|e.Waived)&HoldRestore != 0 }

// FoundAtRail reports whether the rail, asked after a restore, showed that it had the payment.
func (e *Entry) FoundAtRail() bool { return e.Sent() && !e.WasHeldByRestore() && !e.ByFinding() }

// MayBePaidSinceBackup reports whether cancelling the payment could report as unpaid one that
// was paid. Only the bank's statement can rule that out.
func (e *Entry) MayBePaidSinceBackup(now time.Time) bool {
	return e.State.Open() && !e.Sent() && e.unverified() || e.ReleasedUnverified(now) || e.mayBePaidUnderAnotherID(now)
}

// mayBePaidUnderAnotherID is true of a due payment that came after a restore, and that the rail
// does not know. Its file may have been exported anew, which gives every payment a new id.
func (e *Entry) mayBePaidUnderAnotherID(now time.Time) bool {
	return e.Batch.AfterRestore && e.heldByRestore() && !e.Sent() && e.Date <= calendar.DateOf(now)
}

// ReleasedUnverified reports whether the payment may have been paid since the
// backup, though no hold says so any more. The release was safe only because
// sending it again, under the same key, would find that out.
func (e *Entry) ReleasedUnverified(now time.Time) bool {
	return e.State.Open() && !e.Sent() && !e.unverified() && e.Waived&HoldUnverified != 0 && e.Date <= calendar.DateOf(now)
}

// LiftsRestore reports whether the decision lifts the hold that a restore put on the payment.
func (d *Decision) LiftsRestore(e *Entry) bool {
	return d.Action == Release && e.Holds&d.Lift&HoldRestore != 0
}

// CancelsUnverified reports whether the decision may report as cancelled a payment that was paid.
func (d *Decision) CancelsUnverified(e *Entry) bool {
	return d.Action == Cancel && e.MayBePaidSinceBackup(d.Cause.At)
}

// ConfirmsUnverifiedRefusal reports whether the decision may report as refused a
// payment that a forgotten retry has paid. No call to the rail would find that out.
func (d *Decision) ConfirmsUnverifiedRefusal(e *Entry) bool {
	return d.LiftsRestore(e) && e.unverified() && e.HasRetryableRefusal()
}

// needsStatement reports whether only the bank's statement can say that the payment is unpaid.
func (e *Entry) needsStatement(now time.Time) bool {
	return e.InDoubt || e.unverified() || e.MayBePaidSinceBackup(now)
}

// releaseAfterRestore holds the payment if it repeats a retry that the restored journal had
// forgotten. When this payment arrived, the journal had the retried payment as refused, so the two were never compared.
func (r *Rules) releaseAfterRestore(e *Entry, lift Holds, cause Cause, others Others) error {
	original, _, err := others.original(e)
	if err != nil {
		return err
	}
	r.lift(e, lift, VerbRelease, cause)
	if original != nil && original.Attempt > 1 && e.State.Open() {
		e.holdAsRepeat(original, others.Repeats[e.Number].Why, cause.At)
	}
	return nil
}

// checkInstructionAfterRestore refuses an instruction about a payment that may have been paid since the backup.
// afterRestore is that of the instruction's batch.
func checkInstructionAfterRestore(instruction *splitter.Instruction, named *Entry, afterRestore bool, now time.Time) error {
	if named.State.Open() && (named.unverified() || afterRestore && named.Waived&HoldUnverified != 0) {
		return errUnverified
	}
	if instruction.Action != splitter.Cancel {
		return nil
	}
	// A payment sent in its place would be paid with nobody asked to check the statement.
	if named.heldByRestore() && !afterRestore || named.mayBePaidUnderAnotherID(now) {
		return StateError("it is held since a restore, and may have been paid from another export: an operator must decide on it")
	}
	if named.ReleasedUnverified(now) {
		return errUnverified
	}
	return nil
}

// holdIfInstructedAfterRestore has a person check the payment and its instruction, since
// before the restore the instruction may have found the payment in another state.
func (e *Entry) holdIfInstructedAfterRestore(afterRestore bool, cause Cause) {
	restored := afterRestore && e.WasHeldByRestore() || e.heldByRestore()
	if restored && e.State.Open() && e.Holds&HoldInstruction == 0 {
		e.hold(HoldInstruction, cause)
	}
}

// holdIfRefusedSinceBackup holds a refused payment that was released unverified, since a forgotten retry may have paid it.
func (e *Entry) holdIfRefusedSinceBackup(now time.Time) {
	if e.Waived&HoldUnverified != 0 {
		e.Waived, e.NeedsDeadLetter = e.Waived&^HoldUnverified, false
		e.hold(HoldRestore|HoldUnverified, bySystem(now, reason.MaybeRetried.With()))
	}
}

// doubtAgain has the rail asked once more about an unverified payment.
func (e *Entry) doubtAgain(d *Decision) error {
	if !d.CanLookUp {
		return StateError("the rail cannot be asked without paying: check the statement instead")
	}
	e.InDoubt = true
	e.record(VerbRecheck, d.Cause)
	return nil
}
