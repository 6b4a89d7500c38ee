package cnab_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

const day cnab.Date = "2027-01-05"

// A file is a remessa's lines, for a test to spoil.
type file []string

func write(t testing.TB, bank string, orders ...cnab.Order) file {
	t.Helper()
	var b bytes.Buffer
	rig.WriteRemessa(t, &b, rig.Header(bank, 7), slices.Values(orders))
	return strings.Split(strings.TrimSuffix(b.String(), "\r\n"), "\r\n")
}

// put overwrites columns. Lines and columns count from 1.
func (f file) put(line, column int, text string) file {
	f = slices.Clone(f)
	s := f[line-1]
	f[line-1] = s[:column-1] + text + s[min(len(s), column-1+len(text)):]
	return f
}

func (f file) without(line int) file { return slices.Delete(slices.Clone(f), line-1, line) }

// with inserts a segment after a line.
func (f file) with(line int, segment string) file {
	return slices.Insert(slices.Clone(f), line, fmt.Sprintf("%-240s", f[line-1][:13]+segment))
}

// recounted mends the counts of a file of one lot.
func (f file) recounted() file {
	return f.put(len(f)-1, 18, fmt.Sprintf("%06d", len(f)-2)).put(len(f), 24, fmt.Sprintf("%06d", len(f)))
}

func (f file) each(change func(string) string) file {
	f = slices.Clone(f)
	for i := range f {
		f[i] = change(f[i])
	}
	return f
}

func (f file) lines(from, to, column int, text string) file {
	for line := from; line <= to; line++ {
		f = f.put(line, column, text)
	}
	return f
}

func (f file) String() string { return strings.Join(f, "\r\n") + "\r\n" }

func trimmed(line string) string { return strings.TrimRight(line, " ") }

// summary is a file's summary with its digest.
type summary struct {
	*cnab.Summary
	Digest [sha256.Size]byte
}

func read(t testing.TB, content string) ([]*cnab.Order, summary) {
	t.Helper()
	reader := cnab.NewReader(strings.NewReader(content))
	reader.Digest = sha256.New()
	var orders []*cnab.Order
	for o, err := range reader.Orders() {
		if err != nil {
			t.Fatal(err)
		}
		orders = append(orders, o.Clone())
	}
	return orders, summary{reader.Summary(), [sha256.Size]byte(reader.Digest.Sum(nil))}
}

// verdict sums a file up: "rejected TA line 5", or each order's action or
// refusal, and "noted" if there are notes.
func verdict(orders []*cnab.Order, summary summary) string {
	if !summary.Accepted() {
		first := summary.Problems.List[0]
		return fmt.Sprintf("rejected %s line %d", first.Code, first.Line)
	}
	var words []string
	for _, o := range orders {
		if len(o.Problems) > 0 {
			words = append(words, string(o.Problems[0].Code))
		} else {
			words = append(words, string(o.Action))
		}
	}
	if len(summary.Notes.List) > 0 {
		words = append(words, "noted")
	}
	return strings.Join(words, " ")
}
