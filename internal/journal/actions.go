package journal

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/payment"
)

// Actions yields the audit trail of a span of time.
func (s Scoped) Actions(ctx context.Context, from, to time.Time) iter.Seq2[audit.Line, error] {
	return func(yield func(audit.Line, error) bool) {
		for after := (audit.Position{sqldb.Millis(from)}); ; {
			page, err := s.ActionsAfter(ctx, after, to, pageSize)
			if err != nil {
				yield(audit.Line{}, err)
				return
			}
			for _, line := range page {
				if after = line.Position; !yield(line, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// ActionsAfter returns a page of the audit trail: what people and payers' files did to batches, merged with
// the entries that belong to no batch. Those are no one payer's, so a scope that is narrower than a customer has none.
func (s Scoped) ActionsAfter(ctx context.Context, after audit.Position, until time.Time, limit int) (lines []audit.Line, err error) {
	if s.scope.Payer == "" && !s.scope.Limited() {
		if lines, err = trail.Read(ctx, s.journal, s.scope.Customer, after, until, limit); err != nil {
			return nil, err
		}
	}
	events, err := sqldb.All(ctx, s.journal, eventTargets, selectEvents+s.where()+`(at, revision, position) > (?, ?, ?) AND at < ?
		AND actor NOT IN (?, ?) ORDER BY at, revision, position LIMIT ?`,
		s.args(after[0], after[1], after[2], sqldb.Millis(until), payment.ActorSystem, payment.ActorRail, limit)...)
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		if err := s.journal.nameSubject(ctx, e); err != nil {
			return nil, err
		}
		lines = append(lines, audit.Line{Event: e.Event, Position: audit.Position{sqldb.Millis(e.At), e.revision, e.position}})
	}
	slices.SortFunc(lines, func(a, b audit.Line) int { return a.Position.Compare(b.Position) })
	lines = lines[:min(limit, len(lines))]
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		words := strings.Fields(line.Subject)
		for i, word := range words {
			words[i] = directory.NameOf(word)
		}
		lines[i].ActorName, lines[i].SubjectName = directory.NameOf(line.Actor), strings.Join(words, " ")
	}
	return lines, nil
}
