package repeat

// A numberSet has a bit for each payment. A batch's numbers are consecutive, so a million of them take under 1 MB.
type numberSet map[int64]uint64

func (s numberSet) add(number int64) { s[number>>6] |= 1 << (number & 63) }

func (s numberSet) has(number int64) bool { return s[number>>6]&(1<<(number&63)) != 0 }
