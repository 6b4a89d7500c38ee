package view

import (
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/splitter"
)

// CustomerSettings is what the institution says about a customer.
type CustomerSettings struct {
	Payers []string `json:"payers"`
	account.ApprovalPolicy
	// HoldRepeats and RepeatDays are left out to follow the institution's settings.
	HoldRepeats []account.RepeatRule `json:"holdRepeats,omitzero"`
	RepeatDays  int                  `json:"repeatDays,omitzero"`
	WebhookURL  string               `json:"webhookUrl,omitzero"`
	Disabled    bool                 `json:"disabled"`
}

// Customer is a customer, without its secrets.
type Customer struct {
	Name splitter.CustomerName `json:"name"`
	CustomerSettings
	Paused bool    `json:"paused"`
	Tokens []Token `json:"tokens"`
	// WebhookSecret is there only when the customer is first made.
	WebhookSecret string `json:"webhookSecret,omitzero"`
	// PendingChange is there when what was asked for waits for signatures.
	PendingChange *pending.Change `json:"pendingChange,omitzero"`
}

// OfCustomer describes a customer.
func OfCustomer(c *account.Customer) Customer {
	v := Customer{Name: c.Name, Paused: !c.PausedAt.IsZero(), CustomerSettings: CustomerSettings{
		Payers: c.Payers, ApprovalPolicy: c.Approval, HoldRepeats: c.HoldRepeats, RepeatDays: c.RepeatDays,
		WebhookURL: c.WebhookURL, Disabled: c.Disabled,
	}}
	for _, token := range c.Tokens {
		v.Tokens = append(v.Tokens, Token{Name: token.Name, Grant: token.Grant()})
	}
	return v
}

// CustomerQuery is what a batch's URL needs for the institution's tokens to reach it.
func CustomerQuery(name splitter.CustomerName) string {
	if name == account.Institution {
		return ""
	}
	return "?customer=" + string(name)
}

// State is "active", or why the customer's payments are not being sent.
func (c Customer) State() string {
	switch {
	case c.Disabled:
		return "disabled"
	case c.Paused:
		return "paused"
	}
	return "active"
}
