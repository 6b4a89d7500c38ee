package payment

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

const (
	payer               = "11222333000181"
	today splitter.Date = "2027-01-05"
)

var now = calendar.TimeOfDay{Hour: 10}.On(today)

func defaultRules() *Rules {
	return &Rules{SendFrom: calendar.TimeOfDay{Hour: 8}, HoldRepeats: HoldingRules, RepeatDays: DefaultRepeatDays, CallTimeout: 15 * time.Second}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// detailsOf parses a payment such as "ana 100 +3 ref=7": the payee, the cents, the
// days from today, and whatever is to differ from that payee's usual fields.
func detailsOf(line string) splitter.Details {
	words := strings.Fields(line)
	cents, _ := strconv.ParseInt(words[1], 10, 64)
	days, _ := strconv.Atoi(words[2])
	details := splitter.Details{Payer: splitter.Payer{TaxID: payer}, Payment: splitter.Payment{
		Method: splitter.Pix, AmountCents: cents, Date: calendar.AddDays(today, days),
		Payee: splitter.Payee{TaxID: fmt.Sprintf("%.11X", words[0]+"00000000000")[:11], PixKey: words[0] + "@example.com"},
	}}
	p := &details.Payment
	for _, word := range words[3:] {
		name, value, _ := strings.Cut(word, "=")
		switch name {
		case "account":
			p.Payee.PixKey, p.Payee.Branch, p.Payee.Account = "", "0001", value
		case "qr":
			p.Payee.PixKey, p.QRCode = "", value
		case "boleto": // Its free field, with the amount in the barcode.
			p.Payee.PixKey, p.Barcode = "", fmt.Sprintf("341901692%010d%025s", cents, value)
		case "blocked":
			details.Blocked = true
		case "do":
			details.Instruction = &splitter.Instruction{Action: splitter.Action(value)}
		case "number":
			details.Instruction.BankReference = value
		default:
			*map[string]*string{
				"ref": &p.Reference, "doc": &p.Payee.TaxID, "key": &p.Payee.PixKey, "name": &p.Payee.Name,
				"bank": &p.Payee.Bank, "ispb": &p.Payee.ISPB, "payer": &details.Payer.TaxID,
			}[name] = value
		}
	}
	return details
}

// A memory stands in for the journal: it hands the rules every entry, where the
// journal hands them only those with a match key in common.
type memory struct {
	t       *testing.T
	rules   *Rules
	now     time.Time
	entries []*Entry
	batches []*Batch
	labels  map[int64]Labels
}

func newMemory(t *testing.T) *memory {
	return &memory{t: t, rules: defaultRules(), now: now, labels: map[int64]Labels{}}
}

func (m *memory) load(number int64) (*Entry, error) {
	if number < 1 || number > int64(len(m.entries)) {
		return nil, ErrNotFound
	}
	return m.entries[number-1], nil
}

func (m *memory) candidates(entries []*Entry, today Day) (all []Candidate) {
	for _, e := range entries {
		if e.Comparable() {
			all = append(all, e.Candidate(m.labels[e.Batch.First], today))
		}
	}
	return all
}

// send stages a batch of orders, which are separated by commas.
func (m *memory) send(orders string, options ...func(*Batch)) []*Entry {
	m.t.Helper()
	lines, earlier := strings.Split(orders, ","), m.entries
	id := fmt.Sprint("b", len(m.batches)+1)
	b := &Batch{BatchHeader: BatchHeader{
		Batch: splitter.Batch{ID: id, Key: splitter.NewKey(payer, id, [32]byte{}), Total: len(lines), Date: calendar.DateOf(m.now)},
		First: int64(len(m.entries) + 1), Format: CNAB, Payer: payer, Submitter: "erp", AcceptedAt: m.now,
	}}
	for _, option := range options {
		option(b)
	}
	var finder LabelFinder
	for i, line := range lines {
		e, err := m.rules.NewEntry(b, &splitter.Item{Envelope: b.Envelope(i + 1), Details: detailsOf(line)})
		must(m.t, err)
		finder.Add(e)
		m.entries = append(m.entries, e)
	}
	own := m.entries[len(earlier):]
	m.batches, m.labels[b.First] = append(m.batches, b), finder.Labels()
	m.instruct(b, own, earlier)
	m.judge(own, earlier)
	m.follow()
	return own
}

func (m *memory) instruct(b *Batch, own, earlier []*Entry) {
	targets := NewTargets(&b.BatchHeader, m.candidates(earlier, dayAt(m.now)))
	for _, e := range own {
		if details, _ := e.Details(); e.IsInstruction && e.State == Pending {
			must(m.t, m.rules.Apply(e, targets.Find(e, &details), b.AfterRestore, m.load, m.now))
		}
	}
}

func (m *memory) judge(own, earlier []*Entry) {
	var payments []Candidate
	others := m.candidates(earlier, dayAt(m.now))
	for _, c := range m.candidates(own, 0) {
		if c.FailedCancellation {
			others = append(others, c)
		} else {
			payments = append(payments, c)
		}
	}
	match, err := m.rules.Match(payments, others, func(b *BatchHeader) (versions []int64, live int, err error) {
		for _, e := range m.entries[b.First-1 : b.Last()] {
			if e.State.Live() {
				live++
			}
		}
		return []int64{b.First}, live, nil
	})
	must(m.t, err)
	for _, repeat := range match.Repeats {
		must(m.t, m.entries[repeat.Number-1].ApplyRepeat(repeat, match.VersionOf, m.load, m.now))
	}
}

func (m *memory) follow() {
	for _, e := range m.entries {
		if e.IsCopy() {
			e.FollowOriginal(m.entries[e.Original-1], m.now)
		}
	}
}

func (m *memory) do(e *Entry, d Decision) error {
	d.Cause, d.Lift = Cause{At: m.now, Actor: "ana", Reason: "a test"}, cmp.Or(d.Lift, Releasable)
	search, others := &RepeatSearch{Action: d.Action, Today: dayAt(m.now)}, Others{Load: m.load}
	if d.NeedsRepeatSearch(e) {
		search.Add(e, m.labels[e.Batch.First])
		others.Repeats = m.rules.Rematch(search, m.candidates(m.entries, search.Today))
	}
	defer m.follow()
	return m.rules.Do(e, &d, others)
}

// call sends a payment, and records a response.
func (m *memory) call(e *Entry, response Response) {
	m.t.Helper()
	e.Wake(m.now)
	call := m.rules.Claim(e, &Controls{}, false, m.now).Call
	if call == nil {
		m.t.Fatalf("a payment that is %s was not sent", describe(e))
	}
	response.Attempt = cmp.Or(response.Attempt, call.Attempt)
	e.Record(call, &response, false, m.now)
	m.follow()
}

func (m *memory) pay(entries ...*Entry) {
	m.t.Helper()
	for _, e := range entries {
		m.call(e, Response{Status: RailSettled, RailID: "E1"})
	}
}

func (m *memory) wait(days int) { m.now = m.now.AddDate(0, 0, days) }

func asJSON(b *Batch)       { b.Format = JSON }
func withApproval(b *Batch) { b.NeedsApproval = true }

// describe spells what a person decides by, such as "held:repeat" or "refused:BB!unpaid-copy".
func describe(entries ...*Entry) string {
	var all []string
	for _, e := range entries {
		text := string(e.State)
		switch {
		case e.State == Held:
			text += ":" + strings.Join(e.Holds.Names(), "+")
		case e.State == Refused:
			text += ":" + string(e.Code)
		case e.State == Pending && e.Sent():
			text = "sent"
		}
		if e.Attention != "" {
			text += "!" + string(e.Attention)
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}
