package daemon

import (
	"cmp"
	"strconv"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
)

var (
	// Stark Bank documents a cut-off only for TEDs. It declines any other payment that comes
	// too late, and that payment then waits, so a late cut-off is safe for the others.
	starkBankOpens, starkBankTED, starkBankOthers = calendar.TimeOfDay{Hour: 6, Minute: 30}, calendar.TimeOfDay{Hour: 16}, calendar.TimeOfDay{Hour: 22}

	startOfDay, endOfDay = calendar.TimeOfDay{}, calendar.TimeOfDay{Hour: 24}
)

// hours returns nil for a rail that has no hours of its own, unless some are set.
func (c *Config) hours() *account.Hours {
	opens, ted, others := &startOfDay, &endOfDay, &endOfDay
	switch {
	case c.Rail == railStarkBank:
		opens, ted, others = &starkBankOpens, &starkBankTED, &starkBankOthers
	case cmp.Or(c.BankOpens, c.BankCutOff, c.BoletoCutOff, c.BillCutOff, c.TaxCutOff) == nil && len(c.ClosedDays) == 0:
		return nil
	}
	return &account.Hours{
		Calendar: calendar.Banking{Closed: c.ClosedDays},
		Opens:    *cmp.Or(c.BankOpens, opens),
		TED:      *cmp.Or(c.BankCutOff, ted),
		Boleto:   *cmp.Or(c.BoletoCutOff, c.BankCutOff, others),
		Bill:     *cmp.Or(c.BillCutOff, c.BankCutOff, others),
		Tax:      *cmp.Or(c.TaxCutOff, c.BankCutOff, others),
	}
}

func (c *Config) validateHours() {
	for _, day := range c.ClosedDays {
		c.require(calendar.IsDate(string(day)), "CLOSED_DAYS", "found "+strconv.Quote(string(day))+", expected days as YYYY-MM-DD, separated by commas")
	}
	hours := c.hours()
	if hours == nil {
		return
	}
	const anyDay = "2030-01-02"
	opensBefore := func(cutOff calendar.TimeOfDay) bool { return hours.Opens.On(anyDay).Before(cutOff.On(anyDay)) }
	cause := "must be after " + EnvPrefix + "BANK_OPENS"
	c.require(opensBefore(hours.TED), "BANK_CUTOFF", cause)
	if opensBefore(hours.TED) { // The others default to this one, and would only repeat its error.
		c.require(opensBefore(hours.Boleto), "BOLETO_CUTOFF", cause)
		c.require(opensBefore(hours.Bill), "BILL_CUTOFF", cause)
		c.require(opensBefore(hours.Tax), "TAX_CUTOFF", cause)
	}
}
