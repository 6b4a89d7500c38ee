package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/pending"
)

// Policy is the institution's approval policy as it is stored, as the daemon's settings have it, and the stricter of the two.
type Policy struct {
	account.ApprovalPolicy
	Floor         account.ApprovalPolicy `json:"floor"`
	InForce       account.ApprovalPolicy `json:"inForce"`
	PendingChange *pending.Change        `json:"pendingChange,omitzero"`
}

// SettingNames are the words for the members of JSON that are no words themselves.
var SettingNames = map[string]string{
	"approvalAboveCents": "approval threshold", "approvalDailyAboveCents": "daily limit",
	"approvalChangedAboveCents": "limit for a new destination", "approvalSignatures": "signatures",
	"holdRepeats": "repeats to hold", "repeatDays": "days for a reference", "webhookUrl": "webhook URL",
	"approvers":   "approvers",
	"hidePayroll": "payrolls hidden", "expiresAt": "last day",
}

// A SettingChange is an [audit.Change] in a reader's language.
type SettingChange struct{ Setting, Old, New string }

// OfChanges writes out old and new values.
func OfChanges(l locale.Locale, changes []audit.Change) (written []SettingChange) {
	for _, c := range changes {
		written = append(written, SettingChange{l.Term(cmp.Or(SettingNames[c.Setting], c.Setting)), valueText(l, c.Setting, c.Old), valueText(l, c.Setting, c.New)})
	}
	return written
}

// ChangesText is [OfChanges] on one line.
func ChangesText(l locale.Locale, changes []audit.Change) string {
	var parts []string
	for _, c := range OfChanges(l, changes) {
		parts = append(parts, fmt.Sprintf("%s: %s → %s", c.Setting, c.Old, c.New))
	}
	return strings.Join(parts, ". ")
}

func valueText(l locale.Locale, setting string, value jsontext.Value) string {
	var text string
	var list []string
	switch raw := string(value); {
	case raw == "" || raw == "null":
		return "—"
	case raw == "true":
		return l.Text("yes")
	case strings.HasSuffix(setting, "Cents"):
		cents, _ := strconv.ParseInt(raw, 10, 64) // It was written from an int64.
		return money.Reais(cents)
	case json.Unmarshal(value, &list) == nil && len(list) > 0:
		return strings.Join(list, ", ")
	case json.Unmarshal(value, &text) != nil:
		return raw
	case setting == "role":
		return l.Term(text)
	}
	return text
}
