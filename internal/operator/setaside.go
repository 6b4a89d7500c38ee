package operator

import (
	"cmp"
	"context"
	"io"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
	"github.com/remessa/remessa/message"
)

const setAsideETag etag.Tag = "set aside"

// actOnSetAside retries or cancels the whole of a batch that could not be staged.
func (s *Service) actOnSetAside(ctx context.Context, b *payment.Batch, decision *payment.Decision, r *ActionInput) (*Result, error) {
	result := &Result{Changed: payment.Tally{Count: b.Total, Cents: b.AmountCents}}
	result.Warning = setAsideWarning(b, decision)
	switch {
	case decision.Action != payment.Retry && decision.Action != payment.Cancel, decision.OnlyHeld != 0:
		return nil, payment.StateErrorf("the batch is set aside, since %s: retry it, or cancel it", b.SetAside)
	case r.DryRun:
		result.Version = setAsideETag
		return result, nil
	case r.Version != "" && r.Version != setAsideETag:
		return nil, payment.ErrChanged
	case !result.Warning.IsZero() && !r.StatementChecked:
		return nil, askToCheckStatement(result.Warning)
	case decision.Action == payment.Retry:
		return result, s.journal.Restage(ctx, &b.BatchHeader, decision.Cause)
	}

	result.Warning = message.Message{}
	name := cmp.Or(b.FileName, b.ID)
	summary := message.New("batch %s could not be split into payments, and an operator has cancelled it. None was paid: send them in a new batch", b.ID)
	text := ingest.Text{{message.New("%s: %s.", name, summary)}}
	content, err := s.journal.StoreBlob(ctx, func(w io.Writer) error {
		_, err := io.WriteString(w, text.In(s.Language))
		return err
	})
	if err != nil {
		return nil, err
	}
	now := decision.Cause.At
	stem, tag := outbox.StemAndTag(b)
	return result, s.journal.Abandon(ctx, b, decision.Cause, &outbound.Answer{
		Name:     outbox.Name(stem, now, tag, outbound.AnswerRejected, s.Sandbox),
		Customer: b.Customer, Kind: outbound.AnswerRejected, About: name, Summary: summary, Text: text.Stored(), Content: content, CreatedAt: now,
		Rejection: outbound.Rejection{BatchID: b.ID},
	})
}
