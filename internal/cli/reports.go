package cli

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/remessa/remessa/internal/daemon"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/operator"
)

// days is the flags of the commands that cover a range of days.
type days struct {
	From string `placeholder:"YYYY-MM-DD" help:"The first day. The default is the last."`
	To   string `placeholder:"YYYY-MM-DD" help:"The last day. The default is today."`
}

func (d days) query() string { return "?" + url.Values{"from": {d.From}, "to": {d.To}}.Encode() }

type reconcileCommand struct {
	remoteFlags
	outputFlags
	days
}

func (reconcileCommand) Help() string {
	return "It changes nothing, and exits 1 if there is a difference, or else 3 if no payment was compared."
}

func (r *reconcileCommand) Run(ctx context.Context, t *terminal) error {
	result, err := get[operator.Reconciliation](ctx, t.api, "/reconciliation"+r.query())
	if err != nil {
		return err
	}
	err = show(t, r.outputFlags, result, func() {
		listed := money.Count(len(result.Differences) + result.MoreDifferences)
		if result.Compared {
			t.printf("Compared %s with the rail, for %s to %s.\nDifferences: %s.\n", money.Payments(result.Checked), result.From, result.To, listed)
		} else {
			t.printf("Nothing was compared: this rail cannot be asked. On the http rail, set %sRAIL_LOOKUP_URL.\nSent, with no outcome: %s.\n", daemon.EnvPrefix, listed)
		}
		if len(result.Differences) == 0 {
			return
		}
		tab := t.table("PAYMENT", "PROVIDER'S ID", amountHeading, "DIFFERENCE")
		defer tab.end()
		for _, d := range result.Differences {
			tab.row(d.PaymentID.String(), d.RailID, amountCell(d.AmountCents), d.Detail.String())
		}
	})
	switch {
	case err != nil:
		return err
	case len(result.Differences) > 0:
		return exitStatus(exitProblems)
	case result.Checked == 0:
		return exitStatus(exitUnfinished)
	}
	return nil
}

type exportCommand struct {
	remoteFlags
	days
	What string `arg:"" optional:"" enum:"payments,actions" default:"payments" help:"payments, or actions for who did what."`
}

func (e *exportCommand) Run(ctx context.Context, t *terminal) error {
	return t.api.stream(ctx, http.MethodGet, "/export/"+e.What+".csv"+e.query(), nil, t.out)
}

type retornoCommand struct {
	remoteFlags
	Number  int    `xor:"which" help:"This one, and not the latest."`
	Interim bool   `xor:"which" help:"Every payment as it stands now."`
	Batch   string `arg:"" help:"The batch's id."`
}

func (r *retornoCommand) Run(ctx context.Context, t *terminal) error {
	query := url.Values{"interim": {strconv.FormatBool(r.Interim)}}
	if r.Number != 0 {
		query.Set("number", strconv.Itoa(r.Number))
	}
	return t.api.stream(ctx, http.MethodGet, batchPath(r.Batch)+"/retorno?"+query.Encode(), nil, t.out)
}
