package trail

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// afterEvents is added to an entry's number in its position, so that no event of a batch has the same one.
const afterEvents = 1 << 62

// Read returns, in order, up to limit entries that lie between a position and a time. The institution gets every customer's too.
func Read(ctx context.Context, q sqldb.Querier, of splitter.CustomerName, after audit.Position, until time.Time, limit int) (lines []audit.Line, err error) {
	err = q.Each(ctx, func(rows *sql.Rows) error {
		var line audit.Line
		var number int64
		var changes []byte
		var why string
		err := rows.Scan(&number, (*sqldb.Time)(&line.At), &line.Actor, &line.Customer, &line.Verb, &line.Subject, &changes, &why)
		if why != "" {
			line.Reason = reason.Words(why)
		}
		line.Position = audit.Position{sqldb.Millis(line.At), afterEvents + number}
		err = errors.Join(err, json.Unmarshal(changes, &line.Changes))
		lines = append(lines, line)
		return err
	}, `SELECT number, at, actor, customer, action, subject, changes, reason FROM trail
		WHERE (at, number) > (?, ?) AND at < ? AND ? IN ('', customer) ORDER BY at, number LIMIT ?`,
		after[0], after[1]-afterEvents, sqldb.Millis(until), string(of), limit)
	return lines, err
}
