package bankfile

import "io"

const (
	// recordBytes counts the CRLF.
	recordBytes = 242
	// noBank begins every record of a sandbox's remessa, where a real one has its bank's code. No bank takes such a file.
	noBank = "000"
)

// A bankStamp writes a bank's code over the start of each record, as the bytes of a remessa pass through it.
type bankStamp struct {
	bank   string
	column int
}

func (s *bankStamp) apply(p []byte) {
	for len(p) > 0 {
		if s.column < len(s.bank) {
			copy(p, s.bank[s.column:])
		}
		n := min(len(p), recordBytes-s.column)
		p, s.column = p[n:], (s.column+n)%recordBytes
	}
}

type stampedWriter struct {
	bankStamp
	to     io.Writer
	buffer []byte
}

func (w *stampedWriter) Write(p []byte) (int, error) {
	w.buffer = append(w.buffer[:0], p...)
	w.apply(w.buffer)
	return w.to.Write(w.buffer)
}

type stampedReader struct {
	bankStamp
	from io.Reader
}

func (r *stampedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.apply(p[:n])
	return n, err
}

func mask(w io.Writer) io.Writer { return &stampedWriter{bankStamp: bankStamp{bank: noBank}, to: w} }

// Unmask returns a sandbox's remessa as it would be for a real bank.
func Unmask(r io.Reader, bank string) io.Reader { return &stampedReader{bankStamp{bank: bank}, r} }
