package view

import "github.com/remessa/remessa/internal/payment"

// A VersionDifference compares a new version of a batch with the earlier ones. A line
// that is refused for its own fields is in none of its tallies.
type VersionDifference struct {
	// BatchID and FileName are the latest version's.
	BatchID  string `json:"batchId"`
	FileName string `json:"fileName,omitzero"`

	Unchanged payment.Tally `json:"unchanged"`
	Changed   payment.Tally `json:"changed"`
	New       payment.Tally `json:"new"`
	// Missing are the earlier payments, paid or still to be, that the new version lacks.
	Missing payment.Tally `json:"missing"`
	// Each list has the first hundred.
	ChangedPayments []PreviewLine `json:"changedPayments"`
	NewPayments     []PreviewLine `json:"newPayments"`
	MissingPayments []PreviewLine `json:"missingPayments"`

	// CanReplace means that a replace would cancel some earlier payment, since it has not been sent.
	CanReplace bool `json:"canReplace"`
}

func (d *VersionDifference) add(e, original *payment.Entry) {
	switch {
	case !e.Comparable():
	case original == nil:
		d.New, d.NewPayments = d.New.Plus(e.Tally()), appendLine(d.NewPayments, e, nil)
	case e.IsCopy() || len(e.Differences(original)) == 0:
		d.Unchanged = d.Unchanged.Plus(e.Tally())
	default:
		d.Changed, d.ChangedPayments = d.Changed.Plus(e.Tally()), appendLine(d.ChangedPayments, e, original)
		d.CanReplace = d.CanReplace || original.Unsent()
	}
}

// AddMissing counts an earlier payment that the new version lacks. dropped means that a replace would try to cancel it.
func (d *VersionDifference) AddMissing(e *payment.Entry, newVersion *payment.BatchHeader, dropped bool) {
	d.CanReplace = d.CanReplace || dropped && e.Unsent()
	if e.Holds&payment.HoldRepeat != 0 && e.Original() != 0 {
		return // Its debt is counted with its original.
	}
	d.Missing = d.Missing.Plus(e.Tally())
	if len(d.MissingPayments) < maxPreviewLines && newVersion.MaySee(e.Batch) {
		d.MissingPayments = appendLine(d.MissingPayments, e, nil)
		d.MissingPayments[len(d.MissingPayments)-1].PaymentID = e.ID()
	}
}
