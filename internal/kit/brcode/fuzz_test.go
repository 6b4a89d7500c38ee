package brcode_test

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/testing/rig"
)

func FuzzCode(f *testing.F) {
	f.Add(brcode.Build("ana@example.com", "TX1", "Ana", 105))
	f.Add(brcode.Build("pix.example.com/qr/1", "", "", 0))
	f.Add("00020126-1" + strings.Repeat("0", 40))
	f.Add("")
	f.Fuzz(func(t *testing.T, code string) {
		rig.Contains(t, code+string([]rune(code)), brcode.Target(code), brcode.TxID(code))
		rig.Equal(t, "a negative amount", brcode.AmountCents(code) < 0, false)
		if brcode.Verify(code) == nil {
			rig.Equal(t, "valid with a byte changed", brcode.Verify(code[:20]+string([]byte{code[20] ^ 1})+code[21:]) == nil, false)
		}
	})
}
