package repeat

import (
	"runtime"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// collectAbove is the size of batch from which the index is freed before the repeats are
// listed. The two would otherwise be in memory together, at the process's peak.
const collectAbove = 100_000

// A Match is what the search for repeats found in a new batch.
type Match struct {
	// VersionOf is the batch that it is a new version of, if any.
	VersionOf *payment.BatchHeader
	// Repeats are in the batch's order.
	Repeats []payment.Repeat
}

// Find compares all of a new batch's payments with one another, with the candidates from other
// batches, and with failed cancellations, its own among them.
func Find(r *payment.Rules, batch, others []Candidate, countLive LiveCounter) (Match, error) {
	if len(batch) == 0 {
		return Match{}, nil
	}
	spare := learnHabits(batch, others)
	o := &overlap{pairing: newPairing(batch, others), countLive: countLive, runs: map[int64]*run{}}
	o.index = spare
	o.matchAlone(r)
	measure := o.measure
	if slices.Contains(r.HoldRepeats, account.SameBatch) {
		measure = o.findResent
	}
	if err := measure(); err != nil {
		return Match{}, err
	}
	o.markCopies()
	o.matchTwins(r)
	o.matchAddedMends()
	o.match(afterFailedCancellation(calendar.DayOf(batch[0].Batch.Date)))

	var match Match
	version := o.versionOf()
	if version != nil {
		match.VersionOf = version.newest
	}
	damaged := damagedByAmount(others)
	if len(batch) > collectAbove {
		o.index = nil
		runtime.GC()
	}
	match.Repeats = slices.Grow(match.Repeats, o.countPairs())
	for i, pair := range o.pairs {
		switch c := &batch[i]; {
		case pair.like != nil:
			match.Repeats = append(match.Repeats, pair.repeat(c))
		case damaged[c.AmountCents] != 0:
			match.Repeats = append(match.Repeats, payment.Repeat{Number: c.Number, Original: damaged[c.AmountCents]})
		// Only if nothing is missing from the new version are its other payments surely additions.
		case version != nil && version.matched < version.live && !c.regular:
			match.Repeats = append(match.Repeats, payment.Repeat{Number: c.Number})
		}
	}
	return match, nil
}

// damagedByAmount maps an amount to a live candidate that damage has left with no fingerprint.
// Such a candidate shares a match key with some later payment, and only its amount can say which.
func damagedByAmount(candidates []Candidate) map[int64]int64 {
	damaged := map[int64]int64{}
	for i := range candidates {
		if c := &candidates[i]; c.Live && *c.Fingerprint() == (fingerprint.Fingerprint{}) {
			damaged[c.AmountCents] = c.Number
		}
	}
	return damaged
}
