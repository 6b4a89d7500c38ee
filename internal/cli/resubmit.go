package cli

import (
	"context"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/kit/etag"
)

type previewFlag struct {
	AsPreviewed etag.Tag `placeholder:"VERSION" help:"Submit only if it would still do what the dry run with this version showed."`
}

type resubmitCommand struct {
	remoteFlags
	outputFlags
	previewFlag
	DryRun bool   `help:"Say what would happen, and store nothing."`
	Batch  string `arg:"" help:"The batch's id."`
}

func (resubmitCommand) Help() string {
	return "If a newer version stands, the lines that differ are held until `remessa replace`.\nResubmitting one batch twice is a replay."
}

func (c *resubmitCommand) Run(ctx context.Context, t *terminal) error {
	path, input := batchPath(c.Batch)+"/resubmit", upload.Resubmission{DryRun: c.DryRun, Version: c.AsPreviewed}
	if c.DryRun {
		return postAndShow(ctx, t, c.outputFlags, path, input, t.printPreview)
	}
	return postAndShow(ctx, t, c.outputFlags, path, input, func(receipt *upload.Receipt) {
		t.printReceipt(receipt)
		t.printf("%s says what is held, and what goes out.\n", t.suggestFor(receipt.Customer, "status %s", receipt.BatchID))
	})
}
