package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement/bankfile"
	"github.com/remessa/remessa/splitter"
)

type writeCommand struct {
	Account string `required:"" placeholder:"FILE" help:"The account that pays, as JSON."`
	Out     string `required:"" placeholder:"DIR" help:"The folder for the remessas. No file in it is overwritten."`
	Payroll bool   `help:"Write every payment as a salary."`
	fileFlags
}

func (writeCommand) Help() string {
	return `If any payment cannot be carried, it writes nothing, lists each, and exits 1.
The account's file looks like this:

	{"payer": "11222333000181", "payerName": "ACME LTDA", "bank": "033", "branch": "1234",
	 "account": "13000123-4", "agreement": "004901234567", "nextNsa": 11}`
}

func (w writeCommand) Run(ctx context.Context, t *terminal) error {
	a, err := readAccount(w.Account)
	if err != nil {
		return err
	}
	batch, err := openBatch(ctx, t, w.fileFlags, func(*daemon.Config) ingest.Policy {
		return ingest.Policy{Payers: []string{a.Payer}, SkipDigest: true}
	})
	if err != nil {
		return err
	}
	defer batch.file.Close()
	now := time.Now().In(calendar.SaoPaulo)
	from, items := bankfile.Account(a), batch.items(ctx, &payment.Rules{TakePastDates: true}, calendar.DateOf(now))
	if err := w.check(t, batch, &from, items, calendar.DateOf(now)); err != nil {
		return err
	}

	files, err := folder.NewSet(w.Out)
	if err != nil {
		return err
	}
	defer files.Discard()
	spool, err := spoolOrders(w.Out, w.orders(&from, items))
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	defer spool.close()
	var names []string
	remessas, err := from.WriteAll(spool.orders, now, func(r *cnab.Remessa) (io.Writer, error) {
		name, err := number(a, r)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
		return files.Create(name)
	})
	if err == nil {
		err = files.Commit()
	}
	if errors.Is(err, os.ErrExist) {
		err = fmt.Errorf("%w; if that file went to the bank, raise nextNsa in %s", err, w.Account)
	}
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}

	tab := t.table("FILE", "NSA", "PAYMENTS", amountHeading)
	for i, r := range remessas {
		tab.row(filepath.Join(w.Out, names[i]), strconv.Itoa(r.NSA), strconv.Itoa(r.Orders), amountCell(r.AmountCents))
	}
	tab.end()
	next := fmt.Sprintf("nextNsa to %d", a.NextNSA)
	if a.PayrollAgreement != "" {
		next += fmt.Sprintf(" and nextPayrollNsa to %d", a.NextPayrollNSA)
	}
	t.printf("Before the next run, set %s in %s.\n", next, safe.Line(w.Account))
	return nil
}

func readAccount(path string) (*account.BankAccount, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var a account.BankAccount
	err = decodeAccount(text, &a)
	if err == nil {
		err = a.Normalize()
	}
	if err == nil {
		err = bankfile.Account(&a).Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &a, nil
}

// decodeAccount names a fault by its key or its line, since the decoder's own errors speak of Go's types.
func decodeAccount(text []byte, a *account.BankAccount) error {
	decoded, _ := cnab.DecodeText(string(text)) // Notepad may add a byte order mark, or save in Windows-1252.
	err := json.Unmarshal([]byte(decoded), a, json.RejectUnknownMembers(true))
	const example = "see the example in remessa write --help"
	var syntax *jsontext.SyntacticError
	var semantic *json.SemanticError
	switch {
	case errors.As(err, &syntax):
		line := 1 + strings.Count(decoded[:min(int(syntax.ByteOffset), len(decoded))], "\n")
		return fmt.Errorf("line %d: this is not valid JSON: %w; %s", line, syntax.Err, example)
	case !errors.As(err, &semantic):
		return err
	case semantic.JSONPointer == "":
		return errors.New("expected a JSON object; " + example)
	}
	key := strings.TrimPrefix(string(semantic.JSONPointer), "/")
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s: the key is unknown; %s", key, example)
	case semantic.GoType != nil && semantic.GoType.Kind() == reflect.String && semantic.JSONKind != '"':
		return fmt.Errorf("%s: expected text in double quotes", key)
	}
	return fmt.Errorf("%s: the value has the wrong form; %s", key, example)
}

// number gives a remessa the next NSA of its agreement, and returns its file's name.
func number(a *account.BankAccount, r *cnab.Remessa) (name string, err error) {
	next, payroll := &a.NextNSA, a.PayrollAgreement != "" && r.Agreement == a.PayrollAgreement
	if payroll {
		next = &a.NextPayrollNSA
	}
	if *next > account.MaxNSA {
		return "", errors.New("the agreement has no NSA left for another file")
	}
	r.NSA = *next
	*next++
	return a.NameFile(payroll, r.NSA, r.Created), nil
}

func (w writeCommand) order(from *cnab.Account, item *splitter.Item) (*cnab.Order, error) {
	item.Payroll = item.Payroll || w.Payroll
	return bankfile.Order(from, item)
}

func (w writeCommand) orders(from *cnab.Account, items iter.Seq2[*splitter.Item, error]) iter.Seq2[*cnab.Order, error] {
	return func(yield func(*cnab.Order, error) bool) {
		for item, err := range items {
			var order *cnab.Order
			if err == nil {
				order, err = w.order(from, item)
			}
			if !yield(order, err) || err != nil {
				return
			}
		}
	}
}

// check lists every payment that the bank cannot carry. If there is none, it warns of those that look wrong.
func (w writeCommand) check(t *terminal, batch *batchFile, from *cnab.Account, items iter.Seq2[*splitter.Item, error], today splitter.Date) error {
	tell := func(text string) { _, _ = fmt.Fprintln(t.err, safe.Line(w.File+": "+text)) }
	var refused, past int
	for item, err := range items {
		if err != nil {
			return err
		}
		if _, err := w.order(from, item); err != nil {
			refused++
			tell(placeOf(item, batch.report.Format()) + ": " + batch.config.Language.Say(message.Of(err)))
		} else if item.Payment.Date < today {
			past++
		}
	}
	if refused > 0 {
		tell(fmt.Sprintf("nothing was written: %s of %s cannot be carried", money.Payments(refused), money.Count(batch.report.Total)))
		return exitStatus(exitProblems)
	}
	if past > 0 {
		tell(fmt.Sprintf("warning: %s dated in the past, which the bank may refuse or pay at once", money.Payments(past)))
	}
	for _, doubt := range batch.report.Holds {
		tell("warning: " + batch.config.Language.Say(doubt.Placed()))
	}
	return nil
}

func placeOf(item *splitter.Item, f payment.Format) string {
	switch {
	case f == payment.JSON:
		return fmt.Sprintf("payment %d (/payments/%d)", item.Sequence, item.Sequence-1)
	case f.IsSheet():
		return fmt.Sprintf("row %d", item.Line)
	}
	return fmt.Sprintf("line %d", item.Line)
}
