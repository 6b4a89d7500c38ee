package console

import (
	"cmp"
	"strings"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

func badgeOfPayment(l locale.Locale, p view.Payment) badge {
	text := l.Term(string(p.State))
	switch {
	case p.Kind == payment.KindMadeGood:
		text = l.Text("made good")
	case p.Kind == payment.KindCopy:
		text = l.Text("copy")
	case p.Kind == payment.KindReplaced, p.Kind == payment.KindDeclined:
		text = l.Term(string(p.Kind))
	case p.Kind == payment.KindLeftOut:
		text = l.Text("left out")
	case p.Kind == payment.KindInstruction && p.State == payment.Refused:
		text = l.Text("not applied")
	}
	return badge{text, toneOf(p.Kind, p.State)}
}

// waitText says whether a payment with no outcome was sent, and what it waits for.
func waitText(l locale.Locale, p view.Payment) string {
	switch {
	case p.WaitsFor == payment.WaitBank: // It counts as sent from when its file is made, though that may not have left.
		return waitsFor(l, p)
	case p.Sent && p.State.Open():
		return strings.TrimSpace(l.Text("Sent on %s.", l.Minute(p.SentAt)) + " " + waitsFor(l, p))
	// After a restore it may have been sent, for all that the journal knows.
	case p.WaitsFor == "", p.WaitsFor == payment.WaitRestore:
		return waitsFor(l, p)
	}
	return l.Text("Not sent yet.") + " " + waitsFor(l, p)
}

func waitsFor(l locale.Locale, p view.Payment) string {
	switch {
	case p.WaitsFor == payment.WaitDate:
		return l.Text("It waits for its date, and goes out from %s.", l.Minute(p.DueAt))
	case p.WaitsFor == payment.WaitRailBusy:
		return l.Text("The rail put it off. The next try is at %s.", l.Second(p.DueAt))
	case p.WaitsFor == payment.WaitRailError && !p.DueAt.IsZero():
		return l.Text("The rail gave an error. The next try is at %s.", l.Second(p.DueAt))
	}
	return l.Term(waitTexts[p.WaitsFor])
}

var waitTexts = map[payment.Wait]string{
	payment.WaitBankClosed:     "It goes out when the bank opens.",
	payment.WaitQueue:          "It is on the queue.",
	payment.WaitRestore:        "The journal was restored, and the rail is being asked whether it was sent.",
	payment.WaitSendingPaused:  "It waits because all sending is paused.",
	payment.WaitCustomerPaused: "It waits because its customer is paused.",
	payment.WaitRailPaused:     "It waits because a fault has paused the rail.",
	payment.WaitPayerPaused:    "It waits because a fault has paused its payer.",
	payment.WaitRailError:      "The rail gave an error, and is being asked again.",
	payment.WaitFinding:        "Calls to the rail are stopped while a person checks at the bank.",
	payment.WaitOtherRail:      "It was sent to a rail that this daemon is not set to.",
	payment.WaitFile:           "It waits to be put in a file for the bank.",
	payment.WaitBank:           "It is in a file, and its outcome comes in the bank's retorno.",
	payment.WaitOutcome:        "The rail has yet to say whether it was paid.",
}

// instructionText takes nil for an instruction whose details retention has removed.
func instructionText(l locale.Locale, i *splitter.Instruction) string {
	if i == nil || instructionTexts[i.Action] == "" {
		return l.Text("Instruction")
	}
	return l.Term(instructionTexts[i.Action])
}

var instructionTexts = map[splitter.Action]string{
	splitter.Cancel:       "Instruction to cancel",
	splitter.ChangeDate:   "Instruction to change the date",
	splitter.ChangeAmount: "Instruction to change the amount",
	splitter.Block:        "Instruction to block",
	splitter.Release:      "Instruction to release",
}

// reasonText gives a reason a capital letter, unless it starts with what a person typed.
func reasonText(l locale.Locale, code reason.Code, why message.Message) string {
	if code.StartsWithWords() {
		return safe.Line(l.Say(why))
	}
	return sentence(l.Say(why))
}

// actorName shows a person by their name, and translates the built-in actors.
func (s *Console) actorName(l locale.Locale, name string) string {
	switch name {
	case payment.ActorRail, payment.ActorPayer, payment.ActorRestore, payment.ActorInbox, payment.ActorBank:
		return l.Term(name)
	}
	return safe.Line(cmp.Or(s.Operator.NameOf(name), name))
}
