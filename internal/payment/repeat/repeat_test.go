package repeat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/testing/story"
)

const (
	paid    = "scheduled"
	held    = "held:repeat"
	refused = "refused:BB"
)

// settle marks payments as paid, with no date but their own.
func settle(entries []*payment.Entry) {
	for _, e := range entries {
		e.State = payment.Settled
	}
}

// The likenesses, each with the last case that fits it and the first that does not.
func TestRepeats_OnePayment(t *testing.T) {
	code := brcode.Build("ana@example.com", "TX1", "Ana", 100)
	for _, c := range []struct {
		name, earlier, later string
		// rule is the one that decides, or empty if the payment goes through.
		rule account.RepeatRule
		// open leaves the earlier payment scheduled.
		json, open bool
	}{
		{name: "an exact copy", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7", rule: "copy"},
		{name: "a copy with a mended name", earlier: "ana 100 1 ref=7 name=ANNA", later: "ana 100 1 ref=7 name=ANA", rule: "copy"},
		{name: "a copy from another branch", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 payer=11222333000262", rule: "always"},
		{name: "a copy from another company", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 payer=99888777000100"},

		{name: "20 days later", earlier: "ana 100 1 ref=7", later: "ana 100 21 ref=7", rule: account.SameReference},
		{name: "21 days later", earlier: "ana 100 1 ref=7", later: "ana 100 22 ref=7"},
		{name: "a mended amount", earlier: "ana 100 1 ref=7", later: "ana 110 4 ref=7", rule: account.SameReference},
		{name: "another amount 4 days later", earlier: "ana 100 1 ref=7", later: "ana 110 5 ref=7"},
		{name: "a mended key", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 key=other@example.com", rule: account.SameReference},
		{name: "a mended document", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 doc=1", rule: account.SameReference},
		{name: "a mended digit", earlier: "ana 100 1 ref=7 account=567-1", later: "ana 100 1 ref=7 account=567-2", rule: account.SameReference},
		{name: "a mended key with no document", earlier: "ana 100 1 ref=7 doc=", later: "bia 100 4 ref=7", rule: account.SameReference},
		{name: "files numbered from 1", earlier: "ana 100 1 ref=1", later: "bia 100 1 ref=1"},

		{name: "a barcode on any day", earlier: "ana 100 1 boleto=5", later: "ana 100 300 boleto=5", rule: account.SameBarcode},
		{name: "a boleto with interest", earlier: "ana 100 1 boleto=5 ref=1", later: "ana 103 21 boleto=5 ref=2", rule: account.SameBarcode},
		{name: "its free field a month later", earlier: "ana 100 1 boleto=5 ref=1", later: "ana 103 31 boleto=5 ref=2"},
		{name: "a supplier's two boletos", earlier: "ana 100 1 boleto=5", later: "ana 100 1 boleto=6"},
		{name: "a boleto, and then a PIX", earlier: "ana 100 1 boleto=5 ref=1", later: "ana 100 1 ref=2", rule: account.SameDate},
		{name: "a dynamic QR code", earlier: "ana 100 1 qr=pix.example.com/1 ref=1", later: "ana 103 9 qr=pix.example.com/1 ref=2", rule: account.SameBarcode},

		{name: "a new reference", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=8", rule: account.SameDate},
		{name: "a new reference in JSON", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=8", json: true},
		{name: "a blank reference in JSON", earlier: "ana 100 1 ref=7", later: "ana 100 1", rule: account.SameDate, json: true},
		{name: "blank references 6 days apart", earlier: "ana 100 1", later: "ana 100 7", rule: account.SameDate},
		{name: "weekly wages", earlier: "ana 100 1", later: "ana 100 8"},
		{name: "a mended amount with no reference", earlier: "ana 100 1", later: "ana 110 1", rule: account.SameDate, open: true},
		{name: "two invoices", earlier: "ana 100 1 ref=1", later: "ana 110 1 ref=2"},

		{name: "a day later with a new reference", earlier: "ana 100 1 ref=7", later: "ana 100 2 ref=8", rule: account.SameBatch},
		{name: "before one that is open", earlier: "ana 100 31 ref=7", later: "ana 100 1 ref=8", rule: account.SameDate, open: true},
		{name: "a month after one that is open", earlier: "ana 100 1 ref=7", later: "ana 110 32 ref=7", rule: account.SameReference, open: true},
		{name: "an open invoice to another payee", earlier: "ana 100 1 ref=7", later: "bia 100 1 ref=7", rule: account.SameReference, open: true},
		{name: "a retyped reference", earlier: "ana 100 1 ref=NF007", later: "ana 100 9 ref=nf7", rule: account.SameReference},
		{name: "a zero that counts", earlier: "ana 100 1 ref=NF107", later: "ana 100 9 ref=NF17"},
		{name: "references that differ after the cut", earlier: "ana 100 1 ref=FOLHA-SEMANAL-OBRA-A-W1", later: "ana 100 8 ref=FOLHA-SEMANAL-OBRA-A-W2"},
		{name: "a name with no document", earlier: "ana 100 1 name=ANA account=567-1", later: "ana 100 1 name=Ana doc=", rule: account.SameDate},
		{name: "namesakes", earlier: "ana 100 1 name=ANA", later: "bia 100 1 name=ANA"},
		{name: "next month's", earlier: "ana 100 1 ref=7", later: "ana 100 32 ref=7"},

		{name: "by bank and by ISPB", earlier: "ana 100 1 doc= account=567-1 bank=260", later: "ana 100 1 account=567-1 ispb=18236120", rule: account.SameDate},
		{name: "that account at another bank", earlier: "ana 100 1 account=567-1 bank=260", later: "bia 100 1 account=567-1 bank=077"},
		{name: "without its digit", earlier: "ana 100 1 doc= account=567-1", later: "ana 100 1 account=567", rule: account.SameDate},
		{name: "with its digit run together", earlier: "ana 100 1 doc= account=567-1", later: "ana 100 1 account=5671", rule: account.SameDate},
		{name: "run together, and then without", earlier: "ana 100 1 doc= account=5671", later: "ana 100 1 account=567", rule: account.SameDate},
		{name: "neighbouring accounts", earlier: "ana 100 1 account=5671", later: "bia 100 1 account=5672"},
		{name: "a BR Code, and then its key", earlier: "ana 100 1 doc= qr=" + code, later: "ana 100 1", rule: account.SameDate},
		{name: "a key that is the document", earlier: "ana 100 1 doc= key=52998224725", later: "ana 100 1 doc=52998224725 account=567-1", rule: account.SameDate},
	} {
		outcome := func(hold []account.RepeatRule) (string, *story.Journal) {
			m := story.New(t)
			m.Rules.HoldRepeats = hold
			var options []func(*payment.Batch)
			if c.json {
				options = append(options, story.AsJSON)
			}
			if earlier := m.Send(c.earlier, options...); !c.open {
				settle(earlier)
			}
			return story.Describe(m.Send(c.later, options...)...), m
		}
		all, m := outcome(account.HoldingRules)
		alone, _ := outcome([]account.RepeatRule{c.rule})
		none, _ := outcome(nil)
		want := held + " " + held + " " + paid
		switch c.rule {
		case "":
			want = paid + " " + paid + " " + paid
		case "always":
			want = held + " " + held + " " + held
		case "copy":
			want = refused + " " + refused + " " + refused
		}
		story.Equal(t, c.name+": with all the rules, its own alone, and none", all+" "+alone+" "+none, want)

		// The journal finds candidates by their keys, so whatever matches must have one in common.
		story.Equal(t, c.name+": it has a match key in common", finds(m, m.Entries[1], m.Entries[0]) || c.rule == "", true)
	}
}

// finds reports whether the journal's search for one payment's repeats would come upon another.
func finds(m *story.Journal, seeker, sought *payment.Entry) bool {
	later, earlier := repeat.NewCandidate(seeker, nil, 0), repeat.NewCandidate(sought, nil, 0)
	return slices.ContainsFunc(earlier.AppendMatchKeys(nil), func(key repeat.MatchKey) bool {
		return slices.Contains(later.AppendSearchKeys(nil, true), key.SearchKey) && key.Period >= repeat.Period(later.FirstDay().Plus(-repeat.LookbackDays(m.Rules)))
	})
}

func payroll(people int, line func(i int) string) string {
	var lines []string
	for i := range people {
		lines = append(lines, line(i))
	}
	return strings.Join(lines, ",")
}

func TestRepeats_Batches(t *testing.T) {
	for _, c := range []struct{ name, earlier, later, want string }{
		{"one for one", "ana 100 1 ref=7, ana 100 1 ref=7", "ana 100 1 ref=7, ana 100 1 ref=7, ana 100 1 ref=7", "refused:BB refused:BB held:repeat"},
		{"a loose match does not rob a close one", "ana 100 1 ref=7", "ana 100 1 ref=8, ana 100 1 ref=7", "scheduled refused:BB"},
		{"an addition", "ana 100 1 ref=1, bia 200 1 ref=2", "ana 100 1 ref=1, bia 200 1 ref=2, caio 300 1 ref=3", "refused:BB refused:BB scheduled"},
		{"a line that may stand for a missing one", "ana 100 1 ref=1, bia 200 1 ref=2", "ana 100 1 ref=1, caio 300 1 ref=3", "refused:BB held:repeat"},
		{"less than half is no version", "ana 100 1 ref=1, dora 1 1, eva 2 1", "ana 100 2 ref=4, bia 200 2 ref=5, caio 300 2 ref=6", "scheduled scheduled scheduled"},
		{"a label is a reference in the first row", "ana 100 1 ref=SAL, bia 200 1 ref=SAL", "ana 100 1 ref=SAL, bia 210 1 ref=SAL", "refused:BB held:repeat"},
		{"and none in the others", "ana 100 1 ref=SAL, bia 200 1 ref=SAL", "ana 100 8 ref=SAL, bia 200 8 ref=SAL", "scheduled scheduled"},
		{"an advance, and then the salary", "ana 40 1 ref=1, bia 80 1 ref=2", "ana 60 16 ref=1, bia 120 16 ref=2", "scheduled scheduled"},
	} {
		m := story.New(t)
		settle(m.Send(c.earlier))
		story.Equal(t, c.name, story.Describe(m.Send(c.later)...), c.want)
	}
}

// A small payment to someone on an unpaid payroll may be that line mended, unless its date or both references say otherwise.
func TestRepeats_OneLineForAPayeeOfAPayroll(t *testing.T) {
	for _, c := range []struct {
		name, reference, later, want string
		settled                      bool
	}{
		{name: "no references", later: "p0 7 1", want: held},
		{name: "a reference on one side", later: "p0 7 1 ref=x", want: held},
		{name: "only the document in common", later: "p0 7 1 key=other@example.com", want: held},
		{name: "references on both sides", reference: " ref=1", later: "p0 7 1 ref=x", want: paid},
		{name: "another day", later: "p0 7 2", want: paid},
		{name: "the payroll is paid", later: "p0 7 1", settled: true, want: paid},
	} {
		m := story.New(t)
		earlier := m.Send("p0 1000 1" + c.reference + ", p1 1100 1, p2 1200 1, p3 1300 1, p4 1400 1")
		if c.settled {
			settle(earlier)
		}
		story.Equal(t, c.name, story.Describe(m.Send(c.later)...), c.want)
	}
}

func TestRepeats_JSONWithNewReferencesTakesTwoMatches(t *testing.T) {
	for people, want := range map[int]string{1: paid, 2: held} {
		m := story.New(t)
		m.Send(payroll(people, func(i int) string { return fmt.Sprintf("p%d 100 1 ref=a%[1]d", i) }), story.AsJSON)
		later := m.Send(payroll(people, func(i int) string { return fmt.Sprintf("p%d 100 1 ref=b%[1]d", i) }), story.AsJSON)
		story.Equal(t, fmt.Sprint(people, " people"), story.Describe(later[0]), want)
	}
}

func TestRepeats_CountEveryDateThatAPaymentHasHad(t *testing.T) {
	m := story.New(t)
	late := m.Send("ana 100 0 blocked")[0]
	m.Wait(40)
	copied := m.Send("ana 100 40")[0]
	story.Equal(t, "while it is late and unsent", story.Describe(copied), held)
	story.Must(t, m.Do(copied, payment.Decision{Action: payment.Cancel}))
	story.Must(t, m.Do(late, payment.Decision{Action: payment.Release}))
	m.Pay(late)
	m.Wait(2)
	story.Equal(t, "near the day on which it was sent", story.Describe(m.Send("ana 100 42")...), held)

	m = story.New(t)
	moved := m.Send("bia 100 1 ref=1")
	m.Send("bia 100 40 ref=1 do=change-date")
	m.Send("bia 100 80 ref=1 do=change-date")
	settle(moved)
	m.Rules.HoldRepeats = []account.RepeatRule{account.SameDate}
	for days, want := range map[int]string{1: held, 40: held, 80: held, 60: paid} {
		later := m.Send(fmt.Sprint("bia 100 ", days, " ref=2"))[0]
		story.Equal(t, fmt.Sprint("moved twice, and then day ", days), story.Describe(later), want)
		story.Must(t, m.Do(later, payment.Decision{Action: payment.Cancel}))
	}
}

func TestRepeats_ManyAlikePaymentsMatchOneForOne(t *testing.T) {
	const count = 3_000
	m := story.New(t)
	settle(m.Send(payroll(count, func(i int) string { return fmt.Sprintf("ana 100 %d", 1+30*(i%2)) })))
	m.Rules.HoldRepeats = []account.RepeatRule{account.SameDate}
	originals := map[int64]bool{}
	for _, e := range m.Send(payroll(count, func(int) string { return "ana 100 31" })) {
		originals[e.Original()] = true
	}
	story.Equal(t, "originals, and the none of the others", len(originals), count/2+1)
}

func TestReasons_NameOnlyWhatTheSubmitterMaySee(t *testing.T) {
	stranger := func(b *payment.Batch) { b.Submitter, b.OwnBatchesOnly = "hr", true }
	m := story.New(t)
	first := m.Send("ana 100 1 ref=1, bia 200 1 ref=2, caio 300 1 ref=3")
	theirs := m.Send("ana 100 1 ref=1, bia 210 1 ref=2, dora 400 1 ref=4", stranger)
	story.Must(t, m.Do(first[0], payment.Decision{Action: payment.Cancel}))
	story.Equal(t, "states", story.Describe(theirs...), "refused:BB!unpaid-copy held:repeat held:repeat")
	story.Must(t, m.Do(theirs[1], payment.Decision{Action: payment.Release}))
	for i, e := range theirs {
		if text := fmt.Sprint(e.Reason, e.Events); strings.Contains(text, "b1") || strings.Contains(text, first[i].ID().String()) || strings.Contains(text, "R$") {
			t.Errorf("payment %d gives away another submitter's: %s", i+1, text)
		}
	}
	own := m.Send("caio 330 1 ref=3 key=new@example.com")[0]
	story.Equal(t, "one's own", own.Reason.String(), fmt.Sprintf(
		"it repeats payment %s (number 3 of batch b1), which was then scheduled, and differs in amount, destination (that one is for R$ 3,00): both have the same reference", first[2].ID()))
}

func TestFingerprint_IsPartOfTheStoredFormat(t *testing.T) {
	details := story.Details("ana 100 0 ref=R1 doc= account=56789-0 bank=237")
	details.Payment.Payee.Branch = "1234-5"
	f := fingerprint.Of(&details)
	// If these change, payments that are already in a journal are no longer found.
	story.Equal(t, "format 1's hash", f.Format1, -4313621780792054345)
	story.Equal(t, "format 1's reference", fingerprint.OfFormat1(story.Payer, f.Format1, -6372252145514577627, story.Today, false).Reference, f.Reference)
	story.Equal(t, "fingerprint", fmt.Sprint(f), "{-4102119511644260109 -6144488199925175273 0 902299726637354745 0 -4313621780792054345 4156233861 327380275 0 0 237 20823 false}")
	c := repeat.NewCandidate(&payment.Entry{Batch: &payment.BatchHeader{}, Fingerprint: f, AmountCents: 100}, nil, 0)
	story.Equal(t, "match keys", fmt.Sprint(c.AppendMatchKeys(nil)), "[{{327380275 902299726637354745} 2602} {{327380275 -6144488199925174905} 2602}]")
}

func TestRepeats_OfPaymentsThatFormat1Purged(t *testing.T) {
	for _, c := range []struct{ earlier, later, want string }{
		{"ana 100 0 ref=7", "ana 100 0 ref=7", refused},
		{"ana 100 0 ref=7", "ana 100 9 ref=7", held},
		{"ana 100 0", "ana 100 1", held},
		{"ana 100 0 boleto=5", "ana 100 300 boleto=5", held},
		{"ana 100 0 ref=7", "ana 100 31 ref=7", paid},
	} {
		m := story.New(t)
		e, details := m.Send(c.earlier)[0], story.Details(c.earlier)
		m.Pay(e)
		row := &migrate.Format1Row{Hash: e.Fingerprint.Format1, Barcode: details.Payment.Barcode != ""}
		if details.Payment.Reference != "" {
			row.Reference = fingerprint.HashOf(details.Payment.Reference)
		}
		e.MarkDamaged() // It drops the decoded details.
		e.Body, e.Fingerprint = "", fingerprint.Fingerprint{}
		story.Must(t, row.Upgrade(e, m.Load, story.Now))
		later := m.Send(c.later)
		story.Equal(t, c.later, story.Describe(later...), c.want)

		e.Fingerprint.Group++
		story.Equal(t, c.later+": found although its file was another payer's", finds(m, later[0], e) || c.want == paid, true)
	}
}

func TestReplacement_DropsOnlyFromAWholeRun(t *testing.T) {
	for later, want := range map[string]string{
		"ana 100 1 ref=1, bia 210 1 ref=2": "[3] true",
		"bia 210 1 ref=2":                  "[] false",
	} {
		m := story.New(t)
		earlier := m.Send("ana 100 1 ref=1, bia 200 1 ref=2, caio 300 1 ref=3")
		replacement := repeat.NewReplacement(1)
		for _, e := range m.Send(later) {
			replacement.AddNew(e)
		}
		for _, e := range earlier {
			replacement.AddEarlier(e)
		}
		story.Equal(t, later, fmt.Sprint(replacement.LeftOut()), want)
	}
}

func TestMatchKeys_OfAnOldPaymentAreOfTheDayItWasAccepted(t *testing.T) {
	const accepted = "2027-05-06"
	e := &payment.Entry{Batch: &payment.BatchHeader{}, Fingerprint: fingerprint.Fingerprint{Destination: 1}}
	e.Batch.Date, e.State, e.Date = accepted, payment.Settled, "2027-04-06"
	c := repeat.NewCandidate(e, nil, calendar.DayOf(accepted))
	if keys := c.AppendMatchKeys(nil); keys[0].Period != repeat.Period(calendar.DayOf(accepted)) {
		t.Errorf("the keys are %v", keys)
	}
}
