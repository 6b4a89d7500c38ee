package dispatch

import (
	"cmp"
	"context"
	"slices"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
)

// changesPerTransaction is smaller than chunkSize, since each change may write two payments and their events.
const changesPerTransaction = 500

func (s *Stager) applyInstructions(ctx context.Context, rules *payment.Rules, b *payment.Batch) error {
	candidates, err := s.Journal.Targets(ctx, &b.Identity, rules.LookbackDays())
	if err != nil {
		return err
	}
	targets := payment.NewTargets(&b.Identity, candidates)
	var instructions, toRead []int64
	found := map[int64]payment.Target{}
	apply := func() error {
		err := s.Journal.EditUnsealed(ctx, &b.Identity, toRead, func(editor *journal.Editor) error {
			return editor.Each(instructions, func(e *payment.Entry) error {
				return rules.Apply(e, found[e.Number], b.AfterRestore, editor.Load, s.Now())
			})
		})
		instructions, toRead = nil, nil
		clear(found)
		return err
	}
	for instruction, err := range s.Journal.Instructions(ctx, &b.Identity) {
		if err != nil {
			return err
		}
		details, err := instruction.Details()
		if err != nil {
			return err
		}
		target := targets.Find(instruction, &details)
		found[instruction.Number] = target
		instructions, toRead = append(instructions, instruction.Number), append(toRead, instruction.Number, target.Number)
		if len(instructions) == changesPerTransaction {
			if err := apply(); err != nil {
				return err
			}
		}
	}
	return apply()
}

// judgeRepeats finds and marks the payments that repeat earlier ones. If this batch
// is a new version of another, it returns that batch's First; otherwise zero.
func (s *Stager) judgeRepeats(ctx context.Context, rules *payment.Rules, b *payment.Batch) (versionOf int64, err error) {
	own, others, err := s.Journal.IndexAndFindCandidates(ctx, &b.Identity, rules.LookbackDays())
	if err != nil {
		return 0, err
	}
	match, err := cmp.Or[Matcher](s.Matcher, rules).Match(own, others, func(earlier *payment.Identity) (versions []int64, live int, err error) {
		batches, err := s.Journal.Family(ctx, earlier)
		for _, version := range batches {
			versions, live = append(versions, version.First), live+version.Live()
		}
		return versions, live, err
	})
	if err != nil {
		return 0, err
	}
	for repeats := range slices.Chunk(match.Repeats, changesPerTransaction) {
		var toRead []int64
		for _, repeat := range repeats {
			toRead = append(toRead, repeat.Number, repeat.Original)
		}
		err := s.Journal.EditUnsealed(ctx, &b.Identity, toRead, func(editor *journal.Editor) error {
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
	if b.AfterRestore {
		err = s.doubtEarlierVersions(ctx, &b.Identity, &match, family)
	}
	return family[len(family)-1].First, err
}
