package view

import "github.com/remessa/remessa/internal/payment"

// A VersionDifference compares a new version of a batch with the earlier ones. A line
// that is refused for its own fields is in none of its tallies.
type VersionDifference struct {
	// BatchID and FileName are the latest version's.
	BatchID  string `json:"batchId"`
	FileName string `json:"fileName,omitzero"`

	// OldTotal is the earlier payments, paid or still to be, and NewTotal those of this file.
	OldTotal payment.Tally `json:"oldTotal"`
	NewTotal payment.Tally `json:"newTotal"`

	Unchanged payment.Tally `json:"unchanged"`
	Changed   payment.Tally `json:"changed"`
	New       payment.Tally `json:"new"`
	// Missing are the earlier payments, paid or still to be, that the new version lacks.
	Missing payment.Tally `json:"missing"`
	// Each list has the first hundred.
	ChangedPayments []PreviewLine `json:"changedPayments"`
	NewPayments     []PreviewLine `json:"newPayments"`
	MissingPayments []PreviewLine `json:"missingPayments"`

	// KeepsMissing means that a replace would not cancel the missing, as when the file is only a few mended lines.
	KeepsMissing bool `json:"keepsMissing"`
	// CanReplace means that a replace would cancel some earlier payment, since it has not been sent.
	CanReplace bool `json:"canReplace"`
}

func (d *VersionDifference) add(e, original *payment.Entry) {
	if !e.Comparable() {
		return
	}
	d.NewTotal = d.NewTotal.Plus(e.Tally())
	if original != nil {
		d.OldTotal = d.OldTotal.Plus(original.Tally())
	}
	switch {
	case original == nil:
		d.New, d.NewPayments = d.New.Plus(e.Tally()), appendLine(d.NewPayments, e, nil)
	case e.IsCopy() || len(e.Differences(original)) == 0:
		d.Unchanged = d.Unchanged.Plus(e.Tally())
	default:
		d.Changed, d.ChangedPayments = d.Changed.Plus(e.Tally()), appendLine(d.ChangedPayments, e, original)
		if d.Changed.Count <= maxPreviewLines {
			d.ChangedPayments[d.Changed.Count-1].Changes = changesOf(e, original)
		}
		d.CanReplace = d.CanReplace || original.Unsent()
	}
}

// AddMissing counts an earlier payment that the new version lacks. dropped means that a replace would try to cancel it.
func (d *VersionDifference) AddMissing(e *payment.Entry, newVersion *payment.BatchHeader, dropped bool) {
	d.CanReplace = d.CanReplace || dropped && e.Unsent()
	if e.Holds&payment.HoldRepeat != 0 && e.Original() != 0 {
		return // Its debt is counted with its original.
	}
	d.Missing, d.OldTotal, d.KeepsMissing = d.Missing.Plus(e.Tally()), d.OldTotal.Plus(e.Tally()), !dropped
	if len(d.MissingPayments) < maxPreviewLines && newVersion.MaySee(e.Batch) {
		d.MissingPayments = appendLine(d.MissingPayments, e, nil)
		d.MissingPayments[len(d.MissingPayments)-1].PaymentID = e.ID()
	}
}
