package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/internal/payment/calendar"
)

type splitCommand struct {
	fileFlags
}

func (splitCommand) Help() string {
	return `Prints one JSON object a line. A rejected file prints none, and exits 1.

Example:

	remessa split folha.rem | jq .payment.amountCents`
}

func (s splitCommand) Run(ctx context.Context, t *terminal) error {
	report, c, err := inspectFile(ctx, t, s.fileFlags, false)
	if err != nil {
		return err
	}
	if !report.Accepted {
		_, err := fmt.Fprint(t.err, report.Lines(s.File).In(c.Language))
		return errors.Join(err, exitStatus(exitProblems))
	}
	file, size, err := openInput(s.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if size < 0 {
		return errors.New("the file is read twice, so it cannot be a pipe")
	}

	out := bufio.NewWriter(t.out)
	lines, rules, today := jsontext.NewEncoder(out), c.Rules(), calendar.DateOf(time.Now())
	for item, err := range report.Items(file, today) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		item.Refusal = rules.RefusalFor(&item, today)
		if err := json.MarshalEncode(lines, &item); err != nil {
			return err
		}
	}
	return out.Flush()
}
