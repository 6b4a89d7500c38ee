package payment

import (
	"errors"
	"time"

	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// A Target is the payment that an instruction names.
type Target struct {
	// Number is zero if it names none, or fits several different ones, which Several then counts.
	Number  int64
	Several int
}

func (t Target) whyNone() reason.Reason {
	if t.Several > 0 {
		return reason.SeveralTargets.With(t.Several)
	}
	return reason.NoTarget.With()
}

var appliedCodes = map[splitter.Action]reason.Code{
	splitter.Cancel: reason.CancelApplied, splitter.ChangeDate: reason.DateApplied,
	splitter.Block: reason.BlockApplied, splitter.Release: reason.ReleaseApplied,
}

// Apply carries out an instruction on the payment that it names, and ends the instruction
// as applied or refused. afterRestore is [Batch.AfterRestore] of the instruction's batch.
func (r *Rules) Apply(instruction *Entry, target Target, afterRestore bool, load Loader, now time.Time) error {
	if instruction.State != Pending {
		return nil
	}
	details, err := instruction.Details()
	if err != nil {
		return err
	}
	if target.Number == 0 {
		instruction.refuse(CodeNotFound, VerbRefuse, bySystem(now, target.whyNone()))
		return nil
	}
	named, err := load(target.Number)
	if err != nil {
		return err
	}
	if !named.hasPayeeOf(instruction, &details) {
		instruction.refuse(CodeNotFound, VerbRefuse, bySystem(now, Target{}.whyNone()))
		return nil
	}
	// If the instruction fails, later payments to this payee are matched against it. It takes
	// the payment's fingerprint because its own record may identify the payee only in part.
	instruction.Fingerprint = named.Fingerprint
	instruction.Link(LinkTarget, named.Number, Certain)

	cause := Cause{At: now, Actor: ActorPayer, Reason: reason.ByPayerElsewhere.With()}
	if named.Batch.MaySee(instruction.Batch) {
		cause.Reason = reason.ByPayer.With(instruction.Line, instruction.Batch.ID)
	}
	originalIsLive := false
	if details.Instruction.Action == splitter.Cancel {
		if originalIsLive, err = named.holdOriginals(load, cause); err != nil {
			return err
		}
	}
	code, err := r.carryOut(&details, named, afterRestore, cause)
	named.holdIfInstructedAfterRestore(afterRestore, cause)
	switch {
	case errors.As(err, new(StateError)):
		instruction.refuse(CodeDate, VerbRefuse, bySystem(now, reason.NotApplied.With(named.ID(), err)))
	case err != nil:
		return err
	default:
		done := bySystem(now, appliedCodes[details.Instruction.Action].With(named.ID()))
		instruction.UnmetCancellation = originalIsLive
		instruction.finish(Applied, code, done.Reason, now)
		instruction.record(VerbApply, done)
	}
	return nil
}

func (r *Rules) carryOut(details *splitter.Details, named *Entry, afterRestore bool, cause Cause) (splitter.Code, error) {
	if err := checkInstructionAfterRestore(details.Instruction, named, afterRestore, cause.At); err != nil {
		return "", err
	}
	switch details.Instruction.Action {
	case splitter.Cancel:
		return CodeDeleted, named.cancel(cause)
	case splitter.ChangeDate:
		return CodeChanged, r.reschedule(named, details.Payment.Date, cause)
	case splitter.Block:
		return CodeChanged, named.HoldUnsent(HoldBlocked, cause)
	default:
		return CodeChanged, r.release(named, &Decision{Cause: cause, Lift: HoldBlocked}, Others{})
	}
}

// holdOriginals holds the earlier payments that a held correction, or a refused copy,
// repeats. A payer who cancels a correction believes that the correction had replaced its original,
// and so expects neither to be paid. anyLive reports whether an original is paid, or still may be.
func (e *Entry) holdOriginals(load Loader, cause Cause) (anyLive bool, err error) {
	if e.Holds&HoldRepeat == 0 && !e.IsCopy() {
		return false, nil
	}
	chain, err := e.originals(load)
	for _, earlier := range chain {
		anyLive = anyLive || earlier.State.Live()
		if e.Batch.mayTouch(earlier.Batch) && earlier.requireUnsent() == nil && earlier.Holds&HoldInstruction == 0 {
			cause.Reason = reason.CorrectionCancelled.With(earlier.nameOf(e))
			earlier.hold(HoldInstruction, cause)
		}
	}
	return anyLive, err
}

// hasPayeeOf compares names, where an instruction gives nothing else of the payee.
func (e *Entry) hasPayeeOf(instruction *Entry, record *splitter.Details) bool {
	given, own := &instruction.Fingerprint, &e.Fingerprint
	if given.Destination != 0 || given.Document != 0 && own.Document != 0 || record.Payment.Payee.Name == "" {
		return true
	}
	details, err := e.Details()
	return err != nil || details.Payment.Payee.Name == "" || fingerprint.SameName(details.Payment.Payee.Name, record.Payment.Payee.Name)
}

// FailedCancellation reports whether the entry is a cancellation that has ended without stopping its payee from being paid.
func (e *Entry) FailedCancellation() bool { return e.UnmetCancellation && e.State != Pending }
