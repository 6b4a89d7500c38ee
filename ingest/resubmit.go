package ingest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Reopen returns an earlier batch's file, and the origin under which it is accepted as a new batch and not as a replay.
func (a *Acceptor) Reopen(ctx context.Context, earlier *payment.Batch, origin Origin) (io.Reader, Origin, error) {
	switch {
	case earlier.Purged:
		return nil, origin, payment.StateError("the batch's file is past the retention period: send its payments in a new batch")
	case !earlier.Sealed:
		return nil, origin, payment.StateError("the batch has not been split yet, so there is nothing to resubmit")
	}
	answers, err := url.ParseQuery(earlier.GivenAnswers)
	if err != nil {
		return nil, origin, fmt.Errorf("read the batch's answers: %w", err)
	}
	origin.Resubmits, origin.FileName = earlier, earlier.FileName
	origin.Given = format.Given{Date: earlier.GivenDate, Answers: format.AnswersOf(answers), Account: string(earlier.Account), Payroll: earlier.GivenPayroll}
	if earlier.Format.IsSheet() {
		origin.Given.Payer = earlier.Payer
	}
	return a.Journal.OpenBlob(ctx, earlier.Source), origin, nil
}

// markResubmitted gives a batch ids of its own. They follow from the earlier batch's, so that
// to resubmit one batch twice is a replay. Rails remember them, so the derivation must never change.
func markResubmitted(b, earlier *payment.Batch) {
	content := sha256.Sum256(earlier.Key[:])
	b.ID = fmt.Sprintf("%.55s-%.4x", earlier.ID, content)
	b.Key = splitter.NewKey(b.Payer, b.ID, content)
	b.NSA = 0 // The file's number was counted when it first came.
	b.Notes = append(b.Notes, message.New("this is the file of batch %s, resubmitted", earlier.ID))
}
