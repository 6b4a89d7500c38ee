package search

import (
	"hash/crc32"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/payment"
)

// The index packs many payments into each row, so that staging writes few. It is a stored format.
const (
	// Buckets is how many parts the terms are spread over. A search reads one for each term.
	Buckets = 64
	// TermSpan is how many payments of a batch share a row in each bucket.
	TermSpan = 2_000
	// NameSpan is how many payments share a row of names. With many more, most rows would
	// have every word of a search, each in another name.
	NameSpan = 32
)

// A posting is four characters of a term's hash, and two of a payment's offset in its row.
const (
	alphabet      = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	base          = len(alphabet)
	hashLength    = 4
	postingLength = hashLength + 2
)

// A Hash places a term in the index. Two terms may share one, so a hit must be confirmed with [Query.Matches].
type Hash struct {
	Bucket int
	// Text is what the postings of a row contain if the term is there.
	Text string
}

// Hash returns the term's place in the index.
func (t Term) Hash() Hash {
	sum := crc32.ChecksumIEEE([]byte(t))
	var text [hashLength]byte
	for i := range text {
		text[i] = alphabet[sum%uint32(base)]
		sum /= uint32(base)
	}
	return Hash{int(sum % Buckets), string(text[:])}
}

// Find returns the payments that have the hash in a row that starts at the payment first.
func (h Hash) Find(first int64, postings string) (numbers []int64) {
	for ; len(postings) >= postingLength; postings = postings[postingLength:] {
		if postings[:hashLength] == h.Text {
			offset := strings.IndexByte(alphabet, postings[hashLength])*base + strings.IndexByte(alphabet, postings[hashLength+1])
			numbers = append(numbers, first+int64(offset))
		}
	}
	return numbers
}

// A TermRow has the postings in one bucket of the [TermSpan] payments from First.
type TermRow struct {
	Bucket       int
	First, Batch int64
	Postings     []byte
}

// TermRows gathers postings. Payments must be added in order.
type TermRows struct {
	Rows []*TermRow
	open [Buckets]*TermRow
}

// Add notes that a payment has a term.
func (r *TermRows) Add(e *payment.Entry, term Term) {
	hash, offset := term.Hash(), (e.Sequence()-1)%TermSpan
	row, first := r.open[hash.Bucket], e.Number-int64(offset)
	if row == nil || row.First != first {
		row = &TermRow{Bucket: hash.Bucket, First: first, Batch: e.Batch.First}
		r.Rows, r.open[hash.Bucket] = append(r.Rows, row), row
	}
	row.Postings = append(append(row.Postings, hash.Text...), alphabet[offset/base], alphabet[offset%base])
}

// A NameRow has the names of up to [NameSpan] payments from First, one to a line.
type NameRow struct {
	First, Batch int64
	Names        string
	// Endings has the start of the last word of each name that may be cut, after a space.
	Endings string
}

// Find returns the payments with the name in a row that starts at the payment first.
func (n *Name) Find(first int64, names string) (numbers []int64) {
	for name := range strings.SplitSeq(names, "\n") {
		if n.matches(foldedName(name)) {
			numbers = append(numbers, first)
		}
		first++
	}
	return numbers
}

// An Index is the rows by which some payments are found.
type Index struct {
	Names []*NameRow
	Terms []*TermRow
}

// IndexOf indexes consecutive payments of one batch.
func IndexOf(entries []*payment.Entry) Index {
	var (
		index    Index
		termRows TermRows
		terms    []Term
	)
	for group := range slices.Chunk(entries, NameSpan) {
		var names, endings strings.Builder
		for _, e := range group {
			var name foldedName
			name, terms = describe(e, terms[:0])
			for _, term := range terms {
				termRows.Add(e, term)
			}
			names.WriteString(string(name) + "\n")
			if ending := name.ending(); ending != "" {
				endings.WriteString(" " + firstLetters(ending, shortestEnding))
			}
		}
		if text := strings.TrimRight(names.String(), "\n"); text != "" {
			index.Names = append(index.Names, &NameRow{group[0].Number, group[0].Batch.First, text, endings.String()})
		}
	}
	index.Terms = termRows.Rows
	return index
}
