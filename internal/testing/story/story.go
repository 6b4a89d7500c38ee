// Package story plays out batches, decisions and responses on the rules alone, with a slice of
// entries in place of the journal. The tests of payment and repeat are written in it.
package story

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/splitter"
)

// Payer pays every batch, and Today is the day on which every story begins.
const (
	Payer               = "11222333000181"
	Today splitter.Date = "2027-01-05"
)

// Now is when every story begins.
var Now = calendar.TimeOfDay{Hour: 10}.On(Today)

func defaultRules() *payment.Rules {
	return &payment.Rules{SendFrom: calendar.TimeOfDay{Hour: 8}, HoldRepeats: account.HoldingRules, RepeatDays: account.DefaultRepeatDays, CallTimeout: 15 * time.Second}
}

// Equal fails the test unless got equals want.
func Equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Must stops the test at an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Details parses a payment such as "ana 100 +3 ref=7": the payee, the cents, the
// days from today, and whatever is to differ from that payee's usual fields.
func Details(line string) splitter.Details {
	words := strings.Fields(line)
	cents, _ := strconv.ParseInt(words[1], 10, 64)
	days, _ := strconv.Atoi(words[2])
	details := splitter.Details{Payer: splitter.Payer{TaxID: Payer}, Payment: splitter.Payment{
		Method: splitter.Pix, AmountCents: cents, Date: calendar.AddDays(Today, days),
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

// A Journal stands in for the journal: it hands the rules every entry, where the
// journal hands them only those with a match key in common.
type Journal struct {
	T       *testing.T
	Rules   *payment.Rules
	Now     time.Time
	Entries []*payment.Entry
	batches []*payment.Batch
	labels  map[int64]repeat.Labels
}

// New returns an empty journal with the default rules.
func New(t *testing.T) *Journal {
	return &Journal{T: t, Rules: defaultRules(), Now: Now, labels: map[int64]repeat.Labels{}}
}

// Load is a [payment.Loader].
func (m *Journal) Load(number int64) (*payment.Entry, error) {
	if number < 1 || number > int64(len(m.Entries)) {
		return nil, payment.ErrNotFound
	}
	return m.Entries[number-1], nil
}

func (m *Journal) candidates(entries []*payment.Entry, today calendar.Day) (all []repeat.Candidate) {
	for _, e := range entries {
		if e.Comparable() {
			all = append(all, repeat.NewCandidate(e, m.labels[e.Batch.First], today))
		}
	}
	return all
}

// Send stages a batch of orders, which are separated by commas.
func (m *Journal) Send(orders string, options ...func(*payment.Batch)) []*payment.Entry {
	m.T.Helper()
	lines, earlier := strings.Split(orders, ","), m.Entries
	id := fmt.Sprint("b", len(m.batches)+1)
	b := &payment.Batch{BatchHeader: payment.BatchHeader{
		Batch: splitter.Batch{ID: id, Key: splitter.NewKey(Payer, id, [32]byte{}), Total: len(lines), Date: calendar.DateOf(m.Now)},
		First: int64(len(m.Entries) + 1), Format: payment.CNAB, Payer: Payer, Submitter: "erp", AcceptedAt: m.Now,
	}}
	for _, option := range options {
		option(b)
	}
	var finder repeat.LabelFinder
	for i, line := range lines {
		e, err := m.Rules.NewEntry(b, &splitter.Item{Envelope: b.Envelope(i + 1), Details: Details(line)})
		Must(m.T, err)
		finder.Add(e)
		m.Entries = append(m.Entries, e)
	}
	own := m.Entries[len(earlier):]
	m.batches, m.labels[b.First] = append(m.batches, b), finder.Labels()
	m.instruct(b, own, earlier)
	m.judge(own, earlier)
	m.follow()
	return own
}

func (m *Journal) instruct(b *payment.Batch, own, earlier []*payment.Entry) {
	targets := repeat.NewTargets(&b.BatchHeader, m.candidates(earlier, calendar.DayAt(m.Now)))
	for _, e := range own {
		if details, _ := e.Details(); e.IsInstruction && e.State == payment.Pending {
			Must(m.T, m.Rules.Apply(e, targets.Find(e, &details), b.AfterRestore, m.Load, m.Now))
		}
	}
}

func (m *Journal) judge(own, earlier []*payment.Entry) {
	var payments []repeat.Candidate
	others := m.candidates(earlier, calendar.DayAt(m.Now))
	for _, c := range m.candidates(own, 0) {
		if c.FailedCancellation {
			others = append(others, c)
		} else {
			payments = append(payments, c)
		}
	}
	match, err := repeat.Find(m.Rules, payments, others, func(b *payment.BatchHeader) ([]repeat.LiveCount, error) {
		live := 0
		for _, e := range m.Entries[b.First-1 : b.Last()] {
			if e.State.Live() {
				live++
			}
		}
		return []repeat.LiveCount{{First: b.First, Live: live}}, nil
	})
	Must(m.T, err)
	for _, repeat := range match.Repeats {
		Must(m.T, m.Entries[repeat.Number-1].ApplyRepeat(repeat, match.VersionOf, m.Load, m.Now))
	}
}

func (m *Journal) follow() {
	for _, e := range m.Entries {
		if e.IsCopy() {
			e.FollowOriginal(m.Entries[e.Original()-1], m.Now)
		}
	}
}

// Do carries out a decision, after a search for repeats if it needs one.
func (m *Journal) Do(e *payment.Entry, d payment.Decision) error {
	d.Cause, d.Lift = payment.Cause{At: m.Now, Actor: "ana", Reason: reason.Words("a test")}, cmp.Or(d.Lift, payment.Releasable)
	search, others := &repeat.Search{Action: d.Action, Today: calendar.DayAt(m.Now)}, payment.Others{Load: m.Load}
	if d.NeedsRepeatSearch(e) {
		search.Add(e, m.labels[e.Batch.First])
		others.Repeats = search.Find(m.Rules, m.candidates(m.Entries, search.Today))
	}
	defer m.follow()
	return m.Rules.Do(e, &d, others)
}

// Call sends a payment, and records a response.
func (m *Journal) Call(e *payment.Entry, response payment.Response) {
	m.T.Helper()
	e.Wake(m.Now)
	call := m.Rules.Claim(e, &account.Controls{}, false, m.Now).Call
	if call == nil {
		m.T.Fatalf("a payment that is %s was not sent", Describe(e))
	}
	response.Attempt = cmp.Or(response.Attempt, call.Attempt)
	e.Record(call, &response, false, m.Now)
	m.follow()
}

// Pay sends payments, and has the rail settle them.
func (m *Journal) Pay(entries ...*payment.Entry) {
	m.T.Helper()
	for _, e := range entries {
		m.Call(e, payment.Response{Status: payment.RailSettled, RailID: "E1"})
	}
}

// Wait moves the clock forward.
func (m *Journal) Wait(days int) { m.Now = m.Now.AddDate(0, 0, days) }

// AsJSON is an option of [Journal.Send].
func AsJSON(b *payment.Batch) { b.Format = payment.JSON }

// WithApproval is an option of [Journal.Send].
func WithApproval(b *payment.Batch) { b.NeedsApproval = true }

// Describe spells what a person decides by, such as "held:repeat" or "refused:BB!unpaid-copy".
func Describe(entries ...*payment.Entry) string {
	var all []string
	for _, e := range entries {
		text := string(e.State)
		switch {
		case e.State == payment.Held:
			text += ":" + strings.Join(e.Holds.Names(), "+")
		case e.State == payment.Refused:
			text += ":" + string(e.Code)
		case e.State == payment.Pending && e.Sent():
			text = "sent"
		}
		if e.Attention != "" {
			text += "!" + string(e.Attention)
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

// After takes an action that must succeed, and returns the payment.
func (m *Journal) After(e *payment.Entry, action payment.Action) *payment.Entry {
	Must(m.T, m.Do(e, payment.Decision{Action: action}))
	return e
}

// AfterResponse returns a payment a minute after the rail's response, when its call's deadline has passed.
func (m *Journal) AfterResponse(response payment.Response) *payment.Entry {
	e := m.Send("ana 100 0 ref=1")[0]
	m.Call(e, response)
	m.Now = m.Now.Add(time.Minute)
	return e
}

// Restored puts a payment in doubt, and recovers it from a rail that gives
// these statuses for its first attempts and has no others. With none, the rail cannot be asked.
func (m *Journal) Restored(e *payment.Entry, statuses ...payment.RailStatus) *payment.Entry {
	Must(m.T, e.MarkInDoubt(m.Load, m.Now))
	var responses []payment.Response
	for len(statuses) > 0 && e.AsksAbout(responses) {
		response := payment.Response{Status: payment.RailAbsent, Attempt: len(responses) + 1, Code: "PC"}
		if len(responses) < len(statuses) {
			response.Status = statuses[len(responses)]
		}
		response.NothingSent = response.Status == payment.RailAbsent
		responses = append(responses, response)
	}
	Must(m.T, m.Rules.Recover(e, responses, m.Load, m.Now))
	return e
}

// RefusedWith fails the test unless the rules refused with an error that has the words.
func RefusedWith(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.As(err, new(payment.StateError)) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}
