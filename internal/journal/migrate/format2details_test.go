package migrate

import (
	"encoding/binary"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// FuzzDetailBlock requires that whatever one part of a block holds, the other part is still read.
func FuzzDetailBlock(f *testing.F) {
	text := func(b []byte, text string) []byte { return append(binary.AppendVarint(b, int64(len(text))), text...) }
	stored := fingerprint.Fingerprint{Exact: 7, Bank: 237}
	summaries := text(text(text(binary.AppendVarint(stored.Append(binary.AppendVarint(nil, 3)), 300), "SAL-1"), "52998224725"), "Ana Lima")
	bodies := text(nil, `{"payment":{}}`)
	for _, whole := range [][]byte{summaries, bodies} {
		for length := range len(whole) + 1 {
			f.Add(whole[:length])
		}
	}
	f.Fuzz(func(t *testing.T, damaged []byte) {
		// The input also serves as the plain text, which few inputs would otherwise decompress to.
		for _, part := range [][]byte{damaged, s2.Encode(nil, damaged)} {
			e := decodeBlock(65, s2.Encode(nil, summaries), part)[0]
			if e.Number != 65 || e.Line != 3 || e.Resends() != 300 || e.Fingerprint != stored || e.Reference != "SAL-1" || e.Document != "52998224725" || e.PayeeName != "Ana Lima" {
				t.Fatalf("a whole summary gave %+v", e)
			}
			if e := decodeBlock(65, part, s2.Encode(nil, bodies))[0]; e.Body != `{"payment":{}}` {
				t.Fatalf("a whole body gave %q", e.Body)
			}
		}
	})
}
