package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/web/api"
)

type retornosCommand struct {
	remoteFlags
	outputFlags
	Account string   `arg:"" help:"The bank account's name."`
	Files   []string `arg:"" optional:"" help:"The bank's retornos, in any order. With none, list those that have come."`
}

func (retornosCommand) Help() string {
	return "A file that is not a retorno of this account changes nothing, and does not stop the others.\nGiving a retorno twice is harmless."
}

func (c *retornosCommand) Run(ctx context.Context, t *terminal) error {
	path := accountPath(c.Account) + "/retornos"
	if len(c.Files) == 0 {
		return getAndShow(ctx, t, c.outputFlags, path, t.printRetornos)
	}
	var status error
	for _, name := range c.Files {
		result, err := uploadRetorno(ctx, t, path, name)
		if statusOf(err) == http.StatusUnprocessableEntity {
			t.printError(fmt.Errorf("%s: %w", safe.Line(name), err))
			status = exitStatus(exitProblems)
			continue
		}
		if err == nil {
			err = show(t, c.outputFlags, result, func() { t.printf("%s: %s\n", safe.Line(name), describeRetorno(result)) })
		}
		if err != nil {
			return err
		}
	}
	return status
}

func uploadRetorno(ctx context.Context, t *terminal, path, name string) (*receive.Result, error) {
	file, _, err := openInput(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return fetch[*receive.Result](ctx, t.api, http.MethodPost, path+"?name="+url.QueryEscape(filepath.Base(name)), file)
}

func describeRetorno(r *receive.Result) string {
	parts := []string{fmt.Sprintf("%d of %d records matched", r.Matched, r.Records)}
	for _, state := range payment.States {
		if count := r.Changed[state]; count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, state))
		}
	}
	if r.Replayed {
		parts = append(parts, "it had come before")
	}
	if r.PausedAccount {
		parts = append(parts, "the bank refused a file, so the account is paused")
	}
	return strings.Join(parts, "; ")
}

func (t *terminal) printRetornos(list *api.RetornoList) {
	retornos := t.table("RECEIVED", "BY", "RECORDS", "MATCHED", "FILE")
	for _, r := range list.Retornos {
		retornos.row(r.ReceivedAt.Format(time.RFC3339), who(r.ReceivedBy, r.ReceivedByName), strconv.Itoa(r.Records), strconv.Itoa(r.Matched), r.Name)
	}
	retornos.end()
	if len(list.Unmatched) == 0 {
		return
	}
	t.printf("\nThese records match no payment:\n")
	records := t.table("RETORNO", "LINE", "SEU NÚMERO", "CODES", "AMOUNT")
	for _, r := range list.Unmatched {
		records.row(string(r.Retorno), strconv.Itoa(r.Line), r.SeuNumero, strings.Join(r.Codes, " "), amountCell(r.AmountCents))
	}
	records.end()
}
