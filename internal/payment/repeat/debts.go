package repeat

// debts groups the payments that were found to repeat one another, directly or through others. A
// line whose amount was mended may look nothing like its first version, and be tied to it only by the second.
// It is a union-find: each payment leads to another of its group, and the last stands for them all.
type debts map[int64]int64

// debtsOf leaves apart the pairs that a person chose to pay both of.
func debtsOf(candidates []Candidate) debts {
	d := debts{}
	for i := range candidates {
		c := &candidates[i]
		if c.original == 0 || c.acceptedOriginal || c.FailedCancellation {
			continue
		}
		if own, original := d.find(c.Number), d.find(c.original); own != original {
			d[own] = original
		}
	}
	return d
}

// find returns the payment that stands for a payment's group.
func (d debts) find(number int64) int64 {
	last := number
	for d[last] != 0 {
		last = d[last]
	}
	for number != last {
		next := d[number]
		d[number], number = last, next
	}
	return last
}

// goneAhead maps each group to one of the candidates that is paid, or will be with no further word on repeats.
func (d debts) goneAhead(candidates []Candidate) map[int64]int64 {
	ahead := map[int64]int64{}
	for i := range candidates {
		if c := &candidates[i]; c.Live && !c.heldAsRepeat {
			ahead[d.find(c.Number)] = c.Number
		}
	}
	return ahead
}
