package embedded

import (
	"context"
	"database/sql"
	"time"

	"github.com/remessa/remessa/broker"
)

// A job is one writer's part in a shared transaction: a message to add to a lane, or else a statement to run.
type job struct {
	message broker.Message
	lane    broker.Lane

	statement string
	args      []any
}

const insertMessage = `INSERT INTO queue VALUES (?, ?, ?, ?, ?)`

// exec runs a statement in the next shared transaction, and waits until that is on disk.
func (q *Queue) exec(ctx context.Context, statement string, args ...any) error {
	return q.commits.Submit(ctx, job{statement: statement, args: args})()
}

// commit writes the jobs in one transaction, and then wakes the consumers of the new messages.
func (q *Queue) commit(jobs []job) error {
	ctx := context.Background()
	tx, err := q.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	added, err := q.write(ctx, tx, jobs)
	if err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for l, n := range added {
		q.lanes[l].waiting.Add(n)
		q.lanes[l].arrived.Notify()
	}
	return nil
}

// write returns how many messages it added to each lane.
func (q *Queue) write(ctx context.Context, tx *sql.Tx, jobs []job) (map[broker.Lane]int64, error) {
	added := map[broker.Lane]int64{}
	insert, now := tx.StmtContext(ctx, q.insert), time.Now().UnixMilli()
	defer insert.Close()
	for _, j := range jobs {
		var err error
		if j.statement != "" {
			_, err = tx.ExecContext(ctx, j.statement, j.args...)
		} else {
			q.lastID++
			added[j.lane]++
			_, err = insert.ExecContext(ctx, int64(j.lane), q.lastID, now, j.message.ID, j.message.CorrelationID)
		}
		if err != nil {
			return nil, err
		}
	}
	return added, nil
}
