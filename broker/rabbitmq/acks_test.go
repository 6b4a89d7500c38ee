package rabbitmq

import (
	"fmt"
	"testing"
)

// frames receives what an acker sends.
type frames chan string

func (f frames) Ack(tag uint64, multiple bool) error {
	f <- fmt.Sprint("ack ", tag, " ", multiple)
	return nil
}

func (f frames) Reject(tag uint64, _ bool) error {
	f <- fmt.Sprint("reject ", tag)
	return nil
}

func TestAcker(t *testing.T) {
	sent := make(frames, 10)
	a := newAcker(sent, 100)
	for tag := range uint64(6) {
		a.delivered(tag + 1)
	}
	expect := func(err error, want ...string) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		for _, frame := range want {
			if got := <-sent; got != frame {
				t.Fatalf("sent %q, want %q", got, frame)
			}
		}
	}
	expect(a.ack(2), "ack 2 false")
	expect(a.ack(2))
	expect(a.reject(3), "reject 3")
	expect(a.ack(1), "ack 1 true")

	a.unfinished, a.finished = []uint64{7}, []uint64{8, 6, 4, 5}
	a.flush()
	expect(nil, "ack 6 true", "ack 8 false")
}
