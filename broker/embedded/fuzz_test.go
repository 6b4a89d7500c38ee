package embedded

import (
	"bytes"
	"testing"

	"github.com/klauspost/compress/s2"
)

// FuzzBlock requires that any block of format 2 decodes without a panic, and only to ids that it holds.
func FuzzBlock(f *testing.F) {
	seed := []byte("\x02\x04\x04\x0a\x04" + "id" + "batch" + "{}")
	for length := range len(seed) + 1 {
		f.Add(seed[:length])
	}
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0x0f})
	f.Fuzz(func(t *testing.T, plain []byte) {
		decodeBlock(plain)
		for _, m := range decodeBlock(s2.Encode(nil, plain)) {
			if !bytes.Contains(plain, []byte(m.ID+m.CorrelationID)) {
				t.Fatalf("%q does not hold %+v", plain, m)
			}
		}
	})
}
