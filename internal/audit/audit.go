// Package audit describes the entries of the audit trail that belong to no batch: sign-ins,
// downloads, and changes to people, tokens, accounts and policies. It does no I/O.
package audit

import (
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/splitter"
)

// An Action names what was done, as in "signed in". Each is declared beside the code that records it.
type Action string

// An Entry is one line of the trail.
type Entry struct {
	At    time.Time
	Actor string
	// Customer is whose trail shows the entry. The institution's trail shows all of them.
	Customer splitter.CustomerName
	Action   Action
	// Subject is the id or the name of what was acted on.
	Subject string
	Changes []Change
	// Reason is what the actor wrote, if anything.
	Reason string
}

// A Change is one setting's old and new value, as JSON. A value that was not set is empty.
type Change struct {
	Setting string         `json:"setting"`
	Old     jsontext.Value `json:"old,omitzero"`
	New     jsontext.Value `json:"new,omitzero"`
}

// Compare lists the JSON members in which two values differ. Neither may hold a secret.
func Compare[T any](before, after T) ([]Change, error) {
	old, err := members(before)
	if err != nil {
		return nil, err
	}
	current, err := members(after)
	if err != nil {
		return nil, err
	}
	all := maps.Clone(old)
	maps.Copy(all, current)
	var changes []Change
	for _, setting := range slices.Sorted(maps.Keys(all)) {
		if !slices.Equal(old[setting], current[setting]) {
			changes = append(changes, Change{Setting: setting, Old: old[setting], New: current[setting]})
		}
	}
	return changes, nil
}

func members[T any](value T) (map[string]jsontext.Value, error) {
	encoded, err := json.Marshal(value, json.Deterministic(true), json.OmitZeroStructFields(true))
	if err != nil {
		return nil, err
	}
	found := map[string]jsontext.Value{}
	return found, json.Unmarshal(encoded, &found)
}
