package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format/cnabfile"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
)

type readCommand struct {
	JSON bool `xor:"form" help:"Print one JSON object a line."`
	CSV  bool `xor:"form" help:"Print CSV."`
	fileFlags
}

func (readCommand) Help() string {
	return `Takes a retorno too, and then gives each payment's outcome and the bank's codes.
Exits 0 if the whole file was listed, 1 if it is rejected or damaged, and 2 if it could not be read.
With REMESSA_LANG=pt-BR, the codes' meanings are in Portuguese.

Examples:

	remessa read folha.xlsx
	remessa read --json folha.ret | jq 'select(.outcome != "paid")'`
}

func (r readCommand) Run(ctx context.Context, t *terminal) error {
	c := daemon.ReadConfig(t.environ)
	file, _, err := openNamed(r.File, c.Language)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	buffered := bufio.NewReaderSize(file, 32<<10)
	start, _ := buffered.Peek(buffered.Size()) // A read error is returned again by the next read.
	if cnab.KindOf(start) == cnab.PaymentRetorno {
		return r.listRetorno(t, buffered, c.Language)
	}
	// A spreadsheet with no dates cannot be paid, but it can be listed.
	if r.Date == "" && ingest.FormatOf(buffered).IsSheet() {
		r.Date = string(calendar.DateOf(time.Now()))
	}
	return r.listBatch(ctx, t)
}

func (r readCommand) listing(w io.Writer, retorno bool) listing {
	switch {
	case r.JSON:
		return newJSONListing(w)
	case r.CSV:
		return newCSVListing(w, retorno)
	}
	return newTableListing(w, retorno)
}

func (r readCommand) listBatch(ctx context.Context, t *terminal) error {
	// The file is listed as it stands, whatever this machine's daemon would pay.
	batch, err := openBatch(ctx, t, r.fileFlags, func(*daemon.Config) ingest.Policy {
		return ingest.Policy{TakeTests: true, SkipDigest: true}
	})
	if err != nil {
		return err
	}
	defer batch.file.Close()
	list := r.listing(t.out, false)
	for item, err := range batch.items(ctx, &payment.Rules{TakePastDates: true}, calendar.DateOf(time.Now())) {
		if err != nil {
			return err
		}
		row := listed{Sequence: item.Sequence, Line: item.Line, Details: item.Details, Refusal: item.Refusal}
		if row.Refusal != nil {
			row.Refusal.Reason = batch.config.Language.Say(row.Refusal.Message())
		}
		if err := list.add(&row); err != nil {
			return err
		}
	}
	return list.end()
}

// listRetorno reads the file once. The trailers come last, so damage is reported after the payments.
func (r readCommand) listRetorno(t *terminal, file io.Reader, language locale.Locale) error {
	reader, list := cnab.NewRetornoReader(file), r.listing(t.out, true)
	for answer, err := range reader.Answers() {
		if err != nil {
			return err
		}
		row := listed{
			Sequence: answer.Sequence, Line: answer.Line, Details: cnabfile.DetailsOf(answer.Order),
			Reply: replyOf(answer, language),
		}
		if err := list.add(&row); err != nil {
			return err
		}
	}
	if err := list.end(); err != nil {
		return err
	}

	summary := reader.Summary()
	tell := func(format string, args ...any) {
		_, _ = fmt.Fprintln(t.err, safe.Line(r.File+": "+fmt.Sprintf(format, args...)))
	}
	for _, o := range summary.Occurrences {
		tell("file header: %s %s", o.Code, language.Say(message.Term(o.Meaning)))
	}
	for _, lot := range summary.Lots {
		for _, o := range lot.Occurrences {
			tell("lot %d, line %d: %s %s", lot.Lot, lot.Line, o.Code, language.Say(message.Term(o.Meaning)))
		}
	}
	for _, p := range cnabfile.ProblemsOf(summary.Problems.List) {
		tell("%s", language.Say(p.Placed()))
	}
	if !summary.Accepted() {
		t.printError(errors.New("the retorno is damaged, so the list may be incomplete or wrong"))
		return exitStatus(exitProblems)
	}
	return nil
}

func replyOf(a *cnab.Answer, language locale.Locale) *reply {
	r := &reply{
		Outcome: a.Outcome, NossoNumero: a.BankReference, Authentication: a.Authentication,
		ActualDate: a.ActualDate, ActualAmountCents: a.ActualAmountCents,
	}
	for _, o := range a.Occurrences {
		r.Codes = append(r.Codes, string(o.Code))
		r.Meanings = append(r.Meanings, language.Say(message.Term(o.Meaning)))
	}
	for _, o := range a.LotOccurrences {
		r.LotCodes = append(r.LotCodes, string(o.Code))
	}
	return r
}
