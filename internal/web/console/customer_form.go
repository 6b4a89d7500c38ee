package console

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/view"
)

// A customerForm is a customer's settings as they are typed, so that a refusal can show them again.
type customerForm struct {
	Payers, WebhookURL, RepeatDays string
	Policy                         policyForm
	HoldRepeats                    []account.RepeatRule
	// Moving has the payers whose move was confirmed.
	Moving                       []string
	FollowsInstitution, Disabled bool
}

// Holds reports whether a rule's box is ticked.
func (f customerForm) Holds(rule account.RepeatRule) bool {
	return slices.Contains(f.HoldRepeats, rule)
}

func savedForm(settings view.CustomerSettings) customerForm {
	f := customerForm{
		Payers: strings.Join(settings.Payers, ", "), WebhookURL: settings.WebhookURL, Policy: savedPolicy(settings.ApprovalPolicy),
		HoldRepeats: settings.HoldRepeats, Disabled: settings.Disabled,
	}
	if settings.HoldRepeats == nil {
		f.FollowsInstitution, f.HoldRepeats = true, account.HoldingRules
	}
	if settings.RepeatDays > 0 {
		f.RepeatDays = strconv.Itoa(settings.RepeatDays)
	}
	return f
}

func typedForm(form url.Values) customerForm {
	f := customerForm{
		Payers: form.Get("payers"), Policy: typedPolicy(form), Moving: form["move"],
		WebhookURL: strings.TrimSpace(form.Get("webhookUrl")), RepeatDays: form.Get("repeatDays"),
		HoldRepeats: []account.RepeatRule{}, FollowsInstitution: form.Has("followInstitution"), Disabled: form.Has("disabled"),
	}
	for _, rule := range form["holdRepeats"] {
		f.HoldRepeats = append(f.HoldRepeats, account.RepeatRule(rule))
	}
	return f
}

func (f customerForm) settings() (settings view.CustomerSettings, err error) {
	settings = view.CustomerSettings{Payers: listIn(f.Payers), WebhookURL: f.WebhookURL, Disabled: f.Disabled}
	if !f.FollowsInstitution {
		settings.HoldRepeats = f.HoldRepeats
	}
	if settings.ApprovalPolicy, err = f.Policy.policy(); err != nil {
		return settings, err
	}
	if settings.RepeatDays, err = strconv.Atoi("0" + f.RepeatDays); err != nil {
		return settings, operator.Invalid("repeatDays", "expected a whole number of days")
	}
	return settings, nil
}
