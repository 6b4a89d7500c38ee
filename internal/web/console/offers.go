package console

import (
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/view"
)

// An offer is an action that the console shows as a button, with its label and explanation.
type offer struct {
	// Path ends the URL of its confirmation.
	Path          string
	Label, Effect string
	action        payment.Action
	hold          string
}

var onPayment = []offer{
	{Path: "replace", action: payment.Replace, Label: "Replace the earlier one", Effect: "The payment that it repeats is cancelled, and this one is paid in its place."},
	{Path: "release", action: payment.Release, Label: "Release", Effect: "It will be paid, on its date. Check first why it was held: if it repeats another payment, both are paid."},
	{Path: "retry", action: payment.Retry, Label: "Retry", Effect: "It will be sent again as a new attempt, unless the payer has already sent it again."},
	{Path: "recheck", action: payment.Recheck, Label: "Ask the rail now", Effect: "The rail is asked again under the same key. Nothing is paid twice."},
	{Path: "resolve", action: payment.Resolve, Label: "Record a finding", Effect: "Look it up at the bank first. The retorno will report what you record here, and a payment recorded as not paid may be paid again."},
	{Path: "returned", action: payment.Return, Label: "Record a return", Effect: "Check first that the money is back. The payer is told that the payment was returned, and may then pay it again. This cannot be undone."},
	{Path: "paid-by", action: payment.MakeGood, Label: "Confirm that it was made good", Effect: "Check first that the two are the same debt. This one no longer counts as unpaid, unless the other comes back. No money moves."},
	{Path: "acknowledge", action: payment.Acknowledge, Label: "Mark as dealt with", Effect: "It is no longer listed as needing a person. No money moves."},
	{Path: "cancel", action: payment.Cancel, Label: "Cancel payment", Effect: "It will never be sent. This cannot be undone."},
}

var (
	approve     = offer{Path: "approve", action: payment.Release, hold: "approval", Label: "Approve", Effect: "Its payments will be made, each on its date. Those held for another reason stay held until an operator releases them, which needs no further approval."}
	decline     = offer{Path: "decline", action: payment.Decline, Label: "Decline", Effect: "Every payment that awaits approval is cancelled, and whoever sent the batch sees your reason. This cannot be undone."}
	release     = offer{Path: "release", action: payment.Release, hold: "all", Label: "Release all held", Effect: "Every held payment that was never sent will be paid, also those that look like repeats: then both are paid."}
	resume      = offer{Path: "resume", action: payment.Resume, Label: "Resume batch", Effect: "The payments that a pause of this batch is holding go on. Those held for another reason stay held."}
	retry       = offer{Path: "retry", action: payment.Retry, Label: "Retry refused", Effect: "Each payment that the rail refused, and each copy that was left unpaid, is sent again as a new attempt, unless the payer has already sent it again."}
	pause       = offer{Path: "pause", action: payment.Pause, Label: "Pause batch", Effect: "Every payment that has not been sent is held until the batch is resumed."}
	cancel      = offer{Path: "cancel", action: payment.Cancel, Label: "Cancel the rest", Effect: "Every payment that has not been sent is cancelled, and you are told which were too late. This cannot be undone."}
	replace     = offer{Path: "replace", action: payment.Replace, Label: "Replace the earlier version", Effect: "Each payment that is held as a repeat is paid in place of the one that it repeats, which is cancelled. Unchanged payments are still paid from the earlier batch."}
	dropRepeats = offer{Path: "drop", action: payment.Cancel, hold: "repeat", Label: "Drop the held repeats", Effect: "Only the payments that are held as repeats are cancelled. The earlier payments, and the rest of this batch, go on."}
	restage     = offer{Path: "restage", action: payment.Retry, Label: "Try again", Effect: "The batch is split again now."}
	acknowledge = offer{Path: "acknowledge", action: payment.Acknowledge, Label: "Mark all as dealt with", Effect: "They are no longer listed as needing a person. No money moves."}
	seen        = offer{Path: "seen", action: payment.MarkSeen, Label: "Mark refusals as seen", Effect: "They leave the overview, and stay unpaid. Any later refusal or return shows there again."}

	onSealedBatch = []offer{replace, resume, release, retry, seen, acknowledge, pause, cancel}
	onBatch       = append([]offer{approve, decline, restage, dropRepeats}, onSealedBatch...)
)

var onSending = []offer{
	{Path: "pause", action: payment.Pause, Label: "Pause sending", Effect: "Nothing more is sent until someone resumes, also after a restart. Batches are still accepted."},
	{Path: "resume", action: payment.Resume, Label: "Resume sending", Effect: "Everything that is due will be sent."},
}

var onCustomer = []offer{
	{Path: "pause", action: payment.Pause, Label: "Pause customer", Effect: "None of its payments is sent until someone resumes. Its batches are still accepted."},
	{Path: "resume", action: payment.Resume, Label: "Resume customer", Effect: "All of its payments that are due will be sent."},
}

var onAccount = []offer{
	{Path: "pause", action: payment.Pause, Label: "Pause account", Effect: "No file is made or handed over until someone resumes. What is already at the bank is not stopped."},
	{Path: "resume", action: payment.Resume, Label: "Resume account", Effect: "Files are made and handed over again. If the bank refused one, mend the cause first."},
}

var makeFile = offer{Path: "close", Label: "Make the file", Effect: "Every payment that is ready goes in. Nothing is paid until the file is at the bank. Some banks want PIX in a file of its own, so there may be several."}

// onFile has a [payment.FileAction] for each path.
var onFile = []offer{
	{Path: "approve-again", Label: "Approve handing it over again", Effect: "Check at the bank's site yourself that the file is not there. If it is, its payments may be paid twice."},
	{Path: "approve-not-received", Label: "Approve that the bank never got it", Effect: "Check at the bank's site yourself that the file is not there. If it is, its payments may be paid twice."},
	{Path: "void", Label: "Void the file", Effect: "It will never be handed over. Its payments wait for a new file, and can be cancelled until then."},
	{Path: "again", Label: "Hand it over again", Effect: "Check first at the bank's site that the file is not there, not even waiting for authorisation. If it is, every payment in it may be paid twice."},
	{Path: "not-received", Label: "The bank never got it", Effect: "Check first at the bank's site that neither the file nor any of its payments is there. They are then recorded as not paid, and can be tried again in a new file. This one must never be uploaded."},
}

func offersOf(all []offer, possible []payment.Action) []offer {
	return slices.DeleteFunc(slices.Clone(all), func(o offer) bool { return !slices.Contains(possible, o.action) })
}

// paymentOffers returns the buttons that would work on a payment, for whoever asks.
func (s *Console) paymentOffers(c *fiber.Ctx, e *payment.Entry) ([]offer, error) {
	possible, err := s.Operator.Possible(c.UserContext(), access.ActorOf(c), e)
	offers := offersOf(onPayment, possible)
	for i := range offers {
		if offers[i].action == payment.Resolve && e.ByFinding() {
			offers[i].Label = "Correct the finding"
		}
	}
	return offers, err
}

// batchOffers returns the buttons that would work on a batch, for whoever asks.
func (s *Console) batchOffers(c *fiber.Ctx, b *payment.Batch, described *view.Batch) ([]offer, error) {
	actor := access.ActorOf(c)
	switch {
	case operator.MayApprove(actor, b):
		if described.SignedByYou {
			return []offer{decline}, nil
		}
		return []offer{approve, decline}, nil
	case b.Sealed:
		possible, err := s.Operator.PossibleOnBatch(c.UserContext(), actor, b)
		offers := offersOf(onSealedBatch, possible)
		repeats := b.Breakdown.Sum(payment.Filter{Hold: payment.HoldRepeat}).Count
		if slices.Contains(possible, payment.Cancel) && repeats > 0 && repeats < b.Total {
			offers = slices.Insert(offers, len(offers)-1, dropRepeats)
		}
		return offers, err
	case !b.SetAside.IsZero() && actor.MayOn(auth.Operate, &b.BatchHeader):
		return []offer{restage, cancel}, nil
	case !b.SetAside.IsZero() && actor.MayOn(auth.Correct, &b.BatchHeader):
		return []offer{cancel}, nil
	}
	return nil, nil
}
