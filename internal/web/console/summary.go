package console

import (
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// Tones are the style sheet's classes for a colour. Each state is one too.
const (
	toneGood    = "good"
	toneWarn    = "warn"
	toneBad     = "bad"
	toneNeutral = "neutral"
)

// toneOf keeps red for people who were not paid, and green for those who were.
func toneOf(kind payment.Kind, state payment.State) string {
	switch {
	case kind == payment.KindPayment, kind == payment.KindReordered:
		return string(state)
	case kind == payment.KindInstruction && state == payment.Refused:
		return toneWarn
	}
	return toneNeutral
}

// moneyIn leaves out an instruction's amount, which only helps to name a payment.
func moneyIn(part view.Part) payment.Tally {
	if part.Kind == payment.KindInstruction {
		return payment.Tally{Count: part.Count}
	}
	return part.Tally
}

// A badge says in a word or two where a batch or a payment stands.
type badge struct{ Text, Tone string }

// badgeOfBatch says how a complete batch ended, since complete alone would read as paid. It tells a
// batch that waits for a person from one that only waits for its date.
func badgeOfBatch(l locale.Locale, b view.Batch) badge {
	only := func(kind payment.Kind) bool { return b.Breakdown.Of(kind).Count == b.Total }
	unpaid, settled := b.Breakdown.Unpaid.Count, b.Counts[payment.Settled]
	paidElsewhere := b.Breakdown.Of(payment.KindCopy).Count + b.Breakdown.Of(payment.KindRepeat).Count + b.Breakdown.Of(payment.KindMadeGood).Count
	refusedInstructions := b.Breakdown.Of(payment.KindInstruction).Count - b.Counts[payment.Applied]
	switch {
	case b.Breakdown.Paused().Count > 0:
		return badge{l.Text("batch paused"), toneWarn}
	case b.AwaitsApproval && b.State == payment.Waiting && b.SetAside.IsZero():
		return badge{l.Text("awaiting approval"), toneWarn}
	case b.State == payment.Waiting && b.Counts[payment.Held] > 0:
		return badge{l.Text("%d held|%d held", b.Counts[payment.Held]), toneWarn}
	case b.State != payment.Complete:
		return badge{l.Term(string(b.State)), string(b.State)}
	case unpaid > 0 && settled+paidElsewhere == 0:
		return badge{l.Text("nothing paid"), toneBad}
	case unpaid > 0:
		return badge{l.Text("%d not paid|%d not paid", unpaid), toneWarn}
	case b.Breakdown.Of(payment.KindDeclined).Count > 0 && settled == 0:
		return badge{l.Text("batch declined"), toneBad}
	case refusedInstructions > 0:
		return badge{l.Text("%d instruction refused|%d instructions refused", refusedInstructions), toneWarn}
	case settled > 0:
		return badge{l.Term(string(b.State)), string(b.State)}
	case only(payment.KindCopy):
		return badge{l.Text("only copies"), toneNeutral}
	case only(payment.KindInstruction):
		return badge{l.Text("only instructions"), toneNeutral}
	}
	return badge{l.Text("nothing left to pay"), toneNeutral}
}

// A slice is one part's share of a batch's bar, in percent.
type slice struct {
	Text, Tone string
	payment.Tally
	X, Width float64
}

// slicesOf gives every part a visible width: one refusal in
// 490,000 is what the operator came to see.
func slicesOf(l locale.Locale, b view.Batch) (list []slice) {
	const least = 1.5
	x, shared := 0.0, 100-least*float64(len(b.Breakdown.Parts))
	for _, part := range b.Breakdown.Parts {
		width := least + shared*float64(part.Count)/float64(b.Total)
		list = append(list, slice{part.Text(l), toneOf(part.Kind, part.State), moneyIn(part), x, width})
		x += width
	}
	return list
}
