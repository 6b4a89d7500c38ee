package cli

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

type customersCommand struct {
	List          listCustomersCommand `cmd:"" default:"withargs" help:"List the customers."`
	Set           setCustomerCommand   `cmd:"" help:"Make a customer, or change the settings that you give."`
	Pause         customerAction       `cmd:"" help:"Stop sending a customer's payments. Its batches are still accepted."`
	Resume        customerAction       `cmd:"" help:"Send a paused customer's payments again."`
	AddToken      addTokenCommand      `cmd:"" help:"Make a token for a customer, and print it."`
	DeleteToken   deleteTokenCommand   `cmd:"" help:"Revoke a customer's token, and end its sessions."`
	WebhookSecret webhookSecretCommand `cmd:"" help:"Replace a customer's webhook secret, and print the new one. Both sign for a day."`
}

func (customersCommand) Help() string {
	return `Examples:

	remessa customers set acme --payers 11.444.777/0001-61
	remessa customers add-token acme erp --role submit
	remessa customers set acme --disabled
	remessa status --customer acme`
}

func customerPath(name string) string { return "/customers/" + url.PathEscape(name) }

type listCustomersCommand struct {
	remoteFlags
	outputFlags
}

func (l *listCustomersCommand) Run(ctx context.Context, t *terminal) error {
	return getAndShow(ctx, t, l.outputFlags, "/customers", func(list *api.CustomerList) { t.printCustomers(list.Customers...) })
}

func (t *terminal) printCustomers(customers ...view.Customer) {
	if len(customers) == 0 {
		t.printf("None. Make one with %s.\n", t.suggest("customers set NAME --payers CNPJ"))
		return
	}
	tab := t.table("CUSTOMER", "STATE", "PAYERS", "APPROVAL ABOVE", "TOKENS")
	defer tab.end()
	for _, c := range customers {
		var tokens []string
		for _, token := range c.Tokens {
			tokens = append(tokens, token.Name+" ("+token.Role+")")
		}
		tab.row(string(c.Name), c.State(), strings.Join(c.Payers, ", "), limitText(c.AboveCents), strings.Join(tokens, ", "))
	}
}

type setCustomerCommand struct {
	remoteFlags
	outputFlags
	policyFlags
	Name        string               `arg:"" help:"Its name, which is also its folder's."`
	Payers      []string             `placeholder:"CNPJ" help:"All the CNPJs or CPFs that it pays as, separated by commas."`
	HoldRepeats []account.RepeatRule `placeholder:"RULE" help:"As REMESSA_HOLD_REPEATS, or none, or default."`
	RepeatDays  *int                 `placeholder:"DAYS" help:"As REMESSA_REPEAT_DAYS. 0 follows that setting."`
	WebhookURL  *string              `placeholder:"URL" help:"Where its webhooks go. Empty sends none."`
	Disabled    *bool                `negatable:"enabled" help:"Stop its tokens, its inbox and its payments."`
}

func (s *setCustomerCommand) Run(ctx context.Context, t *terminal) error {
	customer, err := get[view.Customer](ctx, t.api, customerPath(s.Name))
	if err != nil && statusOf(err) != http.StatusNotFound {
		return err
	}
	s.applyTo(&customer.CustomerSettings)
	saved, err := send[view.Customer](ctx, t.api, http.MethodPut, customerPath(s.Name), customer.CustomerSettings)
	if err != nil {
		return err
	}
	err = show(t, s.outputFlags, saved, func() {
		t.printCustomers(saved)
		if saved.WebhookSecret != "" {
			t.printf("\nIts webhook secret, which is shown only now: %s\n", saved.WebhookSecret)
		}
	})
	return cmp.Or(err, t.unfinishedIfWaiting(saved.PendingChange))
}

func (s *setCustomerCommand) applyTo(settings *view.CustomerSettings) {
	if s.Payers != nil {
		settings.Payers = s.Payers
	}
	switch {
	case slices.Equal(s.HoldRepeats, []account.RepeatRule{"default"}):
		settings.HoldRepeats = nil
	case slices.Equal(s.HoldRepeats, []account.RepeatRule{"none"}):
		settings.HoldRepeats = []account.RepeatRule{}
	case len(s.HoldRepeats) > 0:
		settings.HoldRepeats = s.HoldRepeats
	}
	s.change(&settings.ApprovalPolicy)
	setIfGiven(&settings.RepeatDays, s.RepeatDays)
	setIfGiven(&settings.WebhookURL, s.WebhookURL)
	setIfGiven(&settings.Disabled, s.Disabled)
}

func setIfGiven[T any](setting, given *T) {
	if given != nil {
		*setting = *given
	}
}

// A customerAction is pause or resume.
type customerAction struct {
	actionFlags
	Name string `arg:"" help:"The customer."`
}

func (a *customerAction) Run(ctx context.Context, t *terminal, action payment.Action) error {
	return postAndShow(ctx, t, a.outputFlags, customerPath(a.Name)+"/"+string(action), operator.ActionInput{Reason: a.Reason},
		func(c *view.Customer) { t.printCustomers(*c) })
}
