package cli

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/splitter"
)

type receiptCommand struct {
	remoteFlags
	Lang  locale.Locale `placeholder:"en|pt-BR" help:"The default is the daemon's REMESSA_LANG."`
	Range string        `placeholder:"1-10000" help:"Only these of a batch's payments, by their number in it. A zip holds up to 10,000."`
	ID    string        `arg:"" help:"A payment's id for its PDF, or a batch's for a zip of them."`
	File  string        `arg:"" help:"Where to save it, or - to print it."`
}

func (r *receiptCommand) Run(ctx context.Context, t *terminal) error {
	query := "?" + url.Values{"lang": {string(r.Lang)}, "range": {r.Range}}.Encode()
	path := batchPath(r.ID) + "/receipts" + query
	// A batch's id may look like a payment's too.
	if _, err := splitter.ParsePaymentID(r.ID); err == nil {
		if _, err := get[struct{}](ctx, t.api, batchPath(r.ID)); err != nil {
			path = paymentPath(r.ID) + "/receipt" + query
		}
	}
	if r.File == "-" {
		return t.api.stream(ctx, http.MethodGet, path, nil, t.out)
	}
	return t.api.save(ctx, path, r.File)
}

// save gives a download its name only once it is whole.
func (c *client) save(ctx context.Context, path, name string) error {
	if existing, err := os.Lstat(name); err == nil && !existing.Mode().IsRegular() {
		return errors.New(name + " is not a regular file: give a file's name, or - to print it")
	}
	file, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // After the rename there is nothing to remove.
	if err := errors.Join(c.stream(ctx, http.MethodGet, path, nil, file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
