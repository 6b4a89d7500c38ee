package sqldb

import (
	"context"
	"errors"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

func openPostgres(url string) (*DB, error) {
	db, err := postgresPool(url)
	if err != nil {
		return nil, err
	}
	return &DB{
		pool:          db,
		dialect:       strings.NewReplacer("ROWKEY", "BIGINT", "INDEXONLY", "", "POSTGRESONLY", ""),
		SelectNumbers: `SELECT CAST(value AS BIGINT) AS value FROM json_array_elements_text(CAST(? AS JSON))`,
		position:      "strpos",
		countTables:   `SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?`,
		begin:         "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE",
		// Setting a parameter to NULL gives it the server's own value.
		obeyReadOnly: `SELECT set_config('transaction_read_only', set_config('default_transaction_read_only', NULL, true), true)`,
		hasStandby:   `SELECT current_setting('synchronous_standby_names') <> ''`,
		runAll:       runInPipeline,
		rowSources:   arrays,
		lockSchema:   "SELECT pg_advisory_xact_lock(hashtext('remessa schema'))",
		// If BEGIN fails, the server runs the rest of the pipeline with no transaction. The
		// session is read-only by default, so that those statements fail and do not commit one by one.
		//
		// Only the writer repeats its statements often enough to gain by keeping their plans. Its
		// lock must also be freed if the link dies in the middle of a statement, when no idle timer runs.
		writerSetup: `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
			SET default_transaction_read_only = on; SET plan_cache_mode = force_generic_plan;
			SET tcp_user_timeout = '10s'; SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 5`,
		numbered: true,
		timeout:  20 * time.Second,
	}, nil
}

// planLife is short, since a plan for a table of ten rows must not be used once it has a million.
const planLife = time.Second

// runInPipeline sends all the statements in one round trip.
func runInPipeline(ctx context.Context, c *Conn, queue []statement) (failed int, err error) {
	failed = noStatement
	err = c.Raw(func(driverConn any) error {
		conn := driverConn.(*stdlib.Conn).Conn()
		described := make([]*pgconn.StatementDescription, len(queue))
		for i, s := range queue {
			query := c.db.rebind(s.query)
			if described[i], err = conn.Prepare(ctx, query, query); err != nil {
				return err
			}
		}
		pipeline := conn.PgConn().StartPipeline(ctx)
		defer pipeline.Close()
		var encoded pgx.ExtendedQueryBuilder
		for i, s := range queue {
			if err := encoded.Build(conn.TypeMap(), described[i], s.args); err != nil {
				// Closing the pipeline sends what is in it, and the COMMIT is not yet.
				failed = i
				return err
			}
			pipeline.SendQueryPrepared(described[i].Name, encoded.ParamValues, encoded.ParamFormats, nil)
			// Only after a sync does the server time a client that stalls, and so free the lock.
			pipeline.SendPipelineSync()
		}
		if time.Since(c.plannedAt) > planLife {
			c.plannedAt = time.Now()
			pipeline.SendQueryParams("DISCARD PLANS", nil, nil, nil, nil)
			pipeline.SendPipelineSync()
		}
		if err := pipeline.Flush(); err != nil {
			return err
		}
		for i, s := range queue {
			if err := readResult(pipeline, s.affected); err != nil {
				// After any other error, the server may have gone on to commit.
				if refusal := (*pgconn.PgError)(nil); errors.As(err, &refusal) && refusal.SeverityUnlocalized == "ERROR" {
					failed = i
				}
				return err
			}
		}
		if conn.PgConn().CustomData()[unreplicatedKey] != nil {
			return errUnreplicated
		}
		return pipeline.Close()
	})
	return failed, err
}

func readResult(pipeline *pgconn.Pipeline, affected *bool) error {
	result, err := pipeline.GetResults()
	if err != nil {
		return err
	}
	reader, ok := result.(*pgconn.ResultReader)
	if !ok {
		return errors.New("the server's replies are out of step")
	}
	tag, err := reader.Close()
	if err != nil {
		return err
	}
	if tag.String() == "ROLLBACK" {
		return errors.New("the server rolled back instead of committing, since an earlier statement had failed")
	}
	if affected != nil {
		*affected = tag.RowsAffected() > 0
	}
	_, err = pipeline.GetResults() // The sync.
	return err
}

// arrays passes each column as an array.
func arrays(r RowSet) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		if len(r.Values) == 0 {
			return
		}
		var casts, names []string
		var args []any
		for i := range r.Columns {
			array, kind := arrayOf(r, i)
			args, casts, names = append(args, array), append(casts, `CAST(? AS `+kind+`[])`), append(names, "column"+strconv.Itoa(i+1))
		}
		yield(`unnest(`+strings.Join(casts, ", ")+`) v (`+strings.Join(names, ", ")+`)`, args)
	}
}

func arrayOf(r RowSet, column int) (array any, kind string) {
	switch r.Values[column].(type) {
	case string:
		return columnOf[string](r, column), "TEXT"
	case bool:
		return columnOf[bool](r, column), "BOOLEAN"
	case []byte:
		return columnOf[[]byte](r, column), "BYTEA"
	}
	return columnOf[int64](r, column), "BIGINT"
}

func columnOf[T any](r RowSet, column int) []T {
	values := make([]T, 0, len(r.Values)/r.Columns)
	for i := column; i < len(r.Values); i += r.Columns {
		values = append(values, r.Values[i].(T))
	}
	return values
}
