package cli

import (
	"context"
	"errors"
	"net/http"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment/calendar"
)

type clockCommand struct {
	remoteFlags
	outputFlags
	Time string `arg:"" optional:"" help:"The time in São Paulo to move to, or a date for ten in the morning. There is no way back."`
}

func (c *clockCommand) Run(ctx context.Context, t *terminal) error {
	const path = "/sandbox/clock"
	to, ok := calendar.ParseTime(c.Time)
	if c.Time != "" && !ok {
		return errors.New(`the time must be written as 2027-03-05, "2027-03-05 10:00" or 2027-03-05T10:00:00-03:00`)
	}
	clock, err := get[operator.Clock](ctx, t.api, path)
	if statusOf(err) == http.StatusNotFound {
		return errors.New("this daemon is not a sandbox, so it keeps real time")
	}
	if err == nil && ok {
		clock, err = send[operator.Clock](ctx, t.api, http.MethodPost, path, operator.Clock{Now: to})
	}
	if err != nil {
		return t.actionFailed(err)
	}
	return show(t, c.outputFlags, clock, func() {
		t.printf("It is %s in the sandbox.\n", clock.Now.In(calendar.SaoPaulo).Format("Monday 2006-01-02 15:04"))
	})
}
