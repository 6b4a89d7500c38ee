package inbox

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/remessa/remessa/ingest"

	"github.com/remessa/remessa/cnab"
)

// blanks are the bytes that do not count as new content: the late end of a last line,
// DOS's Ctrl-Z, and the hole left by truncating a file without a seek.
const blanks = " \t\r\n\x1a\x00"

// A mark records what a file held when it was last answered.
type mark struct {
	// from is where the part that got that answer starts. It ends at size.
	from, size int64
	// modified is in Unix nanoseconds.
	modified int64
	digest   []byte
}

const markFormat = "%d-%d-%d-%x"

func (m *mark) String() string { return fmt.Sprintf(markFormat, m.from, m.size, m.modified, m.digest) }

// parseMark returns nil for what is not a mark.
func parseMark(text string) *mark {
	var m mark
	_, err := fmt.Sscanf(text, markFormat, &m.from, &m.size, &m.modified, &m.digest)
	if err != nil || m.from < 0 || m.from > m.size {
		return nil
	}
	return &m
}

func markOf(file io.ReaderAt, info fs.FileInfo, from int64) (*mark, error) {
	digest, err := digestOf(file, info.Size())
	return &mark{from: from, size: info.Size(), modified: info.ModTime().UnixNano(), digest: digest}, err
}

// digestOf hashes the start of a file. It stops at [ingest.MaxBytes], so that a file
// of any size holds up the inbox only briefly.
func digestOf(file io.ReaderAt, size int64) ([]byte, error) {
	digest := sha256.New()
	_, err := io.Copy(digest, io.NewSectionReader(file, 0, min(size, ingest.MaxBytes)))
	return digest.Sum(nil)[:16], err
}

// unanswered returns where the part of a file that has no answer starts, which
// is the file's size if there is none, and whether it replaces what was answered.
func (m *mark) unanswered(file io.ReaderAt, info fs.FileInfo) (from int64, rewritten bool, err error) {
	digest, err := digestOf(file, m.size)
	switch {
	case err != nil:
		return 0, false, err
	case info.Size() < m.size || !bytes.Equal(digest, m.digest):
		from, rewritten = 0, true
	case info.Size() == m.size && info.ModTime().UnixNano() > m.modified:
		// The same bytes were written again. An earlier time only means that a copy preserved its
		// source's time.
		from, rewritten = m.from, true
	default:
		from = m.size + countPadding(io.NewSectionReader(file, m.size, min(info.Size()-m.size, cnab.RecordLength)))
	}
	skipped, err := countBlanks(io.NewSectionReader(file, from, min(info.Size()-from, ingest.MaxBytes)))
	return from + skipped, rewritten, err
}

// countPadding measures the first line if it is only zeros and blanks. A CNAB
// file is complete at its trailer's counts, and such padding may still follow.
func countPadding(r io.Reader) int64 {
	line, _ := bufio.NewReader(r).ReadString('\n') // A read error is returned again by the next read.
	if strings.Trim(line, "0"+blanks) != "" {
		return 0
	}
	return int64(len(line))
}

// countBlanks counts the leading blanks.
func countBlanks(r io.Reader) (int64, error) {
	buffered := bufio.NewReader(r)
	for n := int64(0); ; n++ {
		b, err := buffered.ReadByte()
		if errors.Is(err, io.EOF) {
			return n, nil
		}
		if err != nil || strings.IndexByte(blanks, b) < 0 {
			return n, err
		}
	}
}
