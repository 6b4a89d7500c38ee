package rabbitmq

import (
	"slices"
	"sync"
	"time"
)

// maxAckDelay is the longest that an ack waits for others to go with.
const maxAckDelay = time.Millisecond

// A settler is the part of an AMQP channel that settles deliveries.
type settler interface {
	Ack(tag uint64, multiple bool) error
	Reject(tag uint64, requeue bool) error
}

// An acker gathers a channel's acks, since RabbitMQ spends about as much on one
// that covers many deliveries as on one that covers one.
type acker struct {
	channel settler
	// enough is how many acks are sent without waiting for more.
	enough int

	mu sync.Mutex
	// unfinished is in order. The prefetch bounds both.
	unfinished, finished []uint64
}

// newAcker holds back less than a quarter of the prefetch, so that deliveries keep coming.
func newAcker(channel settler, prefetch int) *acker {
	return &acker{channel: channel, enough: prefetch / 4}
}

// delivered must be told of each tag, in order, before it is settled.
func (a *acker) delivered(tag uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unfinished = append(a.unfinished, tag)
}

func (a *acker) ack(tag uint64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.finish(tag) {
		return nil
	}
	a.finished = append(a.finished, tag)
	if len(a.finished) >= a.enough {
		return a.send()
	}
	if len(a.finished) == 1 {
		time.AfterFunc(maxAckDelay, a.flush)
	}
	return nil
}

// reject sends under the lock, so that no ack that covers the tag can go first.
func (a *acker) reject(tag uint64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.finish(tag) {
		return nil
	}
	return a.channel.Reject(tag, false)
}

// finish reports false for a tag that was finished before.
func (a *acker) finish(tag uint64) bool {
	i, found := slices.BinarySearch(a.unfinished, tag)
	if found {
		a.unfinished = slices.Delete(a.unfinished, i, i+1)
	}
	return found
}

func (a *acker) flush() {
	a.mu.Lock()
	defer a.mu.Unlock()
	_ = a.send() // It fails only with the channel, whose deliveries then come again.
}

// send covers with one ack all that precede the oldest unfinished delivery, and acks the rest one by one.
func (a *acker) send() error {
	tags := a.finished
	a.finished = a.finished[:0]
	slices.Sort(tags)
	run := len(tags)
	if len(a.unfinished) > 0 {
		run, _ = slices.BinarySearch(tags, a.unfinished[0])
	}
	if run > 0 {
		if err := a.channel.Ack(tags[run-1], true); err != nil {
			return err
		}
	}
	for _, tag := range tags[run:] {
		if err := a.channel.Ack(tag, false); err != nil {
			return err
		}
	}
	return nil
}
