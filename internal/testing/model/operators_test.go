package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/settlement"
)

// Operators go by what a page shows them. Where it shows no reason to stop, they
// go on, and the product alone must keep the debt from being paid twice.

// A page is a decision, on the state that the operator saw.
type page struct {
	action  payment.Action
	request operator.ActionInput
	// It is about a line, or else a file.
	line *line
	file *file
	// choices record, for each line, what the operator answers for if the action changes it.
	choices map[*line]func()
}

func (w *world) newPage(action payment.Action) *page {
	return &page{action: action, request: operator.ActionInput{Reason: "as agreed", RequestID: fmt.Sprint(w.next())}, choices: map[*line]func(){}}
}

func (w *world) pageOn(l *line, action payment.Action) *page {
	p := w.newPage(action)
	p.line, p.request.Version = l, l.entry.ETag()
	return p
}

func (w *world) operate() {
	lines := slices.DeleteFunc(w.recent(), func(l *line) bool { return len(w.actionsOn(l.entry)) == 0 })
	if len(lines) == 0 {
		return
	}
	l := pick(w, lines)
	if l.entry.State == payment.Scheduled {
		l = pick(w, lines) // The others are likelier to draw attention.
	}
	action := pick(w, w.actionsOn(l.entry))
	var p *page
	switch {
	case w.chance(8):
		p = w.decideOnBatch(l.file, payment.Pause)
	case l.entry.Holds&payment.HoldPaused != 0 && w.chance(70):
		p = w.decideOnBatch(l.file, payment.Resume)
	case action != payment.Resolve && w.chance(50):
		p = w.decideOnBatch(l.file, action)
	default:
		p = w.decide(l, action)
	}
	switch {
	case p == nil:
	case w.chance(20):
		w.tell("an operator opens a page to %s %s", p.action, p.subject())
		w.pages = append(w.pages, p)
	default:
		w.click(p)
	}
}

func (w *world) returnToPage() {
	if len(w.pages) > 0 {
		p := w.pages[0]
		w.pages = w.pages[1:]
		w.click(p)
	}
}

func (p *page) subject() string {
	if p.line != nil {
		return p.line.name
	}
	return p.file.name
}

// decide returns nil if the operator thinks better of it.
func (w *world) decide(l *line, action payment.Action) *page {
	p := w.pageOn(l, action)
	if action == payment.Resolve {
		return w.findOut(l)
	}
	// The page of a payment that a restore has held says that it may have been paid from another export.
	warned := l.entry.Holds&payment.HoldRestore != 0
	if !w.goesOn(p, l, warned) {
		return nil
	}
	return p
}

func (w *world) decideOnBatch(f *file, action payment.Action) *page {
	p := w.newPage(action)
	p.file = f
	if action == payment.Release {
		p.request.Hold = "all" // With no hold named, a release may be an approval.
	}
	preview, err := w.operator.ActOnBatch(ctx, w.actor(), f.batch.ID, action, &operator.ActionInput{DryRun: true, Hold: p.request.Hold})
	w.must(err)
	p.request.Version, p.request.StatementChecked = preview.Version, !preview.Warning.IsZero()
	decision := payment.Decision{Action: action, Lift: payment.Releasable}
	for _, l := range f.lines {
		warned := p.request.StatementChecked || l.entry.Holds&payment.HoldUnverified != 0
		if l.pays() && decision.Concerns(l.entry) && !w.goesOn(p, l, warned) {
			return nil
		}
	}
	return p
}

// goesOn weighs an action on one line. warned means that the operator is told to check the statement.
func (w *world) goesOn(p *page, l *line, warned bool) bool {
	var shown *line
	if l.entry.Holds&payment.HoldRepeat != 0 {
		shown = w.numbered(l.entry.Original())
	}
	switch p.action {
	case payment.Acknowledge:
		p.choices[l] = func() { l.acknowledged = true }
		return true
	case payment.Cancel:
		if l.entry.Holds&payment.HoldRestore == 0 || !l.paid() && !l.paidUnderForgottenID() {
			return true
		}
		p.choices[l] = func() {
			for _, other := range l.debt.lines {
				if other == l || other.entry == nil {
					other.misreport(math.MaxInt)
				}
			}
			w.reached[falseStatement]++
		}
		return w.chance(10)
	case payment.Retry, payment.Replace, payment.Release:
	default:
		return true
	}
	switch {
	case p.action == payment.Replace:
		// Its own page says to check the statement, which shows the debt as paid.
		if l.entry.Holds&payment.HoldRestore != 0 && l.paidUnderForgottenID() {
			return false
		}
		if shown != nil {
			// The new line takes the place of one that a person may have let go beside others.
			p.choices[l] = func() {
				l.asWellAs, l.regardless = slices.Concat(l.asWellAs, shown.asWellAs), l.regardless || shown.regardless
			}
		}
		return shown == nil || shown.debt == l.debt
	case p.action == payment.Retry:
		return true
	case warned && l.onStatement():
		refused := l.entry.HasRetryableRefusal()
		p.choices[l] = func() {
			l.regardless = true
			if refused {
				l.misreport(math.MaxInt) // They have said that no forgotten retry paid it.
			}
			w.reached[falseStatement]++
		}
		return w.chance(10)
	case l.entry.Holds&payment.HoldRepeat == 0:
		return true
	case shown == nil || !shown.pays():
		// The page says that some other payment, which it cannot name, may be paid as well.
		if !slices.ContainsFunc(l.debt.lines, func(other *line) bool { return other != l && other.live() }) {
			return true
		}
		p.choices[l] = func() { l.regardless = true }
		return w.chance(30)
	case shown.debt == l.debt && shown.live():
		p.choices[l] = func() {
			// If that one was itself let go beside others, this is one more payout than all of them.
			l.asWellAs = slices.Concat(l.asWellAs, shown.asWellAs, []*line{shown})
			l.regardless = l.regardless || shown.regardless
			w.reached[choseBoth]++
		}
		return w.chance(50)
	}
	return true
}

// onStatement reports whether the bank's statement shows a payment of the line's debt that the journal does not.
func (l *line) onStatement() bool {
	return slices.ContainsFunc(l.debt.lines, func(other *line) bool {
		return other.paid() && (other.entry == nil || other.entry.State != payment.Settled)
	})
}

// findOut asks at the bank, and now and then gets it wrong.
func (w *world) findOut(l *line) *page {
	paid := l.paid() || l.entry.Holds&payment.HoldRestore != 0 && l.paidUnderForgottenID()
	if w.bank.troubled && w.chance(10) {
		paid = !paid
	}
	p := w.pageOn(l, payment.Resolve)
	p.request.Paid = &paid
	attempt := l.entry.Attempt
	if l.entry.Holds&payment.HoldUnverified != 0 {
		attempt = math.MaxInt // The finding is also about the retries that the journal has forgotten.
	}
	p.choices[l] = func() {
		if paid == (l.paid() || paid && l.paidUnderForgottenID()) {
			return
		}
		l.misreport(attempt)
		w.reached[falseFinding]++
	}
	return p
}

// misreport notes that an operator was wrong about the attempts up to one. That is no excuse for a later one.
func (l *line) misreport(attempt int) {
	l.misreported = true
	for _, t := range l.transfers {
		if t.status == settlement.Settled && t.attempt <= attempt {
			t.misreported = true
		}
	}
}

func (l *line) paidUnderForgottenID() bool {
	return slices.ContainsFunc(l.debt.lines, func(other *line) bool { return other.entry == nil && other.paid() })
}

// click submits a page, at times twice.
func (w *world) click(p *page) {
	before := w.entries()
	outcome, err := w.post(p)
	finding := ""
	if p.request.Paid != nil {
		finding = fmt.Sprint(", paid: ", *p.request.Paid)
	}
	w.tell("an operator asks to %s %s%s: %s", p.action, p.subject(), finding, outcome)
	if errors.Is(err, payment.ErrChanged) {
		w.reached[stalePage]++
	}
	if errors.As(err, new(payment.StateError)) || errors.Is(err, payment.ErrNotFound) {
		w.observe() // The rail may have been asked, and its answer recorded.
		return
	}
	w.must(err)
	for l, choose := range p.choices {
		if l.entry == nil {
			continue
		}
		e, err := w.journal.Entry(ctx, l.entry.Number)
		w.must(err)
		if e.ETag() != l.entry.ETag() {
			choose()
		}
	}
	if p.line != nil {
		w.reached[event(p.action+" payment")]++
	} else {
		w.reached[event(p.action+" batch")]++
	}
	if w.chance(15) {
		w.reached[doubleClick]++
		again, _ := w.post(p)
		if again != outcome {
			w.failf("a second click gave %q, and the first %q", again, outcome)
		}
	}
	w.must(w.stager.StageAll(ctx)) // A recheck may have put a payment in doubt again.
	w.observe()
	w.checkAction(p, before)
}

func (w *world) post(p *page) (outcome string, err error) {
	if p.line != nil {
		e, err := w.operator.Act(ctx, w.actor(), p.line.id.String(), p.action, &p.request)
		if err != nil {
			return err.Error(), err
		}
		return fmt.Sprint(e.State, ", attempt ", e.Attempt), nil
	}
	actor := w.actor()
	if p.request.Hold == "approval" {
		actor.Name, actor.Role = "approver", auth.RoleApprove
	}
	result, err := w.operator.ActOnBatch(ctx, actor, p.file.batch.ID, p.action, &p.request)
	if err != nil {
		return err.Error(), err
	}
	return fmt.Sprintf("%d changed, %d left, %d dropped", result.Changed.Count, result.Left.Count, result.Dropped.Count), nil
}

// actionsOn leaves out recording a return, since in this model only the bank sends money back.
func (w *world) actionsOn(e *payment.Entry) []payment.Action {
	return slices.DeleteFunc(w.operator.Allowed(auth.Admin, e), func(a payment.Action) bool { return a == payment.Return })
}
