package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// listFlags is what the commands that list payments share.
type listFlags struct {
	remoteFlags
	outputFlags
	Limit int `default:"1000" help:"The most to list."`
}

type paymentsCommand struct {
	listFlags
	State     string `help:"Only those in this state."`
	Unpaid    bool   `help:"Only those whose payee was not paid: no copies, replaced payments or instructions."`
	Code      string `help:"Only those with this occurrence code."`
	Hold      string `help:"Only those held for this reason."`
	Attention string `placeholder:"REASON" help:"Those of any batch that need a person although they have an outcome: unpaid-copy, paid-twice, paid-after-all, copy-at-bank or partly-refunded."`
	Search    string `placeholder:"TEXT" help:"Part of a name, an amount, a CPF or CNPJ, a PIX key, a reference, a nosso número or a provider's id."`
	Target    string `arg:"" optional:"" name:"batch-or-payment" help:"A batch's id, or a payment's."`
}

func (paymentsCommand) Help() string {
	return `Examples:

	remessa payments folha-2026-12 --unpaid
	remessa payments --state held
	remessa payments --search 529.982.247-25
	remessa payments folha-2026-12 --search "maria silva"
	remessa payments 73244b5c-215b-8370-9ba8-c457504f2473`
}

func (p *paymentsCommand) Run(ctx context.Context, t *terminal) error {
	filtered := p.State+p.Code+p.Hold != "" || p.Unpaid
	switch {
	case p.Search != "" && filtered:
		return errors.New("--search looks through every state: give it alone, or with a batch")
	case p.Attention != "" && (p.Target+p.Search != "" || filtered):
		return errors.New("--attention looks through every batch and state: give it alone")
	case p.Target+p.Search+p.Attention == "" && !filtered:
		return errors.New("name a batch or a payment, or give --state, --unpaid, --attention or --search")
	}
	if _, err := splitter.ParsePaymentID(p.Target); err == nil {
		// A batch's id may look like a payment's too.
		if found, err := get[view.Payment](ctx, t.api, paymentPath(p.Target)); statusOf(err) != http.StatusNotFound {
			if err != nil {
				return err
			}
			return show(t, p.outputFlags, found, func() { t.printPayment(&found) })
		}
	}
	query := url.Values{"state": {p.State}, "code": {p.Code}, "hold": {p.Hold}, "q": {p.Search}, "attention": {p.Attention}}
	if p.Unpaid {
		query.Set("unpaid", "true")
	}
	return p.list(ctx, t, p.Target, query)
}

type dlqCommand struct {
	listFlags
	Batch string `arg:"" optional:"" help:"Only this batch's."`
}

func (dlqCommand) Help() string {
	return "It reads the journal, so looking never disturbs the queue."
}

func (d *dlqCommand) Run(ctx context.Context, t *terminal) error {
	return d.list(ctx, t, d.Batch, url.Values{"state": {string(payment.Refused)}})
}

func (l *listFlags) list(ctx context.Context, t *terminal, batch string, query url.Values) error {
	path := "/payments"
	if batch != "" {
		path = batchPath(batch) + path
	}
	var all api.PaymentList
	for more := true; more; more = all.Next != nil && len(all.Payments) < l.Limit {
		query.Set("limit", strconv.Itoa(l.Limit-len(all.Payments)))
		if all.Next != nil {
			query.Set("after", *all.Next)
		}
		page, err := get[api.PaymentList](ctx, t.api, path+"?"+query.Encode())
		if err != nil {
			return err
		}
		all = api.PaymentList{Payments: append(all.Payments, page.Payments...), Next: page.Next}
	}
	return show(t, l.outputFlags, all, func() {
		if len(all.Payments) == 0 {
			t.printf("None.\n")
			if query.Get("q") != "" {
				t.printf("A search takes part of a name, or a whole amount, CPF, CNPJ, PIX key, reference or id.\n")
			}
			return
		}
		switch {
		case query.Get("q") != "":
			t.printFound(all.Payments)
		case batch == "":
			t.printAcrossBatches(all.Payments)
		default:
			t.printPayments(all.Payments, true)
		}
		if all.Next != nil {
			t.printf("These are the first %s: raise --limit for more.\n", money.Count(l.Limit))
		}
	})
}

// printAcrossBatches names each payment's batch, and its customer if any has one, as a command on the batch needs them.
func (t *terminal) printAcrossBatches(payments []view.Payment) {
	firstColumn := 1
	if slices.ContainsFunc(payments, func(p view.Payment) bool { return p.Customer != account.Institution }) {
		firstColumn = 0
	}
	tab := t.table(append([]string{"CUSTOMER", "BATCH"}, paymentHeadings...)[firstColumn:]...)
	defer tab.end()
	for _, p := range payments {
		tab.row(append([]string{string(p.Customer), p.BatchID}, paymentCells(&p)...)[firstColumn:]...)
	}
}

// printFound shows the date and the file, which tell apart the monthly payments to one person.
func (t *terminal) printFound(payments []view.Payment) {
	tab := t.table("PAYMENT", "DATE", "FILE", "PAYEE", amountHeading, "STATE", "WHY")
	defer tab.end()
	for _, p := range payments {
		tab.row(p.PaymentID.String(), string(p.Date), cmp.Or(p.FileName, p.BatchID), p.Payee(),
			amountCell(p.AmountCents), string(p.State), whyCellOf(&p))
	}
}

func (t *terminal) printPayment(p *view.Payment) {
	t.printPayments([]view.Payment{*p}, true)
	t.printOtherVersions(p.OtherVersions)
	t.printf("\n")
	tab := t.table("WHEN", "WHO", "WHAT", "CODE", "DETAIL")
	defer tab.end()
	for _, e := range p.History {
		tab.row(e.At.Format(time.DateTime), who(e.Actor, e.ActorName), string(e.Event), string(e.Code), e.Reason.String())
	}
}
