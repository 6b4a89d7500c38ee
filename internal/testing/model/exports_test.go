package model

import (
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// openRuns keeps a history's mends on the latest runs, where they meet.
const openRuns = 2

func (w *world) recentRuns() []*run { return w.runs[max(0, len(w.runs)-openRuns):] }

// exportNextRun exports a payroll's next pay day, early or when it is near.
func (w *world) exportNextRun() {
	p := pick(w, w.payrolls)
	if p.runs > 0 && w.chance(60) {
		w.waitFor(p)
	}
	drafts := w.newRun(p).drafts
	if len(drafts) > 1 && w.chance(20) {
		w.submitInParts(p.format, drafts) // One file for each department.
	} else {
		w.submit(p.format, drafts)
	}
}

// waitFor lets time pass until a payroll's next run is exported, up to two days before its date.
func (w *world) waitFor(p *payroll) {
	exportOn := calendar.AddDays(p.nextDate, -w.rand.IntN(min(3, p.everyDays)))
	for w.today() < exportOn {
		w.send()
		next := exportOn
		for _, l := range w.known() {
			if l.entry.State == payment.Scheduled && l.entry.Date > w.today() {
				next = min(next, l.entry.Date)
			}
		}
		w.now = calendar.TimeOfDay{Hour: 9}.On(next)
	}
}

// payOrdinaryRun pays a run in which every payment is meant, so a person releases whatever is held.
func (w *world) payOrdinaryRun(p *payroll) {
	w.waitFor(p)
	f := w.submit(p.format, w.newRun(p).drafts)
	w.approve(f)
	if slices.ContainsFunc(f.lines, (*line).heldAsRepeat) {
		release := w.newPage(payment.Release)
		release.file, release.request.Hold = f, "repeat"
		w.click(release)
	}
	w.reached[ordinaryRun]++
}

// exportAgain exports a run once more, perhaps mended, whatever has become of it.
func (w *world) exportAgain() {
	r := pick(w, w.recentRuns())
	format := r.payroll.format
	if w.chance(10) {
		format = payment.JSON // Someone posts the run by hand.
	}
	w.mendRun(r)
	other := pick(w, w.recentRuns())
	switch roll := w.rand.IntN(10); {
	case roll < 2 && len(r.drafts) > 1:
		w.reached[splitRun]++
		w.submitInParts(format, r.drafts)
	case roll < 5 && other != r && other.payroll.format == r.payroll.format:
		w.reached[mergedRuns]++
		w.redate(other, 0)
		w.submit(format, w.counted(slices.Concat(r.drafts, other.drafts)))
	case roll == 9:
		w.reached[fewLines]++
		from := w.rand.IntN(len(r.drafts))
		w.submit(format, w.counted(r.drafts[from:min(from+1+w.rand.IntN(3), len(r.drafts))]))
	default:
		if r.inParts {
			w.reached[mergedParts]++
		}
		r.inParts = false
		w.submit(format, w.counted(r.drafts))
	}
}

func (w *world) submitInParts(format payment.Format, drafts []draft) {
	var parts []*file
	count := 2 + w.rand.IntN(2)
	for part := range slices.Chunk(drafts, (len(drafts)+count-1)/count) {
		parts = append(parts, w.submit(format, w.counted(part)))
	}
	for _, f := range parts {
		f.parts = parts
	}
	drafts[0].debt.run.inParts = true
}

// counted returns a file's lines, with the references of an ERP that counts each file from 1.
func (w *world) counted(drafts []draft) []draft {
	drafts = slices.Clone(drafts)
	for i := range drafts {
		if d := &drafts[i]; d.debt.run.payroll.numbering == fromOne {
			d.order.Reference = w.reference(d.debt, i)
		}
	}
	return drafts
}

// mendRun changes up to two things in the ERP.
func (w *world) mendRun(r *run) {
	postponed := 0
	for range w.rand.IntN(3) {
		i := w.rand.IntN(len(r.drafts))
		switch roll := w.rand.IntN(20); {
		case roll < 8:
			w.reached[w.mend(&r.drafts[i].order, r.payroll.format)]++
		case roll < 12:
			postponed += pick(w, []int{1, 1, 1, 2, 4, 7, 30})
			w.reached[datedLater]++
		case roll < 15 && r.payroll.numbering == unique:
			for i := range r.drafts {
				r.drafts[i].order.Reference = w.reference(r.drafts[i].debt, i)
			}
			w.reached[renumbered]++
		case roll == 15:
			for i := range r.drafts {
				raise(&r.drafts[i].order)
			}
			w.reached[everyAmountMended]++
		case roll > 15 && roll < 18 && len(r.drafts) > 1:
			r.drafts = slices.Delete(r.drafts, i, i+1)
			w.reached[droppedLine]++
		case roll >= 18:
			r.drafts = append(r.drafts, w.newDebt(r, w.next(), r.drafts[0].order.Date))
			w.reached[addedLine]++
		}
	}
	w.redate(r, postponed)
}

// redate postpones a run. An ERP exports no date that has passed.
func (w *world) redate(r *run, days int) {
	date := calendar.AddDays(max(splitter.Date(r.drafts[0].order.Date), w.today()), days)
	for i := range r.drafts {
		r.drafts[i].order.Date = cnab.Date(date)
	}
}
