package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
)

// BeginRequest records that an action with a request id is under way. It
// reports false if another with that id has finished, or began after a time.
func (j *Journal) BeginRequest(ctx context.Context, id string, abandonedBefore time.Time) (begun bool, err error) {
	err = j.write(ctx, func(t *tx) (err error) {
		begun, err = t.Affects(`INSERT INTO requests VALUES (?, '', ?) ON CONFLICT (id) DO UPDATE SET created_at = excluded.created_at
			WHERE requests.result = '' AND requests.created_at < ?`, id, sqldb.Millis(time.Now()), sqldb.Millis(abandonedBefore))
		return err
	})
	return begun, err
}

// EndRequest keeps an action's result. With none, the id is free again.
func (j *Journal) EndRequest(ctx context.Context, id, result string) error {
	return j.write(ctx, func(t *tx) error {
		if result == "" {
			return t.Exec(`DELETE FROM requests WHERE id = ? AND result = ''`, id)
		}
		return t.Exec(`UPDATE requests SET result = ? WHERE id = ? AND result = ''`, result, id)
	})
}

// RequestResult returns the result of an action that has finished.
func (j *Journal) RequestResult(ctx context.Context, id string) (string, error) {
	return sqldb.Value[string](ctx, j, `SELECT result FROM requests WHERE id = ? AND result <> ''`, id)
}

// DropRequests forgets the actions that began before a time.
func (j *Journal) DropRequests(ctx context.Context, before time.Time) error {
	return j.write(ctx, func(t *tx) error { return t.Exec(`DELETE FROM requests WHERE created_at < ?`, sqldb.Millis(before)) })
}
