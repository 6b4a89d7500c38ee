package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

type accountsCommand struct {
	List   listAccountsCommand `cmd:"" default:"withargs" help:"List the bank accounts."`
	Save   saveAccountCommand  `cmd:"" aliases:"set" help:"Add an account, or change the settings that you give."`
	Pause  accountAction       `cmd:"" help:"Stop making and handing over an account's files. Its retornos are still read."`
	Resume accountAction       `cmd:"" help:"Let a paused account's files go again."`
}

func (accountsCommand) Help() string {
	return `Examples:

	remessa accounts save itau --payer 11.222.333/0001-81 --payer-name "ACME LTDA" \
		--bank 341 --branch 1234 --account 12345-6 --next-nsa 1
	remessa accounts save santander --from conta.json
	remessa accounts save santander --next-nsa 14`
}

func accountPath(name string) string { return "/accounts/" + url.PathEscape(name) }

type listAccountsCommand struct {
	remoteFlags
	outputFlags
}

func (l *listAccountsCommand) Run(ctx context.Context, t *terminal) error {
	return getAndShow(ctx, t, l.outputFlags, "/accounts", func(list *api.AccountList) { t.printAccounts(list.Accounts...) })
}

func (t *terminal) printAccounts(accounts ...view.BankAccount) {
	if len(accounts) == 0 {
		t.printf("None. `remessa accounts --help` shows how to add one.\n")
		return
	}
	tab := t.table("NAME", "CUSTOMER", "PAYER", "BANK", "BRANCH", "ACCOUNT", "CHANNEL", "NEXT NSA", "STATE")
	defer tab.end()
	for _, a := range accounts {
		state := "open"
		if a.Paused {
			state = fmt.Sprintf("paused by %s: %s", who(a.PausedBy, a.PausedByName), a.PauseReason)
		}
		if !a.Restored.IsZero() {
			state = a.Restored.String()
		}
		tab.row(string(a.Name), string(a.Customer), a.Payer, a.Bank, a.Branch, a.Account, string(a.Channel), strconv.Itoa(a.NextNSA), state)
	}
}

// saveAccountCommand takes its payer from --payer, which every command that calls the daemon has.
type saveAccountCommand struct {
	remoteFlags
	outputFlags
	Name             string           `arg:"" help:"Its name, which is also its folder's."`
	From             string           `placeholder:"FILE" help:"Start from the settings in a JSON file, which may also give the hours."`
	PayerName        *string          `placeholder:"NAME" help:"The company's name, as the bank has it."`
	Bank             *string          `placeholder:"CODE" help:"001, 033, 237, 341 or 756."`
	Branch           *string          `placeholder:"1234" help:"The agência, with its digit if it has one."`
	Account          *string          `placeholder:"12345-6" help:"The account, with its digit."`
	Agreement        *string          `placeholder:"CONVÊNIO" help:"The convênio, as the bank tells it. Itaú has none."`
	NextNSA          *int             `name:"next-nsa" placeholder:"N" help:"The number of the agreement's next file."`
	PayrollAgreement *string          `placeholder:"CONVÊNIO" help:"The convênio for salaries, if they have their own."`
	NextPayrollNSA   *int             `name:"next-payroll-nsa" placeholder:"N" help:"The number of that agreement's next file."`
	Channel          *account.Channel `placeholder:"CHANNEL" help:"download, or folder."`
	DaysAhead        *int             `placeholder:"DAYS" help:"How many business days before its date a payment goes to the bank."`
	FileName         *string          `placeholder:"PATTERN" help:"Such as PAG{nsa}.REM."`
}

func (s *saveAccountCommand) Run(ctx context.Context, t *terminal) error {
	settings, err := s.startingPoint(ctx, t)
	if err != nil {
		return err
	}
	s.applyTo(&settings)
	saved, err := send[view.BankAccount](ctx, t.api, http.MethodPut, accountPath(s.Name), settings)
	if err != nil {
		return err
	}
	return show(t, s.outputFlags, saved, func() { t.printAccounts(saved) })
}

// startingPoint returns the file's settings, or else the account's own, which are empty if it is new.
func (s *saveAccountCommand) startingPoint(ctx context.Context, t *terminal) (settings account.BankAccount, err error) {
	if s.From == "" {
		current, err := get[view.BankAccount](ctx, t.api, accountPath(s.Name))
		if statusOf(err) == http.StatusNotFound {
			return settings, nil
		}
		return current.BankAccount, err
	}
	content, err := os.ReadFile(s.From)
	if err != nil {
		return settings, err
	}
	if err := json.Unmarshal(content, &settings, json.RejectUnknownMembers(true)); err != nil {
		return settings, fmt.Errorf("%s: %w", s.From, err)
	}
	return settings, nil
}

func (s *saveAccountCommand) applyTo(a *account.BankAccount) {
	if s.Payer != "" {
		a.Payer = s.Payer
	}
	setIfGiven(&a.PayerName, s.PayerName)
	setIfGiven(&a.Bank, s.Bank)
	setIfGiven(&a.Branch, s.Branch)
	setIfGiven(&a.Account, s.Account)
	setIfGiven(&a.Agreement, s.Agreement)
	setIfGiven(&a.NextNSA, s.NextNSA)
	if s.PayrollAgreement != nil && *s.PayrollAgreement != a.PayrollAgreement {
		a.PayrollAgreement, a.NextPayrollNSA = *s.PayrollAgreement, 0 // Each agreement counts its own files.
	}
	setIfGiven(&a.NextPayrollNSA, s.NextPayrollNSA)
	setIfGiven(&a.Channel, s.Channel)
	setIfGiven(&a.FileName, s.FileName)
	if s.DaysAhead != nil {
		a.DaysAhead = s.DaysAhead
	}
}

// An accountAction is pause or resume.
type accountAction struct {
	actionFlags
	Name string `arg:"" help:"The account."`
}

func (a *accountAction) Run(ctx context.Context, t *terminal, action payment.Action) error {
	return postAndShow(ctx, t, a.outputFlags, accountPath(a.Name)+"/"+string(action), operator.ActionInput{Reason: a.Reason},
		func(a *view.BankAccount) { t.printAccounts(*a) })
}
