package repeat

import (
	"cmp"
	"math/bits"
	"strconv"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// periodDays makes the days of match keys coarse, so that a payment which goes
// out a day or two late mostly needs no new ones.
const periodDays = 8

// A MatchKey is what the journal indexes a payment under, so that a later one
// finds it as a candidate. How it is derived is part of the stored format.
type MatchKey struct {
	SearchKey
	// Period is that of the payment's last date.
	Period int
}

// A SearchKey is the part of a [MatchKey] that a later payment must share.
type SearchKey struct {
	// Group keeps each payer group's keys together, or is anyPayer.
	Group uint32
	Hash  fingerprint.Hash
}

// anyPayer is the group of the keys by which one payer's payment may find another's.
const anyPayer = 0

// Period returns the number of the span of periodDays days that the day falls in.
func Period(d calendar.Day) int { return int(d) / periodDays }

// referenceKey finds the payments with one reference and amount, whoever their payee is.
func (c *Candidate) referenceKey(hasDocument bool) SearchKey {
	key := c.Reference ^ fingerprint.Hash(bits.RotateLeft64(uint64(c.AmountCents), 2)) //nolint:gosec // Only the bits matter.
	if hasDocument {
		key ^= 2
	}
	return c.inGroup(key)
}

// nameKey finds the payments with one name and amount. It is needed only where one of
// the two has no document: the payee's keys find all the others.
func (c *Candidate) nameKey(hasDocument bool) SearchKey {
	if hasDocument {
		return c.inGroup(c.nameWithAmount ^ 2)
	}
	return c.inGroup(c.nameWithAmount)
}

// debtKey finds the payments that resend one payment, whichever payer they name.
func debtKey(number int64) SearchKey {
	return SearchKey{anyPayer, fingerprint.HashOf("resends", strconv.FormatInt(number, 10))}
}

// destinationKey has no group if format 1 purged the payment. Its hash then covers its
// lot's payer, but only its file's is still known.
func (c *Candidate) destinationKey() SearchKey {
	if c.Format1 == 0 {
		return SearchKey{anyPayer, c.Destination}
	}
	return c.inGroup(c.Destination)
}

func (c *Candidate) inGroup(hash fingerprint.Hash) SearchKey { return SearchKey{c.Group, hash} }

// AppendMatchKeys adds the keys that the candidate is found by.
func (c *Candidate) AppendMatchKeys(keys []MatchKey) []MatchKey {
	// After a restore, a batch may be accepted long after its dates, and a search goes back only to its acceptance.
	period := Period(max(c.dates.last(), calendar.DayOf(c.Batch.Date)))
	add := func(key SearchKey, period int) {
		if key.Hash != 0 {
			keys = append(keys, MatchKey{key, period})
		}
	}
	add(c.inGroup(c.Document), period)
	add(c.inGroup(c.Alias), period)
	if c.Charge {
		add(c.destinationKey(), Period(calendar.MaxDay)) // A barcode repeats on any day.
	} else {
		add(c.destinationKey(), period)
	}
	if c.Reference != 0 && !c.FailedCancellation {
		add(c.referenceKey(c.Document != 0), period)
	}
	if c.nameWithAmount != 0 && !c.FailedCancellation {
		add(c.nameKey(c.Document != 0), period)
	}
	if c.Resends != 0 {
		add(debtKey(c.Resends), Period(calendar.MaxDay))
	}
	return keys
}

// AppendSearchKeys adds the keys under which its repeats may be found. The one of
// format 1 is worth searching for only in a journal that has such keys.
func (c *Candidate) AppendSearchKeys(keys []SearchKey, format1 bool) []SearchKey {
	for _, hash := range []fingerprint.Hash{c.Document, c.Destination, c.Alias} {
		if hash != 0 {
			keys = append(keys, c.inGroup(hash))
		}
	}
	if c.Resends != 0 || !c.Live {
		keys = append(keys, debtKey(cmp.Or(c.Resends, c.Number)))
	}
	if format1 {
		keys = append(keys, SearchKey{anyPayer, c.Format1})
	}
	if c.reference() != 0 {
		keys = append(keys, c.referenceKey(false), c.referenceKey(true))
	}
	if c.nameWithAmount != 0 {
		keys = append(keys, c.nameKey(false))
		if c.Document == 0 {
			keys = append(keys, c.nameKey(true))
		}
	}
	return keys
}

// FirstDay is the earliest of its dates.
func (c *Candidate) FirstDay() calendar.Day { return c.dates.first() }

// EndedBefore reports whether the payment had its outcome before a day, and nothing that repeats on any day.
func (c *Candidate) EndedBefore(day calendar.Day) bool {
	return !c.open && !c.Charge && c.Resends == 0 && c.dates.last() < day
}

// LookbackDays is how many days before a payment's first date its repeats and its habits can lie, except for
// barcodes and open payments, which have no limit.
func LookbackDays(r *payment.Rules) int { return max(r.RepeatDays, chargeDays, habitDays) }

// NeedsNewMatchKeys reports whether a transition has given the entry a date beyond the period of
// its match keys.
func NeedsNewMatchKeys(e, was *payment.Entry) bool {
	if e.Date == was.Date && e.SentAt.Equal(was.SentAt) && e.SettledAt.Equal(was.SettledAt) {
		return false
	}
	now, before := datesOf(e, 0), datesOf(was, 0)
	return Period(now.last()) > Period(before.last())
}
