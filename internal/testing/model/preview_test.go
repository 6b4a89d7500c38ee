package model

import (
	"bytes"
	"fmt"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// preview returns nil after a restore, when what a batch comes to depends on what the rail says.
func (w *world) preview(f *file) *view.Preview {
	controls, _, err := w.journal.Sending(ctx)
	w.must(err)
	if controls.Restoring() {
		return nil
	}
	_, preview, err := upload.NewReceiver(w.acceptor, w.previewer).Preview(ctx, bytes.NewReader(f.content),
		ingest.Origin{Customer: w.customer, Submitter: "erp"})
	w.must(err)
	return preview
}

// checkPreview holds a preview against what staging has made of the file.
func (w *world) checkPreview(f *file, preview *view.Preview) {
	if preview == nil || preview.Replayed {
		return
	}
	staged := view.NewPreview(f.batch)
	for _, l := range f.lines {
		if l.entry.IsInstruction {
			staged.AddInstruction(l.entry)
		} else {
			staged.AddPayment(l.entry, nil)
		}
	}
	b, err := w.journal.Reload(ctx, &f.batch.BatchHeader)
	w.must(err)
	describe := func(p *view.Preview, isVersion bool) string {
		return fmt.Sprint([]payment.Tally{p.Paid, p.Scheduled, p.Held, p.Refused, p.Copies}, p.Instructions, p.RefusedInstructions, p.Days, isVersion)
	}
	if told, came := describe(preview, preview.Difference != nil), describe(staged, b.VersionOf != 0); told != came {
		w.failf("the preview of %s said %s, and it came to %s", f.name, told, came)
	}
}
