package payment_test

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/story"
	"github.com/remessa/remessa/splitter"
)

// An atBank is a payment in a file, with all that its bank has said.
type atBank struct {
	*payment.Entry
	journal *story.Journal
	heard   []payment.AttemptNews
	isDue   bool
}

func newAtBank(t *testing.T) *atBank {
	t.Helper()
	m := story.New(t)
	p := &atBank{Entry: m.Send("ana 100 0 ref=1")[0], journal: m}
	p.file()
	return p
}

func (p *atBank) file() {
	p.PutInFile(&payment.BankFile{ID: "file", Account: "main"}, p.Date, p.journal.Now)
	p.heard = append(p.heard, payment.AttemptNews{Attempt: p.Attempt})
}

// hear takes a Santander code about the first attempt, with its nosso número, such as "BD@1". "00?" is paid for another amount.
func (p *atBank) hear(record string) {
	code, number, _ := strings.Cut(record, "@")
	o := cnab.OccurrenceAt("033", cnab.Code(code[:2]))
	news := bankrecord.News{NossoNumero: number, Class: o.Class, Codes: code[:2], Code: splitter.Code(o.Code), Meaning: o.Meaning}
	if strings.HasSuffix(code, "?") {
		news.AmountCents = p.AmountCents + 1
	}
	p.heard[0].News = append(p.heard[0].News, news)
	p.judge()
}

func (p *atBank) judge() {
	lastDateDue := calendar.AddDays(p.Date, -1)
	if p.isDue {
		lastDateDue = p.Date
	}
	p.ApplyBankNews(p.heard, lastDateDue, p.journal.Now)
}

// String leaves out paid-after-all, which rightly depends on whether a refusal had been reported.
func (p *atBank) String() string {
	attention := p.Attention
	if attention == payment.PaidAfterAll {
		attention = ""
	}
	return strings.Join(strings.Fields(fmt.Sprintln(p.State, p.OutcomeCode(), strings.Join(p.Holds.Names(), ","), attention)), " ")
}

func permutations(list []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if len(list) <= 1 {
			yield(list)
			return
		}
		for i := range list {
			for rest := range permutations(slices.Concat(list[:i], list[i+1:])) {
				if !yield(append([]string{list[i]}, rest...)) {
					return
				}
			}
		}
	}
}

func TestBankNews_InEveryOrder(t *testing.T) {
	for records, want := range map[string]struct{ atOnce, whenDue string }{
		"":                    {"pending", "held unknown"},
		"BD@1":                {"pending", "held unknown"},
		"BD@1 AJ@9":           {"pending", "held unknown"},
		"BD@1 BD@2":           {"pending copy-at-bank", "held unknown copy-at-bank"},
		"BD@1 BD@2 02@2":      {"pending", "held unknown"},
		"BD@1 AJ@9 00@1":      {"settled 00", ""},
		"BD@1 BD@2 B1@2 00@1": {"settled 00 copy-at-bank", ""},
		"BD@1 BD@2 02@2 00@1": {"settled 00", ""},
		"00@1 01@2":           {"settled 00", ""},
		"00@1 00@2":           {"settled 00 paid-twice", ""},
		"00@1 00@2 ZA@1":      {"settled 00", ""},
		"BD@1 00@1 ZA@1":      {"returned H4", ""},
		"00@1 00@2 ZA@1 ZA@2": {"returned H4", ""},
		"AN":                  {"refused AN", ""},
		"BD@1 01@1":           {"refused 01", ""},
		"BD@1 02@1":           {"cancelled 02", ""},
		"BD@1 01@1 BD@2":      {"pending", "held unknown"},
		"01@1":                {"held unknown", "refused 01"},
		"HI":                  {"held unknown", "refused HI"},
		"AJ@9":                {"held unknown", ""},
		"BD@1 QQ@1":           {"held unknown", ""},
		"00@1 00?@1":          {"held unknown", ""},
	} {
		for order := range permutations(strings.Fields(records)) {
			p := newAtBank(t)
			for _, record := range order {
				p.hear(record)
			}
			if p.String() != want.atOnce {
				t.Errorf("%v: got %s, want %s", order, p, want.atOnce)
			}
			was, events := p.Status, len(p.Events)
			if p.judge(); !p.Equal(&was) || len(p.Events) != events {
				t.Errorf("%v: judging it again changed it", order)
			}
			p.isDue = true
			if p.judge(); p.String() != cmp.Or(want.whenDue, want.atOnce) {
				t.Errorf("%v, when due: got %s, want %s", order, p, cmp.Or(want.whenDue, want.atOnce))
			}
			if p.NeedsDeadLetter != (p.State == payment.Refused) || p.NeedsDeadLetter == p.DueAt.IsZero() {
				t.Errorf("%v: %s, with dead letter %t due at %v", order, p, p.NeedsDeadLetter, p.DueAt)
			}
		}
	}
}

func TestBankNews_APersonConfirmsARefusal(t *testing.T) {
	p := newAtBank(t)
	p.hear("01@1")
	if err := p.journal.Do(p.Entry, payment.Decision{Action: payment.Resolve}); err != nil || p.String() != "refused 01" {
		t.Errorf("got %s, %v", p, err)
	}
}

func TestBankNews_OfAnEarlierAttempt(t *testing.T) {
	for _, c := range []struct {
		filedAgain   bool
		record, want string
	}{
		{false, "BD@2", "held rail"},
		{false, "00@2", "settled 00"},
		{false, "01@2", "pending"},
		{true, "BD@2", "pending copy-at-bank"},
		{true, "00@2", "settled 00 paid-twice"},
		{true, "01@2", "pending"},
	} {
		p := newAtBank(t)
		p.hear("BD@1")
		p.hear("01@1")
		if err := p.journal.Do(p.Entry, payment.Decision{Action: payment.Retry}); err != nil {
			t.Fatal(err)
		}
		if c.filedAgain {
			p.file()
		}
		if p.hear(c.record); p.String() != c.want {
			t.Errorf("%+v: got %s", c, p)
		}
	}
}

func TestLastDateDue(t *testing.T) {
	for now, want := range map[string]splitter.Date{
		"2026-11-18 11:59": "2026-11-16", // a Wednesday
		"2026-11-18 12:00": "2026-11-17",
		"2026-11-23 11:59": "2026-11-18", // Friday the 20th is a holiday
		"2026-11-23 12:00": "2026-11-19",
		"2026-11-24 12:00": "2026-11-23",
	} {
		at, _ := time.ParseInLocation("2006-01-02 15:04", now, calendar.SaoPaulo)
		if got := payment.LastDateDue(calendar.Banking{}, at); got != want {
			t.Errorf("at %s: got %s, want %s", now, got, want)
		}
	}
}

func TestBankNews_KeepsARestoresHoldOnARefusedPayment(t *testing.T) {
	t.Parallel()
	p := newAtBank(t)
	p.isDue = true
	p.hear("01")
	if !p.CanRetry() {
		t.Fatalf("before the restore it is %s, want refused", p)
	}
	p.journal.Restored(p.Entry)
	p.judge()
	if p.State != payment.Held || p.Holds != payment.HoldRestore|payment.HoldUnverified {
		t.Fatalf("it is %s, though a retry since the backup may have paid it", p)
	}
}

func TestBankNews_ARefusalLeavesARestoredPaymentUnverified(t *testing.T) {
	t.Parallel()
	p := newAtBank(t)
	p.Holds, p.State = payment.HoldRestore|payment.HoldUnverified, payment.Held
	p.hear("AN")
	p.judge()
	release := payment.Decision{Action: payment.Release, Lift: p.Holds}
	if p.CanRetry() || !release.ConfirmsUnverifiedRefusal(p.Entry) {
		t.Fatalf("it is %s, though a retry since the backup may have paid it", p)
	}
	story.Must(t, p.journal.Do(p.Entry, release))
	if p.judge(); !p.CanRetry() {
		t.Errorf("once released it is %s, want refused", p)
	}
}

// newRefiled is a payment whose first attempt was refused, and whose second is in a file.
func newRefiled(t *testing.T) *atBank {
	t.Helper()
	p := newAtBank(t)
	p.hear("BD@1")
	p.hear("01@1")
	story.Must(t, p.journal.Do(p.Entry, payment.Decision{Action: payment.Retry}))
	p.file()
	return p
}

func TestFindNotReceived_KeepsTheAlertForAnEarlierAttempt(t *testing.T) {
	t.Parallel()
	p := newRefiled(t)
	p.hear("BD@2")
	p.FindNotReceived(payment.Cause{At: p.journal.Now, Actor: "ana"})
	if p.State != payment.Refused || p.Attention != payment.CopyAtBank {
		t.Errorf("got %s, want it refused with a copy at the bank", p)
	}
}

func TestTakeOutOfFile_LeavesPaidTwiceOnlyIfTheBankPaidTwice(t *testing.T) {
	t.Parallel()
	for records, want := range map[string]payment.Attention{"00@2": payment.PaidAfterAll, "00@2 00@3": payment.PaidTwice} {
		p := newRefiled(t)
		for record := range strings.FieldsSeq(records) {
			p.hear(record)
		}
		p.TakeOutOfFile(payment.Cause{At: p.journal.Now, Actor: "ana"})
		if p.State != payment.Settled || p.Attention != want {
			t.Errorf("%s: got %s with %q, want %q", records, p.State, p.Attention, want)
		}
	}
}
