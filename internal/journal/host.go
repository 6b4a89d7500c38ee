package journal

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/changes"
	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/pending"
)

// This file records what whoever has the host does to the controls, which no signature can prevent.

// HostControls are the daemon's settings that bear on approval.
type HostControls struct {
	account.ApprovalPolicy
	// Approvers are the names of the tokens in the settings that approve, in order.
	Approvers []string `json:"approvers,omitempty"`
}

const actionChangeHostControls audit.Action = "changed the daemon's approval settings"

// NoteHostControls records in the trail how the settings differ from those that a node last had.
func (j *Journal) NoteHostControls(ctx context.Context, current HostControls, at time.Time) error {
	return j.write(ctx, func(t *tx) error {
		stored, err := sqldb.Value[string](ctx, t, `SELECT host_controls FROM journal`)
		var former HostControls
		if err := errors.Join(err, json.Unmarshal([]byte(stored), &former)); err != nil {
			return err
		}
		differences, err := audit.Compare(former, current)
		if err != nil || len(differences) == 0 {
			return err
		}
		encoded, err := json.Marshal(current)
		if err != nil {
			return err
		}
		return errors.Join(t.Exec(`UPDATE journal SET host_controls = ?`, string(encoded)),
			trail.Add(t.Tx, audit.Entry{At: at, Actor: pending.Host, Action: actionChangeHostControls, Changes: differences}))
	})
}

// ForceChange lets a waiting change through without its signatures. A daemon then makes it.
// issue returns the hash of a new credential for the journal with an id.
func ForceChange(
	ctx context.Context, at Location, id pending.ID, why string, now time.Time, issue func(c *pending.Change, journalID string) account.SecretHash,
) (forced *pending.Change, err error) {
	err = withMaintenanceConn(ctx, at, func(t *tx, format int) error {
		if format < migrate.Format {
			return errors.New("it is of an older format: start the daemon first")
		}
		if err := t.Begin(); err != nil {
			return err
		}
		if err := t.Exec(`UPDATE journal SET host_controls = host_controls`); err != nil { // Every writer waits for this row.
			return err
		}
		journalID, err := sqldb.Value[string](ctx, t, `SELECT id FROM journal`)
		if err != nil {
			return err
		}
		forced, err = changes.Force(t.Tx, id, why, now, func(c *pending.Change) account.SecretHash { return issue(c, journalID) })
		if err != nil {
			return err
		}
		return t.Commit()
	})
	return forced, err
}
