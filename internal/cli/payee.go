package cli

import (
	"bytes"
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/operator/payees"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/api"
)

type payeeCommand struct {
	remoteFlags
	outputFlags
	What  string `arg:"" enum:"export,erase" help:"export prints their payments as CSV. erase removes those that are past the retention period."`
	Payee string `arg:"" help:"A CPF, a CNPJ or a PIX key."`
}

func (payeeCommand) Help() string {
	return "An erasure cannot be undone, and removes the files of each batch that has an erased payment. It exits 3 if any payment must be kept."
}

func (p *payeeCommand) Run(ctx context.Context, t *terminal) error {
	body, err := json.Marshal(api.PayeeRequest{Payee: p.Payee})
	if err != nil {
		return err
	}
	if p.What == "export" {
		return t.api.stream(ctx, http.MethodPost, "/payees/export", bytes.NewReader(body), t.out)
	}
	erasure, err := fetch[payees.Erasure](ctx, t.api, http.MethodPost, "/payees/erase", bytes.NewReader(body))
	if err != nil {
		return err
	}
	err = show(t, p.outputFlags, erasure, func() {
		t.printf("Erased: %s.\n", money.Payments(erasure.Expired))
		if erasure.Retained > 0 {
			t.printf("Within the retention period, which ends by %s: %s.\n", calendar.DateOf(erasure.RetainedUntil), money.Payments(erasure.Retained))
		}
		if erasure.Unfinished > 0 {
			t.printf("Kept until batch %s is finished and past the retention period: %s.\n", safe.Line(erasure.WaitsFor), money.Payments(erasure.Unfinished))
		}
		t.printf("Rejected files and dead letters are not searched. They expire with the retention period, if one is set.\n")
	})
	if err == nil && erasure.Retained+erasure.Unfinished > 0 {
		return exitStatus(exitUnfinished)
	}
	return err
}
