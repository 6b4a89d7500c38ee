package migrate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// format2Columns is a payment with the columns that format 2 had in place of attempts, links and former dates.
type format2Columns struct {
	payment.Entry
	original, replacedBy int64
	// replacement is the payment of the batch replacedBy that repeats this one, or zero.
	replacement                  int64
	paidAttempt                  int
	byFinding, cancelledAsRepeat bool
	// accepted and formerDates are numbers with spaces between them, and otherPayouts is JSON.
	accepted, formerDates, otherPayouts string
}

const selectFormat2Columns = `SELECT id, instruction, state, code, attempt, sent_at, rail_id, original, replaced_by,
		COALESCE((SELECT MIN(id) FROM payments r WHERE r.original > 0 AND r.original = p.id AND r.batch = p.replaced_by AND NOT r.instruction), 0),
		paid_attempt, by_finding, cancelled_as_repeat, accepted, former_dates, other_payouts
	FROM payments p WHERE id > ? AND (original <> 0 OR replaced_by <> 0 OR by_finding OR accepted || former_dates || other_payouts <> ''
		OR paid_attempt NOT IN (0, attempt))
	ORDER BY id LIMIT ?`

func (c *format2Columns) targets() []any {
	return []any{&c.Number, &c.IsInstruction, &c.State, &c.Code, &c.Attempt, (*sqldb.Time)(&c.SentAt), &c.RailID, &c.original, &c.replacedBy,
		&c.replacement, &c.paidAttempt, &c.byFinding, &c.cancelledAsRepeat, &c.accepted, &c.formerDates, &c.otherPayouts}
}

// addChildRows turns those columns into rows. An attempt that failed and was tried again gets
// no row, since only the payment's events tell of it.
func (m *Migration) addChildRows() error {
	for after := int64(0); ; {
		page, err := sqldb.All(m.Ctx, m, (*format2Columns).targets, selectFormat2Columns, after, rowsPerStep)
		if err != nil || len(page) == 0 {
			return err
		}
		var entries []*payment.Entry
		for _, c := range page {
			if err := c.convert(); err != nil {
				return fmt.Errorf("payment number %d: %w", c.Number, err)
			}
			entries, after = append(entries, &c.Entry), c.Number
		}
		if err := m.Journal.InsertChildRows(entries); err != nil {
			return err
		}
	}
}

func (c *format2Columns) convert() error {
	linkOriginal(&c.Entry, c.original)
	if c.cancelledAsRepeat {
		c.Link(payment.LinkRepeat, c.original, payment.Decided)
	}
	if c.replacement != 0 {
		c.Link(payment.LinkReplacedBy, c.replacement, payment.Decided)
	} else {
		c.Link(payment.LinkReplacedByBatch, c.replacedBy, payment.Decided)
	}
	for field := range strings.FieldsSeq(c.accepted) {
		number, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return fmt.Errorf("column accepted: %w", err)
		}
		c.Link(payment.LinkAccepted, number, payment.Decided)
	}
	for field := range strings.FieldsSeq(c.formerDates) {
		day, err := strconv.Atoi(field)
		if err != nil {
			return fmt.Errorf("column former_dates: %w", err)
		}
		c.AddFormerDate(calendar.Day(0).Plus(day))
	}
	return c.convertPayouts()
}

func (c *format2Columns) convertPayouts() error {
	var others []payment.Payout
	if c.otherPayouts != "" {
		if err := json.Unmarshal([]byte(c.otherPayouts), &others); err != nil {
			return fmt.Errorf("column other_payouts: %w", err)
		}
	}
	for _, p := range others {
		c.Attempts = append(c.Attempts, p.AsAttempt())
	}
	if c.paidAttempt != 0 && c.paidAttempt != c.PaidAttempt() {
		main := payment.Payout{Attempt: c.paidAttempt, RailID: c.RailID, Returned: c.State == payment.Returned}.AsAttempt()
		main.Main = true
		c.Attempts = append(c.Attempts, main)
	}
	if c.byFinding {
		c.MarkByFinding()
	}
	return nil
}

// linkOriginal tells from the entry's state which kind of link its original is, since neither old format stored that.
func linkOriginal(e *payment.Entry, original int64) {
	switch {
	case e.IsInstruction:
		e.Link(payment.LinkTarget, original, payment.Certain)
	case e.State == payment.Refused && e.Code == payment.CodeRepeat && !e.Sent():
		e.Link(payment.LinkCopy, original, payment.Certain)
	default:
		e.Link(payment.LinkRepeat, original, payment.Guessed)
	}
}
