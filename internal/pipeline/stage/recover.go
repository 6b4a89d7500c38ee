package stage

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// recoverAll asks the rail, without paying, about every payment that a restore has put in doubt.
func (s *Stager) recoverAll(ctx context.Context) error {
	for total := 0; ; {
		entries, err := s.Journal.InDoubt(ctx, changesPerTransaction)
		if err != nil || len(entries) == 0 {
			if total > 0 && err == nil {
				s.Log.Info("payments in doubt after a restore were dealt with", "count", total, "railAsked", s.Inquirer.CanAsk())
			}
			return err
		}
		var numbers []int64
		responses := map[int64][]payment.Response{}
		for _, e := range entries {
			numbers = append(numbers, e.Number)
		}
		// The rail has never seen a payment that goes by file, and saying so would pass for proof that it is unpaid.
		onRail := slices.DeleteFunc(slices.Clone(entries), func(e *payment.Entry) bool { return e.Batch.Account != "" })
		for i, found := range s.Inquirer.EveryAttempt(ctx, onRail) {
			responses[onRail[i].Number] = found
		}
		// At shutdown this saves nothing, so calls that were cut short are made again.
		err = s.Journal.Edit(ctx, numbers, func(editor *journal.Editor) error {
			return editor.Each(numbers, func(e *payment.Entry) error {
				return s.Rules.Recover(e, responses[e.Number], editor.Load, s.Now())
			})
		})
		if err != nil {
			return err
		}
		total += len(entries)
	}
}

// matchArchives finds a new batch's payments among those that went to a bank after the backup of a restored journal.
func (s *Stager) matchArchives(ctx context.Context, rules *payment.Rules, b *payment.BatchHeader) error {
	if some, err := s.Journal.HasArchivedOrders(ctx); !some {
		return err
	}
	if err := s.Journal.FindInArchive(ctx, b, s.Now()); err != nil {
		return err
	}
	return s.Journal.HoldRepeatsOfArchive(ctx, rules, b, s.Now())
}

// doubtEarlierVersions puts in doubt the payments that a replace with this new
// version would cancel. After a restore, such a replace may have happened already
// and be missing from the journal.
func (s *Stager) doubtEarlierVersions(ctx context.Context, b *payment.BatchHeader, match *repeat.Match, versions []*payment.Batch) error {
	if !b.AfterRestore {
		return nil
	}
	replacement := repeat.NewReplacement(versions[len(versions)-1].No())
	for _, repeat := range match.Repeats {
		replacement.AddMatch(repeat.Original)
	}
	for _, version := range versions {
		for e, err := range s.Journal.Entries(ctx, &version.BatchHeader, "", 0) {
			if err != nil {
				return err
			}
			replacement.AddEarlier(e)
		}
	}
	leftOut, _ := replacement.LeftOut()
	for numbers := range slices.Chunk(leftOut, changesPerTransaction) {
		err := s.Journal.EditUnsealed(ctx, b, numbers, func(editor *journal.Editor) error {
			return editor.Each(numbers, func(e *payment.Entry) error {
				e.DoubtForVersion(s.Now())
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
