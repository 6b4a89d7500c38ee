package console

import (
	"html/template"
	"strings"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// wordingFor has the templates' functions that put batches and payments into words.
func wordingFor(l locale.Locale) template.FuncMap {
	return template.FuncMap{
		"batchBadge":   func(b view.Batch) badge { return badgeOfBatch(l, b) },
		"paymentBadge": func(p view.Payment) badge { return badgeOfPayment(l, p) },
		"slices":       func(b view.Batch) []slice { return slicesOf(l, b) },
		"meaning":      func(code splitter.Code) string { return meaningOf(l, code) },
		"waiting":      func(p view.Payment) string { return waitText(l, p) },
		"instruction":  func(i *splitter.Instruction) string { return instructionText(l, i) },
		"reason":       func(code reason.Code, why message.Message) string { return reasonText(l, code, why) },
		"actor":        func(name string) string { return actorName(l, name) },
	}
}

func badgeOfPayment(l locale.Locale, p view.Payment) badge {
	text := l.Term(string(p.State))
	switch {
	case p.Kind == payment.KindCopy:
		text = l.Text("copy")
	case p.Kind == payment.KindReplaced:
		text = l.Term(string(p.Kind))
	case p.Kind == payment.KindInstruction && p.State == payment.Refused:
		text = l.Text("not applied")
	}
	return badge{text, toneOf(p.Kind, p.State)}
}

// waitText says whether a payment with no outcome was sent, and what it waits for.
func waitText(l locale.Locale, p view.Payment) string {
	switch {
	case p.Sent && p.State.Open():
		return strings.TrimSpace(l.Text("Sent on %s.", l.Minute(p.SentAt)) + " " + waitsFor(l, p))
	// After a restore it may have been sent, for all that the journal knows.
	case p.WaitsFor == "", p.WaitsFor == payment.WaitRestore:
		return waitsFor(l, p)
	}
	return l.Text("Not sent yet.") + " " + waitsFor(l, p)
}

func waitsFor(l locale.Locale, p view.Payment) string {
	switch p.WaitsFor {
	case payment.WaitDate:
		return l.Text("It waits for its date, and goes out from %s.", l.Minute(p.DueAt))
	case payment.WaitBankClosed:
		return l.Text("It goes out when the bank opens.")
	case payment.WaitQueue:
		return l.Text("It is on the queue.")
	case payment.WaitRestore:
		return l.Text("The journal was restored, and the rail is being asked whether it was sent.")
	case payment.WaitSendingPaused:
		return l.Text("It waits because all sending is paused.")
	case payment.WaitCustomerPaused:
		return l.Text("It waits because its customer is paused.")
	case payment.WaitRailPaused:
		return l.Text("It waits because a fault has paused the rail.")
	case payment.WaitPayerPaused:
		return l.Text("It waits because a fault has paused its payer.")
	case payment.WaitRailError:
		if p.DueAt.IsZero() {
			return l.Text("The rail gave an error, and is being asked again.")
		}
		return l.Text("The rail gave an error. The next try is at %s.", l.Second(p.DueAt))
	case payment.WaitRailBusy:
		return l.Text("The rail put it off. The next try is at %s.", l.Second(p.DueAt))
	case payment.WaitFinding:
		return l.Text("Calls to the rail are stopped while a person checks at the bank.")
	case payment.WaitOtherRail:
		return l.Text("It was sent to a rail that this daemon is not set to.")
	case payment.WaitOutcome:
		return l.Text("The rail has yet to say whether it was paid.")
	}
	return ""
}

// instructionText takes nil for an instruction whose details retention has removed.
func instructionText(l locale.Locale, i *splitter.Instruction) string {
	if i == nil {
		return l.Text("Instruction")
	}
	switch i.Action {
	case splitter.Cancel:
		return l.Text("Instruction to cancel")
	case splitter.ChangeDate:
		return l.Text("Instruction to change the date")
	case splitter.ChangeAmount:
		return l.Text("Instruction to change the amount")
	case splitter.Block:
		return l.Text("Instruction to block")
	case splitter.Release:
		return l.Text("Instruction to release")
	default:
		return l.Text("Instruction")
	}
}

// reasonText gives a reason a capital letter, unless it starts with what a person typed.
func reasonText(l locale.Locale, code reason.Code, why message.Message) string {
	if code.StartsWithWords() {
		return safe.Line(l.Say(why))
	}
	return sentence(l.Say(why))
}

// actorName translates the actors that are not people.
func actorName(l locale.Locale, name string) string {
	switch name {
	case payment.ActorRail, payment.ActorPayer, payment.ActorRestore, payment.ActorInbox:
		return l.Term(name)
	}
	return name
}
