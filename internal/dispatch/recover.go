package dispatch

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/lifecycle"
)

// recoverAll asks the rail, without paying, about every payment that a restore has put in doubt.
func (s *Stager) recoverAll(ctx context.Context) error {
	for total := 0; ; {
		entries, err := s.Journal.InDoubt(ctx, movesAtOnce)
		if err != nil || len(entries) == 0 {
			if total > 0 && err == nil {
				s.Log.Info("payments in doubt after a restore were dealt with", "count", total, "railAsked", s.Inquirer.CanAsk())
			}
			return err
		}
		var numbers []int64
		responses := map[int64][]lifecycle.Response{}
		for i, found := range s.Inquirer.EveryAttempt(ctx, entries) {
			numbers, responses[entries[i].Number] = append(numbers, entries[i].Number), found
		}
		// At shutdown this saves nothing, so calls that were cut short are made again.
		err = s.Journal.Edit(ctx, numbers, func(editor *journal.Editor) error {
			return editor.Each(numbers, func(e *lifecycle.Entry) error {
				return s.Rules.Recover(e, responses[e.Number], editor.Load, s.Now())
			})
		})
		if err != nil {
			return err
		}
		total += len(entries)
	}
}

// doubtEarlierVersions comes after the repeats are judged, when whatever the
// new version matches is held as a repeat already.
func (s *Stager) doubtEarlierVersions(ctx context.Context, b *lifecycle.Identity, versions []*lifecycle.Batch) error {
	var leftOut []int64
	for _, version := range versions {
		for e, err := range s.Journal.Entries(ctx, &version.Identity, lifecycle.Held, 0) {
			if err != nil {
				return err
			}
			if e.Holds&lifecycle.HoldRepeat == 0 {
				leftOut = append(leftOut, e.Number)
			}
		}
	}
	for numbers := range slices.Chunk(leftOut, movesAtOnce) {
		err := s.Journal.Judge(ctx, b, numbers, func(editor *journal.Editor) error {
			return editor.Each(numbers, func(e *lifecycle.Entry) error {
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
