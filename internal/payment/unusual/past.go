package unusual

import (
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// A Past is an earlier payment, reduced to what a [History] takes in. A whole batch of them may be in memory.
type Past struct {
	Number                      int64
	cents                       int64
	document, name, destination fingerprint.Hash

	isPerson, approved, needsApproval, held bool
}

// PastByName has only as much of a payment as [History.Seeks] needs.
func PastByName(number int64, name string) Past { return Past{Number: number, name: nameHash(name)} }

// PastOf reduces a payment. Of one that is no evidence, only the number is left.
func PastOf(e *payment.Entry) Past {
	details, err := e.Details()
	if err != nil || !mayBePaid(e) {
		return Past{Number: e.Number} // Retention has removed its details, they are damaged, or it went unpaid.
	}
	o := orderOf(e, &details.Payment)
	if o.destination == 0 {
		return Past{Number: e.Number}
	}
	return Past{
		Number: e.Number, cents: e.AmountCents, document: e.Fingerprint.Document, name: o.name, destination: o.destination,
		isPerson: o.isPerson, approved: e.Batch.NeedsApproval || e.Waived&payment.HoldApproval != 0,
		needsApproval: e.NeedsApproval(), held: e.State == payment.Held,
	}
}

// IsEvidence reports whether it says where its payee is paid.
func (p *Past) IsEvidence() bool { return p.destination != 0 }

// filedUnder returns the keys by which later payments find this one. Some may be zero.
func (p *Past) filedUnder() [3]payeeKey {
	return [...]payeeKey{{hash: p.document}, {p.name, p.isPerson}, {hash: p.destination}}
}
