package payment

import (
	"cmp"
	"math/bits"
	"strconv"
)

// periodDays makes the days of match keys coarse, so that a payment which goes
// out a day or two late mostly needs no new ones.
const periodDays = 8

// A MatchKey is what the journal indexes a payment under, so that a later one
// finds it as a candidate. How it is derived is part of the stored format.
type MatchKey struct {
	Hash Hash
	// Period is that of the payment's last date.
	Period int
}

// Period returns the number of the span of periodDays days that the day falls in.
func (d Day) Period() int { return int(d) / periodDays }

// referenceKey finds the payments with one reference and amount. It is needed
// only where one of the two has no document: the payee's keys find all the others.
func (c *Candidate) referenceKey(hasDocument bool) Hash {
	key := c.Reference ^ Hash(bits.RotateLeft64(uint64(c.AmountCents), 2)) //nolint:gosec // Only the bits matter.
	if hasDocument {
		key ^= 2
	}
	return key
}

// debtKey finds the payments that resend one payment.
func debtKey(number int64) Hash { return hashOf("resends", strconv.FormatInt(number, 10)) }

// AppendMatchKeys adds the keys that the candidate is found by.
func (c *Candidate) AppendMatchKeys(keys []MatchKey) []MatchKey {
	period := c.dates.last().Period()
	add := func(hash Hash, period int) {
		if hash != 0 {
			keys = append(keys, MatchKey{hash, period})
		}
	}
	add(c.Document, period)
	add(c.Alias, period)
	if c.Charge {
		add(c.Destination, maxDay.Period()) // A barcode repeats on any day.
	} else {
		add(c.Destination, period)
	}
	if c.Reference != 0 && !c.FailedCancellation {
		add(c.referenceKey(c.Document != 0), period)
	}
	if c.Resends != 0 {
		add(debtKey(c.Resends), maxDay.Period())
	}
	return keys
}

// AppendSearchHashes adds the hashes under which its repeats may be found. The one of
// format 1 is worth searching for only in a journal that has such keys.
func (c *Candidate) AppendSearchHashes(hashes []Hash, format1 bool) []Hash {
	for _, hash := range []Hash{c.Document, c.Destination, c.Alias} {
		if hash != 0 {
			hashes = append(hashes, hash)
		}
	}
	if c.Resends != 0 || !c.Live {
		hashes = append(hashes, debtKey(cmp.Or(c.Resends, c.Number)))
	}
	if format1 {
		hashes = append(hashes, c.Format1)
	}
	if c.reference() != 0 {
		hashes = append(hashes, c.referenceKey(false))
		if c.Document == 0 {
			hashes = append(hashes, c.referenceKey(true))
		}
	}
	return hashes
}

// FirstDay is the earliest of its dates.
func (c *Candidate) FirstDay() Day { return c.dates.first() }

// LookbackDays is how many days before a payment's first date its repeats can lie, except for
// barcodes, which have no limit.
func (r *Rules) LookbackDays() int { return max(r.RepeatDays, chargeDays) }

// NeedsNewMatchKeys reports whether a move has given the entry a date beyond the period of
// its match keys.
func (e *Entry) NeedsNewMatchKeys(was *Entry) bool {
	if e.Date == was.Date && e.SentAt.Equal(was.SentAt) && e.SettledAt.Equal(was.SettledAt) {
		return false
	}
	now, before := e.dates(0), was.dates(0)
	return now.last().Period() > before.last().Period()
}
