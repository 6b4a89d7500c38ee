package account

// A RepeatRule is one way in which a payment may look like an earlier one. The institution and
// each customer choose which rules hold a payment. The package repeat applies them.
type RepeatRule string

// The rules that can be turned off. The values are stored.
const (
	SameReference RepeatRule = "reference"
	SameDate      RepeatRule = "date"
	SameBarcode   RepeatRule = "barcode"
	SameBatch     RepeatRule = "batch"
)

// HoldingRules lists the rules that REMESSA_HOLD_REPEATS can name.
var HoldingRules = []RepeatRule{SameReference, SameDate, SameBarcode, SameBatch}

// DefaultRepeatDays is less than a month, so that monthly references go through.
const DefaultRepeatDays = 20
