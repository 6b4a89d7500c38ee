package cli

import (
	"context"
	"net/http"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/web/view"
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
	if c.DryRun {
		return resubmit(ctx, c, t, t.printPreview)
	}
	return resubmit(ctx, c, t, func(receipt *upload.Receipt) {
		t.printReceipt(receipt)
		t.printf("%s says what is held, and what goes out.\n", t.suggestFor(receipt.Customer, "status %s", receipt.BatchID))
	})
}

func resubmit[Response view.Preview | upload.Receipt](ctx context.Context, c *resubmitCommand, t *terminal, printText func(*Response)) error {
	input := upload.Resubmission{DryRun: c.DryRun, Version: c.AsPreviewed}
	response, err := send[*Response](ctx, t.api, http.MethodPost, batchPath(c.Batch)+"/resubmit", input)
	if statusOf(err) == http.StatusConflict {
		t.printError(err)
		return exitStatus(exitProblems)
	}
	if err != nil {
		return err
	}
	return show(t, c.outputFlags, response, func() { printText(response) })
}
