package cli

import (
	"context"
	"log/slog"

	"github.com/remessa/remessa/internal/daemon"
)

type afreshCommand struct{}

func (afreshCommand) Help() string {
	return `A new journal knows nothing of what the last one paid, and pays any old file that
is sent again. Empty the inbox first. It takes the same settings as "remessa serve",
and changes nothing in a journal that exists.`
}

func (afreshCommand) Run(ctx context.Context, t *terminal) error {
	if err := daemon.ReadConfig(t.environ).StartAfresh(ctx, slog.New(slog.NewTextHandler(t.err, nil))); err != nil {
		return err
	}
	t.printf("The daemon may now start. It knows nothing of what another journal paid: do not send old files again.\n")
	return nil
}
