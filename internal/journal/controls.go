package journal

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
)

// Controls returns the state of sending.
func (j *Journal) Controls(ctx context.Context) (account.Controls, error) {
	h, err := readHead(ctx, j)
	if err != nil {
		return account.Controls{}, err
	}
	return h.controls, nil
}

// SetPaused pauses or resumes all sending, and records who did. seen, if
// set, is the ETag of the controls as that person saw them.
func (j *Journal) SetPaused(ctx context.Context, paused bool, seen etag.Tag, cause payment.Cause) error {
	return j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		if seen != "" && seen != t.controls.ETag() {
			return payment.ErrChanged, nil
		}
		if t.controls.Paused == paused {
			return nil, nil
		}
		t.controls.Paused, t.controls.Pause = paused, account.Pause(cause)
		verb := payment.VerbResume
		if paused {
			verb = payment.VerbPause
		}
		t.addEvent(0, 0, payment.Event{Cause: cause, Verb: verb})
		return nil, nil
	})
}
