package repeat

import (
	"reflect"
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

func TestAPoolSharesWhatIsEqualAndChangesNothing(t *testing.T) {
	batch := &payment.BatchHeader{}
	line := func(number int64, name string, state payment.State) Candidate {
		return NewCandidate(&payment.Entry{
			Number: number, Batch: batch, PayeeName: name, AmountCents: 100, Status: payment.Status{State: state, Date: "2026-03-02"},
			Fingerprint: fingerprint.Fingerprint{Exact: 7, Reference: fingerprint.Hash(len(name))},
		}, nil, 0)
	}
	first := line(1, "ANA", payment.Settled)
	pool := NewPool([]Candidate{first})
	lines := []Candidate{line(2, "ANA", payment.Pending), line(3, "BENTO", payment.Pending), line(4, "ANA", payment.Held)}
	var shared []Candidate
	for _, c := range lines {
		shared = append(shared, pool.Share(c))
	}
	if !reflect.DeepEqual(shared, lines) {
		t.Error("sharing changed a candidate")
	}
	if shared[0].terms != first.terms || shared[0].standing != shared[1].standing {
		t.Error("equal parts are not shared")
	}
	if (Labels{3}).Mark(shared); !shared[0].label || shared[1].label {
		t.Error("a label must mark its own line, and no other that shares its standing")
	}
}

func TestACandidateKeepsItsWholeFingerprint(t *testing.T) {
	var want fingerprint.Fingerprint
	stored := want.Append(nil)
	for i := range stored {
		stored[i] = byte(len(stored) - i)
	}
	want.Decode(stored)
	c := NewCandidate(&payment.Entry{Batch: &payment.BatchHeader{}, Fingerprint: want}, nil, 0)
	if got := *c.Fingerprint(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
