package export

import (
	"fmt"

	"github.com/remessa/remessa/internal/payment"
)

// maxReceipts is the most in one zip, whose list of files stays in memory until its end.
const maxReceipts = 10_000

// A Range is a run of payments by their number in the batch, both ends included.
type Range struct{ From, To int }

func (r Range) String() string { return fmt.Sprintf("%d-%d", r.From, r.To) }

// ParseRange reads a range such as "1-10000". The empty text is the whole batch.
func ParseRange(text string, b *payment.Batch) (r Range, ok bool) {
	if text == "" {
		return Range{1, b.Total}, true
	}
	_, _ = fmt.Sscanf(text, "%d-%d", &r.From, &r.To) // Text that was not read whole differs from r's own.
	return Range{r.From, min(r.To, b.Total)}, r.String() == text && r.From >= 1 && r.From <= min(r.To, b.Total)
}

// fits reports whether one zip can hold the range's receipts. Pending payments count, since they may settle while it is written.
func (r Range) fits(b *payment.Batch) bool {
	tallies := b.Run().Tallies
	return min(r.To-r.From+1, tallies[payment.Settled].Count+tallies[payment.Pending].Count) <= maxReceipts
}

// ReceiptRanges divides a batch into ranges that each fit a zip. It returns none if the whole batch fits.
func ReceiptRanges(b *payment.Batch) (ranges []Range) {
	if (Range{1, b.Total}).fits(b) {
		return nil
	}
	for from := 1; from <= b.Total; from += maxReceipts {
		ranges = append(ranges, Range{from, min(from+maxReceipts-1, b.Total)})
	}
	return ranges
}
