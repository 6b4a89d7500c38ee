// Package export writes the files that a person downloads: CSV, the workbook of unpaid payments, and
// receipts. A caller gets the batch or the payment from operator, which checks who may see it.
package export

import (
	"context"
	"io"
	"time"

	"github.com/remessa/remessa/internal/journal"
)

// An Exporter writes files from the journal, and changes nothing in it.
type Exporter struct {
	Journal *journal.Journal
	Sandbox bool
	// Institution and PayingBank are for receipts, as in [receipt.Issuer].
	Institution, PayingBank string
	Now                     func() time.Time
}

// A Download is a file that is written while it is sent. Whatever could refuse the request has been checked by then.
type Download struct {
	Name, ContentType string
	Write             func(context.Context, io.Writer) error
}

// FileName builds a download's name, which says so if the rail is a sandbox.
func (s *Exporter) FileName(stem, extension string) string {
	if s.Sandbox {
		stem += ".sandbox"
	}
	return stem + "." + extension
}
