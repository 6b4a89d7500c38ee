package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

const answerColumns = `name, kind, batch, number, about, summary, messages, content, created_at, customer`

const selectAnswers = `SELECT ` + answerColumns + ` FROM answers `

func answerTargets(a *outbound.Answer) []any {
	return []any{&a.Name, &a.Kind, &a.Batch, &a.Number, &a.About, &a.Summary, &a.Text, &a.Content, (*sqldb.Time)(&a.CreatedAt), &a.Customer}
}

// Unreported lists batches that have unreported outcomes, and either have nothing in
// flight or due, or have had those outcomes since the time overdue or earlier. A retorno is made
// from the stored remessa, so a batch waits while that is damaged.
func (j *Journal) Unreported(ctx context.Context, now, overdue time.Time, limit int) ([]*payment.Batch, error) {
	return j.batchesWithTallies(ctx, selectBatches+`b WHERE revision > reported AND sealed AND (news_at <= ? OR published = total
		AND NOT EXISTS (SELECT 1 FROM tallies WHERE batch = b.first AND state = 'pending' AND count > 0)
		AND (NOT EXISTS (SELECT 1 FROM tallies WHERE batch = b.first AND state = 'scheduled' AND count > 0)
			OR NOT EXISTS (SELECT 1 FROM payments WHERE parked = FALSE AND due_at > 0 AND due_at <= ? AND batch = b.first))
		) AND NOT (format = 'cnab' AND source IN (`+blobs.SelectDamaged+`)) ORDER BY first LIMIT ?`, sqldb.Millis(overdue), sqldb.Millis(now), limit)
}

// Report keeps a round of answers, and marks the batch as reported up to the
// revision that b has. It returns [ErrAlreadyDone] if b is out of date.
func (j *Journal) Report(ctx context.Context, b *payment.Batch, answers []*outbound.Answer, now time.Time) error {
	retornos := b.Retornos
	for _, a := range answers {
		if a.Kind == outbound.AnswerRetorno {
			retornos++
		}
	}
	return j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		if next, err := t.CheckAtCommit(`SELECT rounds = ? FROM batches WHERE first = ?`, b.Rounds, b.First); !next {
			return ErrAlreadyDone, err
		}
		err = t.Exec(`UPDATE batches SET reported = ?, news_at = ?, retornos = ?, rounds = rounds + 1 WHERE first = ?`,
			b.Revision, sqldb.Millis(now), retornos, b.First)
		if err != nil {
			return nil, err
		}
		t.announce(&b.BatchHeader, outbound.BatchReported, now)
		for _, a := range answers {
			if err := t.addAnswer(a); err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
}

// AddAnswer keeps an answer about a file that made no batch, unless one of
// that name is kept already.
func (j *Journal) AddAnswer(ctx context.Context, a *outbound.Answer) error {
	return j.write(ctx, func(t *tx) error { return t.addAnswer(a) })
}

func (t *tx) addAnswer(a *outbound.Answer) error {
	if fresh, err := t.CheckAtCommit(`NOT EXISTS (SELECT 1 FROM answers WHERE name = ?)`, a.Name); !fresh {
		return err
	}
	err := t.Exec(`INSERT INTO answers (`+answerColumns+`) VALUES (`+sqldb.Placeholders(9)+`,
		COALESCE((SELECT customer FROM batches WHERE first = ?), ?))`,
		a.Name, string(a.Kind), a.Batch, a.Number, a.About, a.Summary.Stored(), a.Text, string(a.Content), sqldb.Millis(a.CreatedAt), a.Batch, string(a.Customer))
	if err != nil {
		return err
	}
	t.toSignal[answered] = true
	if a.Kind == outbound.AnswerRejected {
		if err := t.announceRejection(a.Customer, a.Rejection, a.CreatedAt); err != nil {
			return err
		}
	}
	return blobs.Keep(t.Tx, a.Content)
}

// awaitsDelivery leaves out a damaged answer, so that it delays no other.
const awaitsDelivery = `NOT delivered AND content NOT IN (` + blobs.SelectDamaged + `)`

// Undelivered lists the oldest answers that are not in their outbox yet, whoever they are for.
func (j *Journal) Undelivered(ctx context.Context, limit int) ([]*outbound.Answer, error) {
	return sqldb.All(ctx, j, answerTargets, selectAnswers+`WHERE `+awaitsDelivery+` ORDER BY created_at LIMIT ?`, limit)
}

// UndeliveredTo lists the oldest answers that are not in one outbox yet. A
// retorno comes before the report of its round.
func (j *Journal) UndeliveredTo(ctx context.Context, customer splitter.CustomerName, limit int) ([]*outbound.Answer, error) {
	answers, err := sqldb.All(ctx, j, answerTargets,
		selectAnswers+`WHERE `+awaitsDelivery+` AND customer = ? ORDER BY created_at, kind DESC, number LIMIT ?`, string(customer), limit)
	if err != nil || len(answers) == 0 {
		return nil, err
	}
	return answers, j.AwaitStandby(ctx)
}

// CustomersAwaitingAnswers lists the customers that have an answer which is not in their outbox yet.
func (j *Journal) CustomersAwaitingAnswers(ctx context.Context) ([]splitter.CustomerName, error) {
	return sqldb.Column[splitter.CustomerName](ctx, j,
		`SELECT name FROM customers WHERE name IN (SELECT customer FROM answers WHERE `+awaitsDelivery+`)`)
}

// SetDelivered records that answers have reached the outbox.
func (j *Journal) SetDelivered(ctx context.Context, answers []*outbound.Answer) error {
	return j.write(ctx, func(t *tx) error {
		for _, a := range answers {
			if err := t.Exec(`UPDATE answers SET delivered = TRUE WHERE name = ?`, a.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

// Answer returns the answer with a name.
func (j *Journal) Answer(ctx context.Context, name string) (*outbound.Answer, error) {
	return sqldb.One(ctx, j, answerTargets, selectAnswers+`WHERE name = ?`, name)
}

// AnswersOf lists a batch's answers of one kind, oldest first.
func (j *Journal) AnswersOf(ctx context.Context, b *payment.BatchHeader, kind outbound.AnswerKind) ([]*outbound.Answer, error) {
	return sqldb.All(ctx, j, answerTargets, selectAnswers+`WHERE batch = ? AND kind = ? ORDER BY number`, b.First, string(kind))
}

// Rejections lists the files rejected since a time, newest first. Limits hide them all, since
// such a file may be any payer's, and a payroll.
func (s Scoped) Rejections(ctx context.Context, since time.Time, limit int) ([]*outbound.Answer, error) {
	if s.scope.Limited() {
		return nil, nil
	}
	return sqldb.All(ctx, s.journal, answerTargets, selectAnswers+`WHERE batch = 0 AND created_at >= ? AND kind <> 'duplicate' AND ? IN ('', customer)
		ORDER BY created_at DESC LIMIT ?`, sqldb.Millis(since), string(s.scope.Customer), limit)
}
