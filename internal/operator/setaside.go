package operator

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/outbox"
	"github.com/remessa/remessa/internal/safe"
)

const setAsideVersion lifecycle.Version = "set aside"

// actOnSetAside retries or cancels the whole of a batch that could not be staged.
func (d *Desk) actOnSetAside(ctx context.Context, b *lifecycle.Batch, decision *lifecycle.Decision, r *Request) (*Result, error) {
	result := &Result{Changed: lifecycle.Tally{Count: b.Total, Cents: b.AmountCents}}
	switch {
	case decision.Action != lifecycle.Retry && decision.Action != lifecycle.Cancel:
		return nil, lifecycle.MoveError("the batch is set aside, since " + b.SetAside + ": retry it, or cancel it")
	case r.DryRun:
		result.Version = setAsideVersion
		return result, nil
	case r.Version != "" && r.Version != setAsideVersion:
		return nil, lifecycle.ErrChanged
	case decision.Action == lifecycle.Retry:
		return result, d.Journal.Restage(ctx, &b.Identity, decision.Cause)
	}

	name := cmp.Or(b.FileName, b.ID)
	summary := "batch " + b.ID + " could not be split into payments, and an operator has cancelled it. None was paid: send them in a new batch"
	content, err := d.Journal.StoreBlob(ctx, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%s: %s.\n", safe.Line(name), summary)
		return err
	})
	if err != nil {
		return nil, err
	}
	now := decision.Cause.At
	return result, d.Journal.Abandon(ctx, b, decision.Cause, &lifecycle.Answer{
		Name: outbox.Name(cmp.Or(outbox.Stem(b.FileName), b.ID), now, fmt.Sprintf("%.8s", b.Key), lifecycle.AnswerRejected, d.Sandbox),
		Kind: lifecycle.AnswerRejected, About: name, Summary: summary, Content: content, CreatedAt: now,
	})
}
