package lifecycle

import (
	"errors"
	"fmt"
	"time"

	"github.com/remessa/remessa/splitter"
)

// Apply carries out an instruction on the payment that it names, and ends the
// instruction as applied or refused. candidates are the payments that have the
// nosso número that it quotes or, if it quotes none, its seu número.
func (r *Rules) Apply(instruction *Entry, candidates []*Entry, now time.Time) error {
	if instruction.State != Pending {
		return nil
	}
	order, err := instruction.Order()
	if err != nil {
		return err
	}
	refuse := func(code splitter.Code, reason string) {
		instruction.Refuse(code, Cause{At: now, Actor: ActorSystem, Reason: reason})
	}
	targets := namedBy(instruction, &order, candidates)
	switch {
	case len(targets) > 1:
		refuse(CodeNotFound, fmt.Sprintf("its seu número names %d open payments: quote the nosso número", len(targets)))
		return nil
	case len(targets) == 0 && order.Instruction.BankReference != "":
		refuse(CodeNotFound, "no earlier payment of this payer has this nosso número and seu número")
		return nil
	case len(targets) == 0:
		refuse(CodeNotFound, "no open payment of this payer has this seu número: it is unknown, or already has an outcome")
		return nil
	}

	target, code := targets[0], CodeChanged
	cause := Cause{At: now, Actor: ActorPayer,
		Reason: fmt.Sprintf("by the payer, on line %d of batch %s", instruction.Line, instruction.Batch.ID)}
	switch order.Instruction.Action {
	case splitter.Cancel:
		code, err = CodeDeleted, target.Cancel(cause)
	case splitter.ChangeDate:
		err = r.Reschedule(target, order.Payment.Date, cause)
	case splitter.Block:
		err = target.Block(HoldBlocked, cause)
	case splitter.Release:
		err = r.Release(target, HoldBlocked, cause)
	default:
		refuse(CodeUnsupported, "the instruction is not supported")
		return nil
	}
	if tooLate := MoveError(""); errors.As(err, &tooLate) {
		refuse(CodeDate, fmt.Sprintf("payment %s: %s", target.ID(), tooLate))
		return nil
	}
	if err != nil {
		return err
	}
	cause.Actor, cause.Reason = ActorSystem, fmt.Sprintf("%s of payment %s", order.Instruction.Action, target.ID())
	instruction.finish(Applied, code, cause.Reason, now)
	instruction.record(VerbApply, cause)
	return nil
}

func namedBy(instruction *Entry, order *splitter.Order, candidates []*Entry) []*Entry {
	var named []*Entry
	for _, c := range candidates {
		own, err := c.Order()
		if err != nil || c.IsInstruction || c.Number >= instruction.Batch.First || own.Payer.TaxID != order.Payer.TaxID {
			continue
		}
		if instruction.Batch.Confined && c.Batch.Submitter != instruction.Batch.Submitter {
			continue
		}
		sameReference := c.Reference == instruction.Reference
		// A nosso número from another bank, or another journal, must not hit a stranger.
		if order.Instruction.BankReference != "" && (sameReference || instruction.Reference == "") ||
			order.Instruction.BankReference == "" && sameReference && c.State.Open() {
			named = append(named, c)
		}
	}
	return named
}
