package cnab_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// repadded takes from the blanks after each accented phrase what a writer
// would that counts its length by size.
func repadded(line string, form norm.Form, size func(string) int) string {
	for _, phrase := range []string{"JOSÉ DA CONCEIÇÃO", "AÇÚCAR UNIÃO", "RUA SÃO JOÃO", "Nº 7", "13º SALÁRIO", "CAFÉ"} {
		saved := form.String(phrase)
		line = strings.ReplaceAll(line, phrase+strings.Repeat(" ", size(saved)-len([]rune(phrase))), saved)
	}
	return line
}

func TestHoweverItWasSaved(t *testing.T) {
	var orders []cnab.Order
	for i, kind := range rig.Kinds {
		o := kind(i, day)
		o.Payee.Name, o.Reference = "JOSÉ DA CONCEIÇÃO", "Nº 7"
		orders = append(orders, o)
	}
	orders[2].Payee.Name, orders[5].Payee.Name = "CAFÉ", "CAFÉ"
	latin1 := func(s string) string {
		encoded, _ := charmap.Windows1252.NewEncoder().String(s)
		return encoded
	}
	for _, bank := range []string{"237", "341"} {
		clean := write(t, bank, orders...).put(1, 73, latin1("AÇÚCAR UNIÃO          ")).put(2, 143, latin1("RUA SÃO JOÃO")).put(4, 68, latin1("13º SALÁRIO"))
		want, wantSummary := read(t, clean.String())
		rig.Equal(t, "the clean file", verdict(want, wantSummary), strings.TrimSpace(strings.Repeat("include ", len(orders))))
		rig.Equal(t, "the name", want[0].Payee.Name, "JOSÉ DA CONCEIÇÃO")

		utf8 := clean.each(func(s string) string {
			decoded, _ := charmap.Windows1252.NewDecoder().String(s)
			return decoded
		})
		bytes, runes := func(s string) int { return len(s) }, func(s string) int { return len([]rune(s)) }
		byBytes := utf8.each(func(s string) string { return repadded(s, norm.NFC, bytes) })
		encodings := map[string]file{
			"Latin-1": clean, "UTF-8 by characters": utf8, "UTF-8 by bytes": byBytes,
			"decomposed by characters":  utf8.each(norm.NFD.String),
			"decomposed by code points": utf8.each(func(s string) string { return repadded(s, norm.NFD, runes) }),
			"decomposed by bytes":       utf8.each(func(s string) string { return repadded(s, norm.NFD, bytes) }),
			"by bytes, then decomposed": byBytes.each(norm.NFD.String),
		}
		for encoding, f := range encodings {
			variants := map[string]string{
				"CRLF": f.String(), "LF": strings.Join(f, "\n") + "\n", "CR": strings.Join(f, "\r") + "\r",
				"mixed":                 strings.Replace(f.String(), "\r\n", "\n", 3),
				"CR CR LF":              strings.Join(f, "\r\r\n"),
				"no final line end":     strings.Join(f, "\n"),
				"no line ends":          strings.Join(f, ""),
				"only a final line end": strings.Join(f, "") + "\r\n",
				"blank lines":           "\r\n  \r\n" + strings.Join(f, "\r\n\r\n") + "\r\n   \r\n",
				"Ctrl-Z":                f.String() + "\x1a",
				"Ctrl-Z on the line":    strings.Join(f, "\r\n") + "\x1a",
				"byte order mark":       "\xef\xbb\xbf" + f.String(),
				"trimmed":               f.each(trimmed).String(),
				"one more blank":        strings.Join(f, " \n"),
				"three more blanks":     strings.Join(f, "   \n"),
			}
			if encoding != "Latin-1" {
				variants["UTF-16LE"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(f.String())
				variants["UTF-16BE"], _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(f.String())
			}
			for saving, content := range variants {
				got, summary := read(t, content)
				if diff := cmp.Diff(want, got, whatIsPaid); diff != "" || !summary.Accepted() || summary.Digest != wantSummary.Digest {
					t.Errorf("bank %s, %s, %s: same digest %v, problems %.300v\n%.600s",
						bank, encoding, saving, summary.Digest == wantSummary.Digest, summary.Problems.List, diff)
				}
			}
		}
	}
}

func TestTheDigestIsPartOfTheStoredFormat(t *testing.T) {
	_, summary := read(t, string(rig.Read(t, rig.Root(), "samples", "folha.rem")))
	// Batch and payment ids come from it. If it changes, an old file is paid again.
	rig.Equal(t, "digest", [4]byte(summary.Digest[:4]), [4]byte{0x50, 0xc7, 0x5e, 0x69})
}
