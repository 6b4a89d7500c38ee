package repeat

import (
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// A Search searches for repeats again, for payments of one batch that a person is
// about to release, replace or retry: others may have been accepted, or have been retried,
// since they were first compared.
type Search struct {
	Action payment.Action
	Today  calendar.Day
	// Payments are those that the action is for.
	Payments []Candidate
	accepted []int64
	pool     Pool
}

// Add includes a payment in the search.
func (s *Search) Add(e *payment.Entry, labels Labels) {
	c := NewCandidate(e, labels, s.Today)
	if s.Action == payment.Retry {
		// What a person accepted for an earlier attempt does not carry over to this one.
		c.dates.add(max(s.Today, c.due))
		c.dates.everyDayBetween, c.original = true, 0
	} else {
		s.accepted = append(s.accepted, e.Accepted()...)
		// A hold that names no payment, such as an archive's, has shown the person nothing in the journal to answer for.
		c.answered = s.Action == payment.Release && c.heldAsRepeat && c.original != 0 && !c.retried && !e.WasHeldByRestore()
	}
	s.Payments = append(s.Payments, s.pool.Share(c))
}

// Find returns the repeats that a search finds, by payment. related are the
// entries, in any state and batch, that share a match key with its payments.
func (s *Search) Find(r *payment.Rules, related []Candidate) map[int64]payment.Repeat {
	if len(related) == 0 {
		return nil
	}
	if s.Action != payment.Retry {
		learnHabits(s.Payments, related)
	}
	s.doubtAnswers(related)
	paired := s.alreadyPaired(related)
	debts := debtsOf(related)
	others := slices.DeleteFunc(related, func(c Candidate) bool {
		return paired[c.Number] || c.Batch.First == s.Payments[0].Batch.First && !c.FailedCancellation
	})
	p := newPairing(s.Payments, others)
	p.matchAlone(r)
	if s.Action == payment.Retry {
		if slices.Contains(r.HoldRepeats, account.SameBatch) {
			p.match(&sameAmountNearby)
		}
		p.match(afterFailedCancellation(s.Today))
	}
	repeats, damaged := map[int64]payment.Repeat{}, damagedByAmount(others)
	goneAhead := debts.goneAhead(others)
	for i, pair := range p.pairs {
		if number := s.Payments[i].Number; pair.like != nil {
			if pair.like.why == payment.Identical && s.Payments[i].Payer == pair.earlier.Payer {
				pair.like = &copied
			}
			repeats[number] = pair.repeat(&s.Payments[i])
		} else if original := damaged[s.Payments[i].AmountCents]; original != 0 {
			repeats[number] = payment.Repeat{Number: number, Original: original}
		} else if version := goneAhead[debts.find(number)]; version != 0 && !s.Payments[i].answered {
			repeats[number] = payment.Repeat{Number: number, Original: version}
		}
	}
	return repeats
}

// doubtAnswers takes back the answer for a payment whose original has gone unpaid: to release
// that one is no choice to pay twice.
func (s *Search) doubtAnswers(related []Candidate) {
	unpaid := map[int64]bool{}
	for i := range related {
		if !related[i].Live {
			unpaid[related[i].Number] = true
		}
	}
	for i := range s.Payments {
		if c := &s.Payments[i]; c.answered && unpaid[c.original] {
			doubted := *c.standing
			doubted.answered = false
			c.standing = &doubted
		}
	}
}

// alreadyPaired returns the payments that cannot be a new original: those that the person
// is deciding on or has already accepted, and those that are matched to another payment of
// the same batch, since matches are one for one.
func (s *Search) alreadyPaired(related []Candidate) map[int64]bool {
	batch := s.Payments[0].Batch
	paired, moving, originals := map[int64]bool{}, map[int64]bool{}, map[int64]int64{}
	for _, number := range s.accepted {
		paired[number] = true
	}
	for i := range s.Payments {
		moving[s.Payments[i].Number] = true
	}
	for i := range related {
		c := &related[i]
		switch {
		case c.original == 0 || c.FailedCancellation:
		case c.Batch.First == batch.First && !moving[c.Number]:
			paired[c.original] = true
		case batch.Contains(c.original) && !moving[c.original]:
			paired[c.Number] = true
		case !c.acceptedOriginal:
			originals[c.Number] = c.original
		}
	}
	for i := range s.Payments {
		// A replacement also cancels what its original repeats in turn.
		for number := s.Payments[i].original; number != 0; {
			paired[number] = true
			next := originals[number]
			delete(originals, number)
			if s.Action != payment.Replace {
				break
			}
			number = next
		}
	}
	return paired
}
