package repeat

import (
	"cmp"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/splitter"
)

// mendedRow matches a line whose amount was mended, unless references show two debts.
var mendedRow = likeness{joins: byPayeeNotBarcodes, days: correctionDays, fits: unidentified}

// A SubstituteSearch finds, for the unpaid payments of one batch, the live payments of
// other batches that may pay the same debts. It is the search that a retry makes, but with
// every rule on, since what it passes is offered for sending again.
type SubstituteSearch struct {
	Search
	// originals has the payment that each was held or refused as a repeat of.
	originals map[int64]int64
	// unidentified has those whose line may be mended into one that shares only the name and the amount.
	unidentified map[nameAndAmount][]int64
}

type nameAndAmount struct {
	letters string
	cents   int64
}

// nameAndAmountOf keeps only as much of a name as CNAB's 30 columns surely do.
func nameAndAmountOf(details *splitter.Details) nameAndAmount {
	const kept = 20
	letters := fingerprint.LettersOf(details.Payment.Payee.Name)
	return nameAndAmount{letters[:min(len(letters), kept)], details.Payment.AmountCents}
}

// NewSubstituteSearch returns an empty search.
func NewSubstituteSearch(today calendar.Day) *SubstituteSearch {
	return &SubstituteSearch{Search{Action: payment.Retry, Today: today}, map[int64]int64{}, map[nameAndAmount][]int64{}}
}

// Add includes an unpaid payment.
func (s *SubstituteSearch) Add(e *payment.Entry, labels Labels) {
	s.Search.Add(e, labels)
	// One that was refused for its date may have none, or one that is far off.
	s.Payments[len(s.Payments)-1].dates.add(calendar.DayOf(e.Batch.Date))
	if e.Original() != 0 && !e.Accepts(e.Original()) {
		s.originals[e.Number] = e.Original()
	}
	if e.Fingerprint.Document != 0 && e.Comparable() {
		return
	}
	if details, err := e.Details(); err == nil && details.Payment.Payee.Name != "" {
		key := nameAndAmountOf(&details)
		s.unidentified[key] = append(s.unidentified[key], e.Number)
	}
}

// AmountsToSeek lists the amounts of the payments that are worth passing to [SubstituteSearch.MatchByName].
func (s *SubstituteSearch) AmountsToSeek() (cents []int64) {
	for key := range s.unidentified {
		cents = append(cents, key.cents)
	}
	slices.Sort(cents)
	return slices.Compact(cents)
}

// MatchByName adds to substitutes a live payment of a later batch that has the name and the amount of an unpaid one.
func (s *SubstituteSearch) MatchByName(later *payment.Entry, substitutes map[int64]int64) {
	details, err := later.Details()
	if err != nil || details.Resends != 0 { // A resend says itself which payment it is for.
		return
	}
	key := nameAndAmountOf(&details)
	if unpaid := s.unidentified[key]; len(unpaid) > 0 {
		substitutes[unpaid[0]], s.unidentified[key] = cmp.Or(substitutes[unpaid[0]], later.Number), unpaid[1:]
	}
}

// Substitutes returns the number of each payment's substitute, if it has one. related is as for [Search.Find].
func (s *SubstituteSearch) Substitutes(r *payment.Rules, related []Candidate) map[int64]int64 {
	substitutes := map[int64]int64{}
	if len(s.Payments) == 0 {
		return substitutes
	}
	paired, batch := s.alreadyPaired(related), s.Payments[0].Batch
	live := map[int64]bool{}
	related = slices.DeleteFunc(related, func(c Candidate) bool {
		if !c.Live || batch.Contains(c.Number) {
			return true
		}
		live[c.Number] = true
		if batch.Contains(c.original) && !c.acceptedOriginal {
			substitutes[c.original] = c.Number
		}
		return paired[c.Number]
	})
	for number, original := range s.originals {
		if live[original] {
			substitutes[number] = original
		}
	}

	everyRule := payment.Rules{HoldRepeats: account.HoldingRules, RepeatDays: r.RepeatDays}
	p := newPairing(s.Payments, related)
	p.matchAlone(&everyRule)
	p.match(&sameAmountNearby)
	p.match(&mendedRow)
	for i, pair := range p.pairs {
		if pair.like != nil {
			substitutes[s.Payments[i].Number] = pair.earlier.Number
		}
	}
	return substitutes
}
