package stage

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// changesPerTransaction is smaller than chunkSize, since each change may write two payments and their events.
const changesPerTransaction = 500

// liveCounter counts through a function that returns a batch's versions.
func liveCounter(ctx context.Context, familyOf func(context.Context, *payment.BatchHeader) ([]*payment.Batch, error)) repeat.LiveCounter {
	return func(earlier *payment.BatchHeader) (counts []repeat.LiveCount, err error) {
		batches, err := familyOf(ctx, earlier)
		for _, version := range batches {
			held := version.Breakdown.Sum(payment.Filter{Hold: payment.HoldRepeat})
			counts = append(counts, repeat.LiveCount{First: version.First, Live: version.Live(), Held: held.Count})
		}
		return counts, err
	}
}

// judgeRepeats finds and marks the payments that repeat earlier ones. If this batch
// is a new version of another, it returns that batch's number; otherwise zero.
func (s *Stager) judgeRepeats(ctx context.Context, rules *payment.Rules, b *payment.Batch) (versionOf payment.BatchNo, err error) {
	own, others, err := s.Journal.IndexAndFindCandidates(ctx, &b.BatchHeader, repeat.LookbackDays(rules))
	if err != nil {
		return 0, err
	}
	find := s.Matcher
	if find == nil {
		find = repeat.Find
	}
	match, err := find(rules, own, others, liveCounter(ctx, s.Journal.Family))
	if err != nil {
		return 0, err
	}
	for repeats := range slices.Chunk(match.Repeats, changesPerTransaction) {
		var toRead []int64
		for _, repeat := range repeats {
			toRead = append(toRead, repeat.Number, repeat.Original)
		}
		err := s.Journal.EditUnsealed(ctx, &b.BatchHeader, toRead, func(editor *journal.Editor) error {
			for _, repeat := range repeats {
				e, err := editor.Load(repeat.Number)
				if err == nil {
					err = e.ApplyRepeat(repeat, match.VersionOf, editor.Load, s.Now())
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	if match.VersionOf == nil || match.VersionOf.Customer != b.Customer {
		return 0, nil
	}
	family, err := s.Journal.Family(ctx, match.VersionOf)
	if err != nil || len(family) == 0 {
		return 0, err
	}
	return family[len(family)-1].No(), s.doubtEarlierVersions(ctx, &b.BatchHeader, &match, family)
}
