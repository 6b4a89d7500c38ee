package journal

// A numberRange is the payments that a search looks at, with both ends, and the order in which it meets them.
type numberRange struct {
	from, to int64
	rising   bool
}

// direction ends an ORDER BY clause.
func (r numberRange) direction() string {
	if r.rising {
		return ` ASC`
	}
	return ` DESC`
}

// end returns the number that is met last.
func (r numberRange) end() int64 {
	if r.rising {
		return r.to
	}
	return r.from
}

// head returns the part that is met first, of at most a size.
func (r numberRange) head(size int64) numberRange {
	if r.rising {
		r.to = min(r.to, r.from+size-1)
	} else {
		r.from = max(r.from, r.to-size+1)
	}
	return r
}

// after returns the part that is met after a number.
func (r numberRange) after(number int64) numberRange {
	if r.rising {
		r.from = max(r.from, number+1)
	} else {
		r.to = min(r.to, number-1)
	}
	return r
}

func (r numberRange) segments() (segments []int64) {
	for segment := segmentOf(r.from); segment <= segmentOf(r.to); segment++ {
		segments = append(segments, segment)
	}
	return segments
}
