package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A Site is a daemon's folders and settings, which outlive its processes.
type Site struct {
	t                        testing.TB
	Dir, Inbox, Outbox, Data string
	Env                      []string

	logsShown int
}

// Token is the token of every site.
const Token = "the-token-of-the-tests"

// NewSite sets up for the sandbox rail, unless env says otherwise.
func NewSite(t testing.TB, env ...string) *Site {
	t.Helper()
	dir := t.TempDir()
	s := &Site{t: t, Dir: dir, Inbox: dir + "/inbox", Outbox: dir + "/outbox", Data: dir + "/data"}
	s.Env = append([]string{
		"REMESSA_RAIL=sandbox", "REMESSA_HTTP_ADDR=127.0.0.1:0", "REMESSA_TOKEN=" + Token, "REMESSA_PAYERS=" + Payer,
		"REMESSA_INBOX=" + s.Inbox, "REMESSA_OUTBOX=" + s.Outbox, "REMESSA_DATA=" + s.Data,
	}, env...)
	return s
}

// Drop puts a whole file in the inbox.
func (s *Site) Drop(name string, content []byte) {
	s.t.Helper()
	Must(s.t, os.MkdirAll(s.Inbox, 0o750))
	temporary := filepath.Join(s.Inbox, "."+Name())
	Must(s.t, os.WriteFile(temporary, content, 0o644)) //nolint:gosec // The daemon may be another user.
	Must(s.t, os.Rename(temporary, filepath.Join(s.Inbox, name)))
}

// Answers lists the outbox's files with a prefix and a suffix, in order of name.
func (s *Site) Answers(prefix, suffix string) []string { return List(s.Outbox, prefix, suffix) }

// List lists a folder's entries with a prefix and a suffix, in order of name.
func List(dir, prefix, suffix string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			names = append(names, name)
		}
	}
	return names
}

// AwaitAnswer returns the nth answer, from 1, with a prefix and a suffix.
func (s *Site) AwaitAnswer(prefix, suffix string, n int) string {
	s.t.Helper()
	names := Await(s.t, fmt.Sprintf("%d of %s*%s", n, prefix, suffix), func() ([]string, bool) {
		names := s.Answers(prefix, suffix)
		return names, len(names) >= n
	})
	return string(Read(s.t, s.Outbox, names[n-1]))
}

// AwaitEmptyInbox waits until the inbox holds nothing at all.
func (s *Site) AwaitEmptyInbox() {
	s.t.Helper()
	Await(s.t, "an empty inbox", func() ([]string, bool) {
		names := List(s.Inbox, "", "")
		return names, len(names) == 0
	})
}

// An Answered is one order in a retorno.
type Answered struct {
	Movement, Reference, BankReference, Date, Code string
	Cents                                          int64
}

// ParseRetorno reads a retorno in FEBRABAN's columns with no help from the
// code that wrote it, and fails unless its trailers add up.
func ParseRetorno(t testing.TB, content string) []Answered {
	t.Helper()
	lines := strings.Split(content, "\r\n")
	Equal(t, "what follows the last line end", lines[len(lines)-1], "")
	lines = lines[:len(lines)-1]
	var orders []Answered
	var lots, lotStart int
	var sum int64
	for i, line := range lines {
		if len(line) != 240 {
			t.Fatalf("line %d has %d columns", i+1, len(line))
		}
		at := func(from, to int) string { return strings.TrimSpace(line[from-1 : to]) }
		number := func(from, to int) int64 {
			n, err := strconv.ParseInt(line[from-1:to], 10, 64)
			Must(t, err)
			return n
		}
		order := func(reference, bankReference, date, amount int) {
			orders = append(orders, Answered{at(15, 17), at(reference, reference+19), at(bankReference, bankReference+19),
				at(date, date+7), at(231, 240), number(amount, amount+14)})
			sum += number(amount, amount+14)
		}
		kind := at(8, 8) + at(14, 14)
		switch {
		case kind[0] == '0':
			Equal(t, "remessa or retorno code", at(143, 143), "2")
		case kind[0] == '1':
			lots, lotStart, sum = lots+1, i, 0
		case kind == "3A":
			order(74, 135, 155, 120)
		case kind == "3J" && at(15, 15) != "":
			order(183, 203, 145, 153)
		case kind == "3O":
			order(123, 143, 100, 108)
		case kind == "3N":
			order(18, 38, 88, 96)
		case kind[0] == '5' && (number(18, 23) != int64(i-lotStart+1) || number(24, 41) != sum),
			kind[0] == '9' && (number(18, 23) != int64(lots) || number(24, 29) != int64(len(lines))):
			t.Fatalf("the trailer on line %d does not add up", i+1)
		}
	}
	Equal(t, "the last record's type", lines[len(lines)-1][7:8], "9")
	return orders
}

// Codes returns the orders' occurrence codes, separated by spaces.
func Codes(orders []Answered) string {
	var codes []string
	for _, o := range orders {
		codes = append(codes, o.Code)
	}
	return strings.Join(codes, " ")
}
