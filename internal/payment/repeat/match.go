// Package repeat finds the payments that look like earlier ones, so that a payroll which is sent
// twice is paid once. It only searches: the package payment holds or refuses what it finds. The same
// index also finds the payment that an instruction names. It does no I/O and reads no clock.
//
// The journal stores each payment under a few [MatchKey] values, and loads as a [Candidate] every
// payment that shares a key with a new one. [Find] then pairs them by the table in table.go.
package repeat

import (
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// A Match is what the search for repeats found in a new batch.
type Match struct {
	// VersionOf is the batch that it is a new version of, if any.
	VersionOf *payment.BatchHeader
	// Repeats are in the batch's order.
	Repeats []payment.Repeat
}

// A LiveCounter returns the versions of a batch so far, itself included, by
// their First, and how many live payments they have between them.
type LiveCounter func(*payment.BatchHeader) (versions []int64, live int, err error)

// minJSONMatches is the fewest matches at which those between JSON payments with different
// references count towards a batch being a new version.
const minJSONMatches = 10

// Find compares all of a new batch's payments with the candidates from other
// batches, and with failed cancellations, its own among them.
func Find(r *payment.Rules, batch, others []Candidate, countLive LiveCounter) (Match, error) {
	if len(batch) == 0 {
		return Match{}, nil
	}
	p := newPairing(batch, others)
	p.matchTable(r)
	var match Match
	if slices.Contains(r.HoldRepeats, account.SameBatch) {
		p.match(&looseRow)
		var err error
		if match.VersionOf, err = p.versionOfAny(countLive); err != nil {
			return Match{}, err
		}
	}
	holdUnmatched := false
	if match.VersionOf == nil {
		p.unmatch(&looseRow)
	} else {
		versions, live, err := countLive(match.VersionOf)
		if err != nil {
			return Match{}, err
		}
		// Only if nothing is missing from the new version are its other payments surely additions.
		holdUnmatched = p.matchesIn(versions) < live
	}
	if slices.Contains(r.HoldRepeats, account.SameBatch) && !holdUnmatched {
		p.matchOtherVersions(r, match.VersionOf)
	}
	p.match(new(cancellationRow(calendar.DayOf(batch[0].Batch.Date))))

	damaged := damagedByAmount(others)
	for i, pair := range p.pairs {
		switch original := damaged[batch[i].AmountCents]; {
		case pair.row != nil:
			match.Repeats = append(match.Repeats, payment.Repeat{Number: batch[i].Number, Original: pair.earlier.Number, IsCopy: pair.row.rule == exactCopy})
		case original != 0:
			match.Repeats = append(match.Repeats, payment.Repeat{Number: batch[i].Number, Original: original})
		case holdUnmatched:
			match.Repeats = append(match.Repeats, payment.Repeat{Number: batch[i].Number})
		}
	}
	return match, nil
}

// A matchCount counts the matches with one earlier batch. differentReferences counts those
// between JSON payments with different references.
type matchCount struct {
	batch                    *payment.BatchHeader
	all, differentReferences int
}

func (c matchCount) makesVersion(size int) bool {
	if c.all < minJSONMatches {
		return 2*(c.all-c.differentReferences) >= size
	}
	return 2*c.all >= size
}

// countMatches returns the counts by each batch's First.
func (p *pairing) countMatches() map[int64]matchCount {
	counts := map[int64]matchCount{}
	for i, pair := range p.pairs {
		if pair.row == nil {
			continue
		}
		later, earlier := &p.later[i], pair.earlier
		c := counts[earlier.Batch.First]
		c.batch, c.all = earlier.Batch, c.all+1
		if later.Batch.Format == payment.JSON && earlier.Batch.Format == payment.JSON &&
			later.reference() != 0 && earlier.reference() != 0 && later.Reference != earlier.Reference {
			c.differentReferences++
		}
		counts[earlier.Batch.First] = c
	}
	return counts
}

// versionOf returns the batch that at least half of the later payments match, if there is one.
func (p *pairing) versionOf() *payment.BatchHeader {
	var newest *payment.BatchHeader
	for _, c := range p.countMatches() {
		if c.makesVersion(len(p.later)) && (newest == nil || c.batch.First > newest.First) {
			newest = c.batch
		}
	}
	return newest
}

// versionOfAny is versionOf, but if need be it counts a batch and its new versions as one:
// after a correction, the live payments are spread over those versions.
func (p *pairing) versionOfAny(countLive LiveCounter) (*payment.BatchHeader, error) {
	newest, counts := p.versionOf(), p.countMatches()
	matches := 0
	for _, c := range counts {
		matches += c.all
	}
	if newest != nil || 2*matches < len(p.later) {
		return newest, nil
	}
	for _, c := range counts {
		versions, _, err := countLive(c.batch)
		if err != nil {
			return nil, err
		}
		var together matchCount
		for _, first := range versions {
			together.all += counts[first].all
			together.differentReferences += counts[first].differentReferences
		}
		if together.makesVersion(len(p.later)) && (newest == nil || c.batch.First > newest.First) {
			newest = c.batch
		}
	}
	return newest, nil
}

// matchOtherVersions compares the batch with each earlier one alone, apart from the one
// that it is known to be a version of. Matches are one for one, newest batch first, so
// when a batch was exported several times the matches are divided among its versions. That
// can hide the version with the payment that a corrected line replaces.
func (p *pairing) matchOtherVersions(r *payment.Rules, known *payment.BatchHeader) {
	for from, to := 0, 0; from < len(p.earlier); from = to {
		batch := p.earlier[from].Batch
		for to < len(p.earlier) && p.earlier[to].Batch.First == batch.First {
			to++
		}
		// Passing over batches too small to match half keeps the whole search linear.
		if 2*(to-from) < len(p.later) || known != nil && known.First == batch.First {
			continue
		}
		if !slices.ContainsFunc(p.pairs, func(pair pair) bool { return pair.row == nil }) {
			return
		}
		alone := newPairing(p.later, p.earlier[from:to])
		alone.matchTable(r)
		alone.match(&looseRow)
		if alone.versionOf() == nil {
			continue
		}
		alone.match(&payeeRow)
		for i, found := range alone.pairs {
			if found.row != nil && p.pairs[i].row == nil {
				p.pairs[i] = pair{found.earlier, &payeeRow}
			}
		}
	}
}

func (p *pairing) unmatch(row *ruleRow) {
	for i := range p.pairs {
		if p.pairs[i].row == row {
			p.pairs[i] = pair{}
		}
	}
}

func (p *pairing) matchesIn(batches []int64) int {
	count := 0
	for _, pair := range p.pairs {
		if pair.row != nil && slices.Contains(batches, pair.earlier.Batch.First) {
			count++
		}
	}
	return count
}

// damagedByAmount maps an amount to a live candidate that damage has left with no fingerprint.
// Such a candidate shares a match key with some later payment, and only its amount can say which.
func damagedByAmount(candidates []Candidate) map[int64]int64 {
	damaged := map[int64]int64{}
	for i := range candidates {
		if c := &candidates[i]; c.Live && c.Fingerprint == (fingerprint.Fingerprint{}) {
			damaged[c.AmountCents] = c.Number
		}
	}
	return damaged
}
