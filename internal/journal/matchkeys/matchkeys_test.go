package matchkeys

import (
	"testing"

	"github.com/remessa/remessa/internal/payment/fingerprint"
)

func FuzzMatchKeys(f *testing.F) {
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0, 7, 2})
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0, 7, 0xff})
	f.Add([]byte{7})
	f.Fuzz(func(t *testing.T, keys []byte) {
		if found := appendMatches(nil, keys, 1, []fingerprint.Hash{7}); len(found) > len(keys)/9 {
			t.Fatalf("%d payments in %d bytes", len(found), len(keys))
		}
	})
}
