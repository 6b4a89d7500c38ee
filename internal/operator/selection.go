package operator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"

	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/message"
)

// A selection is the payments that a decision on a batch is meant for, as one reading of the batch found them.
type selection struct {
	numbers []int64
	// etags has one element for each of numbers. It is empty for an action that only stops payments, or asks about them.
	etags []etag.Tag
	// dropped are payments of an earlier version of the batch.
	dropped []int64
	// etag is a digest of all of the above, and of whatever people have done to the batch.
	etag etag.Tag

	labels repeat.Labels
	// repeats is the result of a search made when the journal's match epoch was matchEpoch.
	repeats    map[int64]payment.Repeat
	matchEpoch int64
	// warning, if set, says why the bank's statement must be checked first.
	warning message.Message
	// replacement is set when the action is a replace with a new version.
	replacement *repeat.Replacement
}

// selectFrom reads a batch. only, unless it is nil, limits the selection to those numbers, in order.
func (s *Service) selectFrom(ctx context.Context, b *payment.Batch, decision *payment.Decision, only []int64) (*selection, error) {
	selected, digest := &selection{}, sha256.New()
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

	search, replacement := newSearch(decision), repeat.NewReplacement(b.VersionOf)
	replacesVersion := decision.Action == payment.Replace && b.VersionOf != 0 && only == nil
	var restore restoreCheck
	for e, err := range s.journal.Entries(ctx, &b.BatchHeader, "", 0) {
		if err != nil {
			return nil, err
		}
		restore.addAny(e)
		if replacesVersion {
			replacement.AddNew(e)
		}
		if _, listed := slices.BinarySearch(only, e.Number); !decision.Concerns(e) || only != nil && !listed {
			continue
		}
		selected.add(e, decision, digest)
		restore.addSelected(e, decision)
		if decision.NeedsRepeatSearch(e) {
			search.Add(e, selected.labels)
		}
	}
	selected.warning = restore.warning(b)
	if replacesVersion {
		if err := s.findDropped(ctx, b, replacement); err != nil {
			return nil, err
		}
		selected.dropped, decision.NothingMissing = replacement.Dropped()
		selected.replacement = replacement
	}
	selected.etag = etag.Of(fmt.Sprintln(decision.Action, lastAction, string(digest.Sum(nil)), selected.dropped, replacement.Corrections))

	related, err := s.journal.Related(ctx, search, repeat.LookbackDays(s.Rules))
	selected.repeats = search.Find(s.Rules, related)
	return selected, err
}

func (s *selection) add(e *payment.Entry, decision *payment.Decision, digest hash.Hash) {
	s.numbers = append(s.numbers, e.Number)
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

func (s *Service) findDropped(ctx context.Context, b *payment.Batch, replacement *repeat.Replacement) error {
	versions, err := s.journal.Versions(ctx, b.VersionOf)
	for _, version := range versions {
		if version.First >= b.First {
			continue
		}
		for e, err := range s.journal.Entries(ctx, &version.BatchHeader, "", 0) {
			if err != nil {
				return err
			}
			replacement.AddEarlier(e)
		}
	}
	return err
}
