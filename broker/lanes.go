package broker

import "math"

// A Lane is one of the queues that messages wait in. Each has a limit, so that
// a few messages need not wait behind many.
type Lane int

// The lanes. The embedded queue stores these values.
const (
	// Items has no limit, and takes every message while there is no consumer.
	Items Lane = iota
	Express
	_ // The embedded queue keeps its dead letters here.
	UpTo100
	UpTo1000
	UpTo10000
	UpTo100000
	// LaneCount is the length of an array that has a place for every lane.
	LaneCount
)

// Lanes lists the lanes, from the lowest limit to the highest.
var Lanes = [...]Lane{Express, UpTo100, UpTo1000, UpTo10000, UpTo100000, Items}

var lanes = [LaneCount]struct {
	name  string
	limit int
}{
	Express:    {"express", 10},
	UpTo100:    {"upto100", 100},
	UpTo1000:   {"upto1000", 1_000},
	UpTo10000:  {"upto10000", 10_000},
	UpTo100000: {"upto100000", 100_000},
	Items:      {"items", math.MaxInt},
}

// String returns the name of the lane's queue, without its prefix.
func (l Lane) String() string { return lanes[l].name }

// Limit is the most messages that one sender should have waiting in the lane. No broker enforces it.
func (l Lane) Limit() int { return lanes[l].limit }

// Depth counts the messages that wait for a consumer, and the dead letters.
type Depth struct {
	Messages [LaneCount]int
	// Consumed reports whether anyone is taking a lane's messages.
	Consumed [LaneCount]bool
	Dead     int
}

// Waiting is the number of messages in all the lanes.
func (d Depth) Waiting() (n int) {
	for _, messages := range d.Messages {
		n += messages
	}
	return n
}

// LaneFor picks the shortest lane whose limit allows n messages, and of two that are
// equally short, the one with the lower limit. If none of them has a consumer, it picks [Items].
func (d Depth) LaneFor(n int) Lane {
	best, found := Items, false
	for _, l := range Lanes {
		if n <= l.Limit() && d.Consumed[l] && (!found || d.Messages[l] < d.Messages[best]) {
			best, found = l, true
		}
	}
	return best
}
