package operator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/kit/room"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/message"
)

// A selection is the payments that a decision on a batch is meant for, as one reading of the batch found them.
type selection struct {
	numbers []int64
	// etags has one element for each of numbers. It is empty for an action that only stops payments, or asks about them.
	etags []etag.Tag
	// toApprove is the scope of those that await approval, in a decision about that.
	toApprove approval.Scope
	// parts are the selections from earlier batches: of the payments that this one's copies
	// stand for or, for a replace, of the corrections that it repeats unchanged.
	parts []part
	// etag is a digest of all of the above, and of whatever people have done to the batch.
	etag etag.Tag

	labels repeat.Labels
	// repeats is the result of a search made when the journal's match epoch was matchEpoch.
	repeats    map[int64]payment.Repeat
	matchEpoch int64
	// warning, if set, says why the bank's statement must be checked first.
	warning message.Message
	// takeover is set when the action is a replace, except in a part.
	takeover *takeover
}

type part struct {
	*selection
	batch *payment.Batch
}

// selectRun selects from every line that a batch orders, whichever batch pays it.
func (s *Service) selectRun(ctx context.Context, b *payment.Batch, decision *payment.Decision) (*selection, error) {
	selected, err := s.selectFrom(ctx, b, decision, nil)
	if err != nil {
		return nil, err
	}
	var shares []journal.Share
	if decision.Action == payment.Replace {
		t, err := s.planTakeover(ctx, b)
		if err != nil {
			return nil, err
		}
		decision.NothingMissing, decision.RunHolds, decision.DroppedHolds = t.NothingMissing, t.holds, t.DroppedHolds
		selected.takeover, selected.etag = t, etag.Of(fmt.Sprintln(selected.etag, t.Dropped))
		if shares, err = s.journal.Shares(ctx, t.corrections); err != nil {
			return nil, err
		}
	} else if shares, err = s.journal.Copied(ctx, b); err != nil {
		return nil, err
	}
	for _, share := range shares {
		of, err := s.selectFrom(ctx, share.Batch, decision, share.Numbers)
		if err != nil {
			return nil, err
		}
		selected.parts, selected.etag = append(selected.parts, part{of, share.Batch}), etag.Of(fmt.Sprintln(selected.etag, of.etag))
		if selected.warning.IsZero() {
			selected.warning = of.warning
		}
	}
	return selected, nil
}

// selectFrom reads a batch. only, unless it is nil, limits the selection to those numbers, in order.
func (s *Service) selectFrom(ctx context.Context, b *payment.Batch, decision *payment.Decision, only []int64) (*selection, error) {
	selected, digest := &selection{repeats: map[int64]payment.Repeat{}}, sha256.New()
	lastAction, err := s.journal.LastAction(ctx, &b.BatchHeader)
	if err != nil {
		return nil, err
	}
	if selected.labels, err = s.journal.Labels(ctx, &b.BatchHeader); err != nil {
		return nil, err
	}
	if selected.matchEpoch, err = s.journal.MatchEpoch(ctx); err != nil {
		return nil, err
	}

	search := newSearch(decision)
	var restore restoreCheck
	for e, err := range s.journal.Entries(ctx, &b.BatchHeader, "", 0) {
		if err != nil {
			return nil, err
		}
		restore.addAny(e)
		if _, listed := slices.BinarySearch(only, e.Number); !decision.Concerns(e) || only != nil && !listed {
			continue
		}
		selected.add(e, decision, digest)
		restore.addSelected(e, decision)
		if decision.NeedsRepeatSearch(e) {
			search.Add(e, selected.labels)
		}
		// A search takes several hundred bytes for each payment, so a large batch is searched in parts.
		if len(search.Payments) == journal.PaymentsPerSearch {
			if err := s.addRepeats(ctx, selected, search); err != nil {
				return nil, err
			}
			search = newSearch(decision)
		}
	}
	selected.warning = restore.warning(b)
	selected.etag = etag.Of(fmt.Sprintln(decision.Action, lastAction, string(digest.Sum(nil))))
	return selected, s.addRepeats(ctx, selected, search)
}

// addRepeats makes a search, and adds what it finds to a selection.
func (s *Service) addRepeats(ctx context.Context, selected *selection, search *repeat.Search) error {
	if len(search.Payments) == 0 {
		return nil
	}
	free, err := room.Take(ctx, len(search.Payments))
	if err != nil {
		return err
	}
	defer free()
	related, err := s.journal.Related(ctx, search, repeat.LookbackDays(s.Rules))
	maps.Copy(selected.repeats, search.Find(s.Rules, related))
	return err
}

func (s *selection) add(e *payment.Entry, decision *payment.Decision, digest hash.Hash) {
	s.numbers = append(s.numbers, e.Number)
	if decision.Approves() || decision.Declines {
		s.toApprove.Add(e)
	}
	if !decision.Action.Stops() && decision.Action != payment.Recheck {
		s.etags = append(s.etags, e.ETag())
	}
	// A decision to stop payments stays valid while they settle, so their ETags are
	// left out of the digest, unless a restore has left it unknown whether they were paid.
	restored := e.Holds&payment.HoldRestore != 0
	if (!decision.Action.Stops() || restored) && decision.Action != payment.Recheck {
		_, _ = fmt.Fprint(digest, e.ETag())
	}
}
