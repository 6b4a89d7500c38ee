package cnab

import (
	"errors"
	"io"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errNoInput = errors.New("cnab: there is nothing to read from: give an io.Reader to the reader's constructor")

// noInput stands in for a nil io.Reader.
type noInput struct{}

func (noInput) Read([]byte) (int, error) { return 0, errNoInput }

// WithoutBOM drops a file's byte order mark, and gives UTF-8 if the mark was that of UTF-16.
func WithoutBOM(r io.Reader) io.Reader {
	if r == nil {
		return noInput{}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// DecodeText turns text in UTF-8 or Windows-1252 into UTF-8, and names the encoding that it had.
func DecodeText(s string) (decoded, encodingName string) {
	if isPlain(s) {
		return s, "utf-8"
	}
	// The blank keeps a final accent from being taken for a cut-off character.
	encoding, name, _ := charset.DetermineEncoding([]byte(s+" "), "")
	decoded, _ = encoding.NewDecoder().String(s)
	return decoded, name
}
