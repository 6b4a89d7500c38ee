package operator

import (
	"context"
	"io"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
)

// answerWait lets a caller who has just seen a batch complete get its answer.
const answerWait = 5 * time.Second

// Answers lists a batch's answers of one kind, oldest first.
func (s *Service) Answers(ctx context.Context, b *payment.Batch, kind outbound.AnswerKind) ([]*outbound.Answer, error) {
	return s.journal.AnswersOf(ctx, &b.BatchHeader, kind)
}

// AwaitAnswer waits briefly for the answer to a batch that has just finished settling.
func (s *Service) AwaitAnswer(ctx context.Context, b *payment.Batch) {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	revision := b.Revision
	for b.State() != payment.Splitting && b.State() != payment.Settling {
		answered := s.journal.Answered()
		var err error
		b, err = s.journal.Reload(ctx, &b.BatchHeader)
		if err != nil || b.Reported >= revision {
			return
		}
		select {
		case <-ctx.Done():
		case <-answered:
		case <-time.After(answerWait / 20):
		}
	}
}

// Rejection returns the answer to a file that was rejected, and its text.
func (s *Service) Rejection(ctx context.Context, l locale.Locale, actor auth.Actor, id string) (*outbound.Answer, string, error) {
	answer, err := s.journal.Answer(ctx, id)
	if err != nil {
		return nil, "", err
	}
	if answer.Batch != 0 || actor.Authorize(auth.SeeAll, auth.OnCustomer(answer.Customer)) != nil || !actor.May(auth.SeePayroll) {
		return nil, "", payment.ErrNotFound
	}
	if answer.Text != "" {
		return answer, ingest.ParseText(answer.Text).In(l), nil
	}
	text, err := io.ReadAll(s.OpenFile(ctx, answer.Content))
	return answer, string(text), err
}

// OpenFile reads a stored file: a remessa, an answer, or an upload that was previewed.
func (s *Service) OpenFile(ctx context.Context, id payment.BlobID) io.Reader {
	return s.journal.OpenBlob(ctx, id)
}
