package cnab

import (
	"errors"
	"hash"
	"io"
	"iter"
	"strings"

	"github.com/remessa/remessa/message"
)

// Limits that follow from the width of the format's own counters.
const (
	// MaxRecords is the most records that a file trailer can count.
	MaxRecords = 999_999
	// MaxTotalCents is the most that a file may add up to.
	MaxTotalCents = 999_999_999_999_999_999

	maxLots            = 9_998
	maxLotDetails      = 99_999
	maxRecordsPerOrder = 1_000
)

// Summary is what is known of a file once it has been read to the end.
type Summary struct {
	Kind Kind
	// Dialect names the layout by which the file was read.
	Dialect string
	Header  Header
	// Orders and AmountCents cover every order, refused ones too.
	Orders      int
	AmountCents int64
	// Problems reject the whole file. Notes are merely odd.
	Problems, Notes Problems
	// Truncated means that the file's only fault is to stop short, so it may
	// still be arriving.
	Truncated bool

	finished bool
}

// Accepted reports whether the file has been read to its end, is sound, and is
// of the kind that its reader reads.
func (s *Summary) Accepted() bool { return s.finished && s.soundSoFar() }

func (s *Summary) soundSoFar() bool { return len(s.Problems.List) == 0 }

// Policy holds the checks that depend on who is reading. The zero Policy takes
// any payer, and rejects a file marked as a test.
type Policy struct {
	// KnowsPayer, if set, must approve the CPF or CNPJ in every header.
	KnowsPayer func(taxID string) bool
	// TakeTests accepts a file marked as a test.
	TakeTests bool
}

// A Reader reads one remessa, once.
type Reader struct {
	// Policy may be set before reading.
	Policy Policy
	// Digest, if set before reading, is fed the records. Its sum then
	// identifies the file, however it was saved.
	Digest hash.Hash

	lines   *lineReader
	aligner aligner
	dialect *dialect
	summary Summary
	scratch [RecordLength]byte
	decoder decoder
	// answers is set when the file is being read as a retorno.
	answers *RetornoReader

	records, lots int
	lotSeen       [10_000]bool
	lot           *openLot
	lastLot       int
	order         Order // its records are empty between orders
	retorno       bool
	ended         bool // the file trailer has been read
	stopped       bool // nothing more can be learned from the file
	noted         [oddities]bool
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader {
	return &Reader{
		lines:   newLineReader(r),
		dialect: febraban,
		summary: Summary{Kind: Unknown},
	}
}

// Orders yields each order in turn. An order is valid until the next is asked
// for; [Order.Clone] keeps it. An error always means that reading failed: faults in the
// file itself are in the orders and in the [Reader.Summary].
func (r *Reader) Orders() iter.Seq2[*Order, error] {
	return func(yield func(*Order, error) bool) {
		if err := r.begin(); err != nil {
			yield(nil, err)
			return
		}
		for !r.stopped {
			rec, ok := r.nextRecord()
			if !ok {
				break
			}
			if len(r.order.records) > 0 && !r.continuesOrder(&rec) {
				if r.closeOrder() && !yield(&r.order, nil) {
					return
				}
				r.order.records = r.order.records[:0]
			}
			r.take(&rec)
		}
		if err := r.end(); err != nil {
			yield(nil, err)
		}
	}
}

// Summary describes the file. The header is there from the first order on, and
// the rest once Orders has run to its end.
func (r *Reader) Summary() *Summary { return &r.summary }

func (r *Reader) begin() error {
	if r.lines == nil {
		return errNoInput
	}
	head, err := r.lines.start()
	if err != nil || len(head) == 0 {
		return err
	}
	if s, ok := recognize(head); ok {
		r.summary.Kind = s.kind
		r.stop(problemAt(1, CodeFile, r.whyNot(s)))
		return nil
	}
	r.dialect = dialectOf(head[:min(len(head), bankCode.To)])
	return nil
}

func (r *Reader) nextRecord() (record, bool) {
	line, ok := r.lines.next()
	if !ok {
		return record{}, false
	}
	rec := r.aligner.align(line, r.dialect, r.lot.header())
	rec.line = r.lines.number
	if r.lines.open && !r.ended && r.cutShort(&rec) {
		return record{}, false
	}
	if p := rec.unreadable(); p != nil {
		r.reject(*p)
	}
	rec.columns = rec.columns[:RecordLength]
	if rec.saved != RecordLength && r.firstTime(oddLength) {
		r.note(rec.problem(Field{}, "",
			message.New("the line has %d columns, and others may differ too; read as 240", rec.saved)))
	}
	if r.Digest != nil {
		r.addToDigest(&rec)
	}
	return rec, true
}

// cutShort reports whether the file ends partway through its last record.
func (r *Reader) cutShort(rec *record) bool {
	if rec.kind() == typeFileTrailer {
		return rec.saved < r.dialect.fileTrailer.records.To
	}
	return rec.saved < 2*RecordLength
}

func (r *Reader) addToDigest(rec *record) {
	content := rec.columns
	switch {
	case rec.kind() == typeFileTrailer:
		// The digest must be the same for a file that is read as soon as its trailer's counts have
		// arrived.
		content = content[:r.dialect.fileTrailer.records.To]
	case rec.accents:
		// Padding by bytes moves blanks, also inside segments that are only carried.
		r.Digest.Write(appendWithoutBlanks(r.scratch[:0], content))
		return
	}
	r.Digest.Write(r.scratch[:copy(r.scratch[:], content)])
}

func appendWithoutBlanks(b []byte, s string) []byte {
	for s != "" {
		switch {
		case strings.HasPrefix(s, eightBlanks):
			s = s[len(eightBlanks):]
		case s[0] == ' ':
			s = s[1:]
		default:
			var word string
			word, s, _ = strings.Cut(s, " ")
			b = append(b, word...)
		}
	}
	return b
}

func (r *Reader) take(rec *record) {
	r.records++
	switch {
	case r.ended:
		r.stop(rec.problem(recordType, CodeFile,
			message.New("found a record after the file trailer; files that were joined must be sent one by one")))
		return
	case r.records > MaxRecords:
		r.stop(rec.problem(Field{}, CodeFile, message.New("the file has more than 999,999 records")))
		return
	case r.records == 1:
		r.takeFileHeader(rec)
		return
	case rec.raw(bankCode) != r.summary.Header.Payer.Bank:
		r.reject(rec.mismatch(bankCode, CodeControl, message.New("the header's bank, %s", r.summary.Header.Payer.Bank)))
	}
	switch rec.kind() {
	case typeLotHeader:
		r.takeLotHeader(rec)
	case typeDetail:
		r.takeDetail(rec)
	case typeLotTrailer:
		r.takeLotTrailer(rec)
	case typeFileTrailer:
		r.takeFileTrailer(rec)
	default:
		r.reject(rec.mismatch(recordType, CodeRecordType, message.New("1, 3, 5 or 9")))
	}
}

func (r *Reader) end() error {
	err := r.lines.failure()
	switch {
	case errors.Is(err, errLongLine):
		r.stop(problemAt(r.lines.number, CodeFile, message.New("the line is longer than %d bytes, expected 240 columns", MaxLineBytes)))
	case err != nil:
		return err
	case r.stopped:
	case r.retorno:
		r.rejectRetorno()
	case !r.ended:
		r.summary.Truncated = r.summary.soundSoFar()
		why := message.New("the file stops short: it has no file trailer (record type 9)")
		if r.lines.number == 0 {
			why = message.New("the file is empty")
		}
		r.reject(problemAt(max(r.lines.number, 1), CodeNoTrailer, why))
	}
	r.summary.finished = true
	return nil
}

func (r *Reader) reject(p Problem) { r.summary.Problems.add(p) }

func (r *Reader) stop(p Problem) {
	r.reject(p)
	r.stopped = true
}

func (r *Reader) note(p Problem) { r.summary.Notes.add(p) }

// An oddity tends to run through a whole file, so it is noted only once.
type oddity int

const (
	oddLength oddity = iota
	oddSequence
	oddities
)

func (r *Reader) firstTime(o oddity) bool {
	first := !r.noted[o]
	r.noted[o] = true
	return first
}
