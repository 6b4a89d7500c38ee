package splitter_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"iter"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func batchOf(total int) splitter.Batch {
	return splitter.Batch{ID: "folha", Key: splitter.NewKey(rig.Payer, "folha", sha256.Sum256(nil)), Total: total, Date: "2027-01-05"}
}

func inputs(n int, pulled *int) iter.Seq2[splitter.Input, error] {
	return func(yield func(splitter.Input, error) bool) {
		for *pulled < n {
			*pulled++
			if !yield(splitter.Input{Details: splitter.Details{Payment: splitter.Payment{AmountCents: int64(*pulled)}}}, nil) {
				return
			}
		}
	}
}

func TestSplit_NumbersItemsAndPullsOneOrderForEach(t *testing.T) {
	const total = 70_000 // past two bytes of sequence
	pulled, ids := 0, map[splitter.PaymentID]bool{}
	for item, err := range splitter.Split(batchOf(total), inputs(total, &pulled)) {
		rig.Must(t, err)
		ids[item.PaymentID] = true
		key, sequence := item.PaymentID.Locate()
		if item.Sequence != len(ids) || pulled != item.Sequence || item.Total != total || item.BatchID != "folha" ||
			item.Payment.AmountCents != int64(item.Sequence) || item.Payment.Date != "2027-01-05" || item.Attempt != 1 ||
			key != batchOf(total).Key || sequence != item.Sequence {
			t.Fatalf("item %d, with %d orders pulled: %+v", len(ids), pulled, item)
		}
	}
	rig.Equal(t, "distinct ids", len(ids), total)
}

func TestSplit_FailsUnlessTheTotalIsRight(t *testing.T) {
	for _, orders := range []int{2, 4} {
		var last error
		for item, err := range splitter.Split(batchOf(3), inputs(orders, new(int))) {
			last = err
			if item.Sequence > 3 {
				t.Fatal("an item past the total")
			}
		}
		if last == nil {
			t.Fatalf("%d orders passed for 3", orders)
		}
	}
}

func TestPaymentID_DependsOnPayerIDAndContent(t *testing.T) {
	content := sha256.Sum256(nil)
	id := splitter.NewKey(rig.Payer, "folha", content).PaymentID(1)
	// Rails remember these ids. If this one changes, a replayed batch is paid again.
	rig.Equal(t, "id", id.String(), "e6b6db53-c429-8e6d-806d-8aae86dab6e6")
	rig.Equal(t, "UUID version", uuid.UUID(id).Version(), 8)
	rig.Equal(t, "UUID variant", uuid.UUID(id).Variant(), uuid.RFC4122)
	for _, other := range []splitter.Key{
		splitter.NewKey("52998224725", "folha", content),
		splitter.NewKey(rig.Payer, "folha2", content),
		splitter.NewKey(rig.Payer, "folha", sha256.Sum256([]byte("x"))),
	} {
		rig.Equal(t, "another batch has the id", other.PaymentID(1) == id, false)
	}
}

func TestMessage_IsTheItemInJSON(t *testing.T) {
	item := splitter.Item{Envelope: new(batchOf(2)).Envelope(2), Details: splitter.Details{
		Payer: splitter.Payer{TaxID: rig.Payer}, Payment: splitter.Payment{Method: splitter.Pix, AmountCents: 5},
	}}
	details, err := json.Marshal(item.Details)
	rig.Must(t, err)
	whole, err := json.Marshal(item)
	rig.Must(t, err)
	m, err := item.Message(string(details))
	rig.Must(t, err)
	rig.Equal(t, "body", string(m.Body), string(whole))
	rig.Equal(t, "ids", m.CorrelationID+" "+m.ID, "folha "+item.PaymentID.String())
}

// tape records the order of sends (s) and confirms (c).
type tape struct {
	events  []string
	failing string
}

func (p *tape) Publish(_ context.Context, _ broker.Lane, m broker.Message) (broker.Confirm, error) {
	p.events = append(p.events, "s"+m.ID)
	return func() error {
		p.events = append(p.events, "c"+m.ID)
		if m.ID == p.failing {
			return errors.New("nack")
		}
		return nil
	}, nil
}

func TestPublish(t *testing.T) {
	for _, c := range []struct {
		name, failing string
		window        int
		stopAfter     int
		events        string
		confirmed     int
	}{
		{name: "each is confirmed before the next", window: 1, events: "s1 c1 s2 c2 s3 c3 s4 c4", confirmed: 4},
		{name: "a window", window: 3, events: "s1 s2 s3 c1 s4 c2 c3 c4", confirmed: 4},
		{name: "only the unbroken prefix counts", window: 3, failing: "2", events: "s1 s2 s3 c1 s4 c2", confirmed: 1},
		{name: "a stop gathers what is out", window: 2, stopAfter: 1, events: "s1 s2 c1 c2", confirmed: 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			publisher, confirmed := &tape{failing: c.failing}, 0
			err := splitter.Publish(ctx, publisher, broker.Items, c.window, func(yield func(broker.Message, error) bool) {
				for n := 1; n <= 4 && yield(broker.Message{ID: strconv.Itoa(n)}, nil); n++ { //nolint:revive // yield is the body.
				}
			}, func() {
				confirmed++
				if confirmed == c.stopAfter {
					stop()
				}
			})
			rig.Equal(t, "events", strings.Join(publisher.events, " "), c.events)
			rig.Equal(t, "confirmed", confirmed, c.confirmed)
			rig.Equal(t, "failed", err != nil, c.confirmed < 4)
		})
	}
}
