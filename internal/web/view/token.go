package view

import (
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/pending"
)

// TokenRequest asks for a token.
type TokenRequest struct {
	Name string `json:"name"`
	account.Grant
}

// Token is a token of a customer or of the institution. Its secret is there only when it is made.
type Token struct {
	Name string `json:"name"`
	account.Grant
	PersonName string    `json:"personName,omitzero"`
	Expired    bool      `json:"expired,omitzero"`
	LastUsedAt time.Time `json:"lastUsedAt,omitzero"`
	// InSettings means that it comes from the daemon's settings, and can be changed only there.
	InSettings bool   `json:"inSettings,omitzero"`
	Secret     string `json:"token,omitzero"`
	// PendingChange is what must be signed before a new token works.
	PendingChange *pending.Change `json:"pendingChange,omitzero"`
}

// WebhookSecret is a customer's new secret, which is shown this once.
type WebhookSecret struct {
	Secret           string    `json:"webhookSecret"`
	FormerSignsUntil time.Time `json:"formerSignsUntil"`
}
