package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/samples"
	"github.com/remessa/remessa/settlement/bankfile"
)

const demoAccount account.Name = "demo"

// clock runs from ten o'clock on a business day if a bank is to pay, so that the demo never waits for it to open.
func (c demoCommand) clock() func() time.Time {
	if !c.paysByFile() {
		return time.Now
	}
	day := calendar.Banking{}.BusinessDayFrom(calendar.DateOf(time.Now()))
	if len(c.Files) == 0 {
		day = samples.PayrollDate // Later, its boleto would be overdue.
	}
	ahead := time.Until(calendar.TimeOfDay{Hour: 10}.On(day))
	return func() time.Time { return time.Now().Add(ahead) }
}

func (c demoCommand) paysByFile() bool { return c.Bank || c.Account != "" }

// addAccount saves the account in a JSON file, or else the one that the sample payroll names.
func (d *demo) addAccount(ctx context.Context, path string) (err error) {
	text := []byte(samples.PayrollAccount)
	if path != "" {
		if text, err = os.ReadFile(path); err != nil {
			return err
		}
	}
	var a account.BankAccount
	if err = decodeAccount(text, &a); err == nil {
		a.Customer, a.Channel, a.DaysAhead, a.Hours = account.Institution, account.Folder, new(0), nil
		err = a.Normalize()
	}
	if err == nil {
		err = bankfile.Account(&a).Validate()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	d.printf("\n%s pays from its account %s at bank %s. A pretend bank answers.\n", a.PayerName, a.Account, a.Bank)
	_, err = d.Journal.SaveBankAccount(ctx, demoAccount, a, payment.Cause{At: d.Journal.Now(), Actor: payment.ActorSystem})
	return err
}

// showRoundTrip lists the files that went to the bank, and those that came back, since it was last called.
func (d *demo) showRoundTrip(ctx context.Context) error {
	const shown = 1_000
	files, err := d.Journal.BankFiles(ctx, bankfiles.Filter{Limit: shown})
	if err != nil {
		return err
	}
	retornos, err := d.Journal.Retornos(ctx, demoAccount, shown)
	var lines []string
	for _, f := range slices.Backward(files) {
		lines = append(lines, fmt.Sprintf("→ bank: %s, NSA %d, %s, %s\n", f.Name, f.NSA, money.Payments(f.Total), money.Reais(f.AmountCents)))
	}
	for _, r := range slices.Backward(retornos) {
		lines = append(lines, fmt.Sprintf("← bank: %s, %s\n", r.Name, money.Payments(r.Records)))
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return d.answers[line] })
	for _, line := range lines {
		d.answers[line] = true
		d.printf("%s", line)
	}
	if len(lines) > 0 {
		d.printf("\n")
	}
	return err
}
