package model

import (
	"slices"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
)

// drawThreshold puts the threshold for approval close to a run's total, so that versions fall on either side of it.
func (w *world) drawThreshold() {
	p := w.payrolls[0]
	var total int64
	for _, payee := range p.payees {
		total += p.amount(payee, 0)
	}
	w.threshold = total + pick(w, []int64{-100_000, -100_000, 100})
	w.applyThreshold()
	w.tell("a batch above %d needs approval", w.threshold)
}

func (w *world) isAboveThreshold(f *file) bool {
	var total int64
	for _, d := range f.drafts {
		if d.order.Action.Includes() {
			total += d.order.AmountCents
		}
	}
	return w.threshold > 0 && total > w.threshold
}

func (l *line) awaitsApproval() bool { return l.entry.Holds&payment.HoldApproval != 0 }

// approveAny has an approver sign whichever batch awaits it, without a thought for its other versions.
func (w *world) approveAny() {
	if waiting := slices.DeleteFunc(w.known(), func(l *line) bool { return !l.awaitsApproval() }); len(waiting) > 0 {
		w.approve(pick(w, pick(w, waiting).debt.knownLines()).file)
	}
}

// approve signs for what a file orders: each of its lines, whichever batch pays it.
func (w *world) approve(f *file) {
	var signed []*line
	for _, l := range f.lines {
		signed = append(signed, l)
		if paying := w.numbered(l.entry.StandsFor()); paying != nil {
			signed = append(signed, paying)
		}
	}
	if !slices.ContainsFunc(signed, (*line).awaitsApproval) {
		return
	}
	for _, l := range signed {
		l.approved = true
	}
	p := w.newPage(payment.Release)
	p.file, p.request.Hold = f, "approval"
	w.click(p)
	w.reached[approvedBatch]++
}

// checkApproved runs as the bank gets an order.
func (w *world) checkApproved(l *line) {
	if !l.approved && (w.isAboveThreshold(l.file) || l.replacedLarge) {
		w.unapproved = l
	}
}

func approvers() []auth.Actor { return []auth.Actor{{Name: "approver", Role: auth.RoleApprove}} }
