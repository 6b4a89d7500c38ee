package migrate

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment/reason"
)

// A reasonColumn is one in which formats 1 and 2 stored a reason as English text.
type reasonColumn struct {
	table, column string
	key           []string
	// author is an SQL expression for the code of a text that fits no code's format. It tells a
	// person's words from the program's, which the text alone cannot.
	author string
}

// byPerson is true of an event whose reason a person typed.
const byPerson = `actor NOT IN ('remessa', 'rail', 'payer', 'restore')`

// reasonColumns has payments before events, since only an event with the same text shows that a person typed a payment's reason.
var reasonColumns = []reasonColumn{
	{"payments", "reason", []string{"id"}, `CASE
		WHEN EXISTS (SELECT 1 FROM events e WHERE e.batch = payments.batch AND e.payment = payments.id AND e.reason = payments.reason AND ` + byPerson + `) THEN 'typed'
		WHEN failing THEN 'call-failed'
		WHEN sent_at > 0 OR calls > 0 THEN 'rail'
		WHEN state = 'refused' AND original = 0 THEN 'invalid'
		ELSE 'earlier' END`},
	{"events", "reason", []string{"at", "revision", "position"}, `CASE
		WHEN verb LIKE '% a customer' OR verb LIKE '% a token' THEN 'subject'
		WHEN ` + byPerson + ` THEN 'typed'
		WHEN actor = 'rail' THEN 'rail'
		ELSE 'earlier' END`},
	{"batches", "set_aside", []string{"first"}, `'earlier'`},
	{"payer_faults", "fault", []string{"payer"}, `'call-failed'`},
	{"journal", "fault", []string{"version"}, `'call-failed'`},
	{"journal", "pause_reason", []string{"version"}, `CASE WHEN paused_by = 'restore' THEN 'earlier' ELSE 'typed' END`},
}

// messageColumns held other sentences as English text. They have no code, so their author is empty.
var messageColumns = []reasonColumn{
	{"batches", "notes", []string{"first"}, `''`},
	{"answers", "summary", []string{"name"}, `''`},
	{"webhook_endpoints", "cause", []string{"customer"}, `''`},
}

// stored gives a column's text as format 3 stores it.
func (c reasonColumn) stored(text string, author reason.Code) string {
	if author != "" {
		return reasonOf(text, author).Stored()
	}
	lines := []string{text}
	if c.column == "notes" {
		lines = strings.Split(text, "\n")
	}
	for i, line := range lines {
		lines[i] = messageOf(line).Stored()
	}
	return strings.Join(lines, "\n")
}

// convertReasons replaces the text of every stored reason with a code and its values, and
// that of every other stored sentence with its format and values.
func convertReasons(t *sqldb.Tx) error {
	for _, c := range slices.Concat(reasonColumns, messageColumns) {
		if err := c.convert(t); err != nil {
			return fmt.Errorf("convert the reasons in %s: %w", c.table, err)
		}
	}
	return nil
}

func (c reasonColumn) convert(t *sqldb.Tx) error {
	key := strings.Join(c.key, ", ")
	selectRows := fmt.Sprintf(`SELECT %s, %s, %s FROM %s WHERE %[1]s <> ''`, c.column, c.author, key, c.table)
	update := fmt.Sprintf(`UPDATE %s SET %s = column1 FROM ROWS WHERE (%s) = (%s)`,
		c.table, c.column, key, strings.Join([]string{"column2", "column3", "column4"}[:len(c.key)], ", "))
	var afterLast string
	var last []any
	for {
		var converted sqldb.RowSet
		err := t.Each(t.Ctx, func(rows *sql.Rows) error {
			var text string
			var author reason.Code
			last = make([]any, len(c.key))
			targets := []any{&text, &author}
			for i := range last {
				targets = append(targets, &last[i])
			}
			err := rows.Scan(targets...)
			converted.Add(append([]any{c.stored(text, author)}, last...)...)
			return err
		}, fmt.Sprint(selectRows, afterLast, ` ORDER BY `, key, ` LIMIT `, rowsPerStep), slices.Clone(last)...)
		if err != nil || len(converted.Values) == 0 {
			return err
		}
		if err := t.ExecRows(update, converted); err != nil {
			return err
		}
		afterLast = fmt.Sprintf(` AND (%s) > (?%s)`, key, strings.Repeat(", ?", len(c.key)-1))
	}
}
