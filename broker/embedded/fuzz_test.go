package embedded

import (
	"reflect"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/broker"
)

// FuzzBlock requires that any data either fails to decode, or gives messages that can be stored again.
func FuzzBlock(f *testing.F) {
	var seed encoder
	seed.add(&stored{id: 1, publishedAt: 2, Message: broker.Message{ID: "id", CorrelationID: "batch", Body: []byte("{}")}})
	for length := range len(seed.plain) + 1 {
		f.Add(seed.plain[:length])
	}
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0x0f})
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, s2.Encode(nil, input)} {
			messages, err := new(decoder).decode(data)
			if err != nil {
				continue
			}
			var e encoder
			for i := range messages {
				e.add(&messages[i])
			}
			if again, err := new(decoder).decode(e.finish()); err != nil || !reflect.DeepEqual(again, messages) {
				t.Fatalf("got %v and %v, want %v", again, err, messages)
			}
		}
	})
}
