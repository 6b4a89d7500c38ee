package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

type tokensCommand struct {
	List   listTokensCommand     `cmd:"" default:"withargs" help:"List the tokens, with their last use."`
	Add    addOwnTokenCommand    `cmd:"" help:"Make a token for the institution, and print it."`
	Delete deleteOwnTokenCommand `cmd:"" help:"Revoke one of the institution's tokens, and end its sessions."`
}

func (tokensCommand) Help() string {
	return `Examples:

	remessa tokens add prometheus --role metrics
	remessa tokens add erp --role submit --days 90
	remessa tokens --of acme`
}

func tokensPath(customer string) string {
	if customer == "" {
		return "/tokens"
	}
	return customerPath(customer) + "/tokens"
}

type listTokensCommand struct {
	remoteFlags
	outputFlags
	Of string `placeholder:"CUSTOMER" help:"List a customer's, and not the institution's."`
}

func (l *listTokensCommand) Run(ctx context.Context, t *terminal) error {
	when := func(at time.Time) string {
		if at.IsZero() {
			return "never"
		}
		return at.Format(time.RFC3339)
	}
	return getAndShow(ctx, t, l.outputFlags, tokensPath(l.Of), func(list *api.TokenList) {
		tab := t.table("TOKEN", "ROLE", "PERSON", "PAYERS", "EXPIRES", "LAST USED")
		defer tab.end()
		for _, token := range list.Tokens {
			tab.row(token.Name, token.Role, who(string(token.Person), token.PersonName), cmp.Or(strings.Join(token.Payers, ", "), "all"), when(token.ExpiresAt), when(token.LastUsedAt))
		}
	})
}

// newToken is what both commands that make a token take.
type newToken struct {
	Name        string           `arg:"" name:"token-name" help:"Who or what has the token, for the history."`
	Role        string           `required:"" help:"submit, read, operate or approve; for the institution also metrics or returns."`
	Days        *uint16          `help:"Make it expire after so many days."`
	Person      account.PersonID `placeholder:"ID" help:"The person who acts through it."`
	OnlyPayers  []string         `placeholder:"CNPJ" help:"Limit it to these payers, separated by commas."`
	HidePayroll bool             `help:"Hide the names and amounts of payrolls from it."`
}

// add prints the token alone, so that a script can capture it.
func (n *newToken) add(ctx context.Context, t *terminal, customer string) error {
	grant := account.Grant{Role: n.Role, Person: n.Person, Limits: account.Limits{Payers: n.OnlyPayers, HidePayroll: n.HidePayroll}}
	if n.Days != nil {
		grant.ExpiresAt = time.Now().AddDate(0, 0, int(*n.Days))
	}
	token, err := send[view.Token](ctx, t.api, http.MethodPost, tokensPath(customer), view.TokenRequest{Name: n.Name, Grant: grant})
	if err != nil {
		return err
	}
	if token.Secret != "" {
		t.printf("%s\n", token.Secret)
	}
	return t.unfinishedIfWaiting(token.PendingChange)
}

func deleteToken(ctx context.Context, t *terminal, customer, name string) error {
	err := t.api.stream(ctx, http.MethodDelete, tokensPath(customer)+"/"+url.PathEscape(name), nil, io.Discard)
	if err == nil {
		t.printf("The token is revoked, and its sessions have ended.\n")
	}
	return err
}

type addOwnTokenCommand struct {
	remoteFlags
	newToken
}

func (a *addOwnTokenCommand) Run(ctx context.Context, t *terminal) error { return a.add(ctx, t, "") }

type deleteOwnTokenCommand struct {
	remoteFlags
	Name string `arg:"" name:"token-name" help:"The token."`
}

func (d *deleteOwnTokenCommand) Run(ctx context.Context, t *terminal) error {
	return deleteToken(ctx, t, "", d.Name)
}

type customerArgument struct {
	remoteFlags
	Owner string `arg:"" name:"customer-name" help:"The customer."`
}

// Validate keeps a script's empty variable from reaching the institution's own tokens.
func (a customerArgument) Validate() error {
	if a.Owner == "" {
		return errors.New("the customer's name is empty")
	}
	return nil
}

type addTokenCommand struct {
	customerArgument
	newToken
}

func (a *addTokenCommand) Run(ctx context.Context, t *terminal) error { return a.add(ctx, t, a.Owner) }

type deleteTokenCommand struct {
	customerArgument
	Name string `arg:"" name:"token-name" help:"The token."`
}

func (d *deleteTokenCommand) Run(ctx context.Context, t *terminal) error {
	return deleteToken(ctx, t, d.Owner, d.Name)
}

type webhookSecretCommand struct{ customerArgument }

// Run prints the secret alone, so that a script can capture it.
func (w *webhookSecretCommand) Run(ctx context.Context, t *terminal) error {
	replaced, err := send[view.WebhookSecret](ctx, t.api, http.MethodPost, customerPath(w.Owner)+"/webhook-secret", struct{}{})
	if err == nil {
		t.printf("%s\n", replaced.Secret)
	}
	return err
}
