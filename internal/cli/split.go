package cli

import (
	"bufio"
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/payment/calendar"
)

type splitCommand struct {
	fileFlags
}

func (splitCommand) Help() string {
	return "Prints one JSON object a line. A rejected file prints none, and exits 1."
}

func (s splitCommand) Run(ctx context.Context, t *terminal) error {
	batch, err := openBatch(ctx, t, s.fileFlags, (*daemon.Config).Policy)
	if err != nil {
		return err
	}
	defer batch.file.Close()
	out := bufio.NewWriter(t.out)
	lines := jsontext.NewEncoder(out)
	for item, err := range batch.items(ctx, batch.config.Rules(), calendar.DateOf(time.Now())) {
		if err != nil {
			return err
		}
		item.Payroll = false // Only a batch that an account pays keeps the mark.
		if err := json.MarshalEncode(lines, item); err != nil {
			return err
		}
	}
	return out.Flush()
}
