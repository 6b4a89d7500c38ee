package repeat

import (
	"cmp"
	"slices"
)

// A Pool lets candidates share their equal parts. The zero value shares standings alone.
type Pool struct {
	// terms is sorted by Exact. A map would take much of the memory that sharing saves.
	terms     []*terms
	standings map[standing]*standing
}

// NewPool returns a pool that also shares the terms of some candidates.
func NewPool(with []Candidate) *Pool {
	p := &Pool{terms: make([]*terms, len(with))}
	for i := range with {
		p.terms[i] = with[i].terms
	}
	slices.SortFunc(p.terms, compareExact)
	return p
}

func compareExact(a, b *terms) int { return cmp.Compare(a.Exact, b.Exact) }

// Share returns an equal candidate, made of the pool's parts where it has them.
func (p *Pool) Share(c Candidate) Candidate {
	if i, found := slices.BinarySearchFunc(p.terms, c.terms, compareExact); found && *p.terms[i] == *c.terms {
		c.terms = p.terms[i]
	}
	c.standing = p.shareStanding(c.standing)
	return c
}

func (p *Pool) shareStanding(s *standing) *standing {
	if s.original != 0 || s.Resends != 0 {
		return s // It names one payment, so no other is like it.
	}
	if known := p.standings[*s]; known != nil {
		return known
	}
	if p.standings == nil {
		p.standings = map[standing]*standing{}
	}
	p.standings[*s] = s
	return s
}
