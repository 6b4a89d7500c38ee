package payment

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/kit/brcode"
)

const (
	paid    = "scheduled"
	held    = "held:repeat"
	refused = "refused:BB"
)

// The rows of the table, each with the last case that fits it and the first that does not.
func TestRepeats_OnePayment(t *testing.T) {
	code := brcode.Build("ana@example.com", "TX1", "Ana", 100)
	for _, c := range []struct {
		name, earlier, later string
		// rule is the one that decides, or empty if the payment goes through.
		rule RepeatRule
		json bool
	}{
		{name: "an exact copy", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7", rule: ExactCopy},
		{name: "a copy with a mended name", earlier: "ana 100 1 ref=7 name=ANNA", later: "ana 100 1 ref=7 name=ANA", rule: ExactCopy},
		{name: "a copy from another branch", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 payer=11222333000262", rule: ExactCopy},
		{name: "a copy from another company", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 payer=99888777000100"},

		{name: "20 days later", earlier: "ana 100 1 ref=7", later: "ana 100 21 ref=7", rule: SameReference},
		{name: "21 days later", earlier: "ana 100 1 ref=7", later: "ana 100 22 ref=7"},
		{name: "a mended amount", earlier: "ana 100 1 ref=7", later: "ana 110 4 ref=7", rule: SameReference},
		{name: "another amount 4 days later", earlier: "ana 100 1 ref=7", later: "ana 110 5 ref=7"},
		{name: "a mended key", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 key=other@example.com", rule: SameReference},
		{name: "a mended document", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=7 doc=1", rule: SameReference},
		{name: "a mended digit", earlier: "ana 100 1 ref=7 account=567-1", later: "ana 100 1 ref=7 account=567-2", rule: SameReference},
		{name: "a mended key with no document", earlier: "ana 100 1 ref=7 doc=", later: "bia 100 4 ref=7", rule: SameReference},
		{name: "files numbered from 1", earlier: "ana 100 1 ref=1", later: "bia 100 1 ref=1"},

		{name: "a barcode on any day", earlier: "ana 100 1 boleto=5", later: "ana 100 300 boleto=5", rule: SameBarcode},
		{name: "a boleto with interest", earlier: "ana 100 1 boleto=5 ref=1", later: "ana 103 21 boleto=5 ref=2", rule: SameBarcode},
		{name: "its free field a month later", earlier: "ana 100 1 boleto=5 ref=1", later: "ana 103 31 boleto=5 ref=2"},
		{name: "a supplier's two boletos", earlier: "ana 100 1 boleto=5", later: "ana 100 1 boleto=6"},
		{name: "a boleto, and then a PIX", earlier: "ana 100 1 boleto=5 ref=1", later: "ana 100 1 ref=2", rule: SameDate},
		{name: "a dynamic QR code", earlier: "ana 100 1 qr=pix.example.com/1 ref=1", later: "ana 103 9 qr=pix.example.com/1 ref=2", rule: SameBarcode},

		{name: "a new reference", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=8", rule: SameDate},
		{name: "a new reference in JSON", earlier: "ana 100 1 ref=7", later: "ana 100 1 ref=8", json: true},
		{name: "a blank reference in JSON", earlier: "ana 100 1 ref=7", later: "ana 100 1", rule: SameDate, json: true},
		{name: "blank references 6 days apart", earlier: "ana 100 1", later: "ana 100 7", rule: SameDate},
		{name: "weekly wages", earlier: "ana 100 1", later: "ana 100 8"},
		{name: "a mended amount with no reference", earlier: "ana 100 1", later: "ana 110 1", rule: SameDate},
		{name: "two invoices", earlier: "ana 100 1 ref=1", later: "ana 110 1 ref=2"},

		{name: "a day later with a new reference", earlier: "ana 100 1 ref=7", later: "ana 100 2 ref=8", rule: SameBatch},
		{name: "before one that is open", earlier: "ana 100 31 ref=7", later: "ana 100 1 ref=8", rule: SameBatch},
		{name: "next month's", earlier: "ana 100 1 ref=7", later: "ana 100 32 ref=7"},

		{name: "by bank and by ISPB", earlier: "ana 100 1 doc= account=567-1 bank=260", later: "ana 100 1 account=567-1 ispb=18236120", rule: SameDate},
		{name: "that account at another bank", earlier: "ana 100 1 account=567-1 bank=260", later: "bia 100 1 account=567-1 bank=077"},
		{name: "without its digit", earlier: "ana 100 1 doc= account=567-1", later: "ana 100 1 account=567", rule: SameDate},
		{name: "with its digit run together", earlier: "ana 100 1 doc= account=567-1", later: "ana 100 1 account=5671", rule: SameDate},
		{name: "run together, and then without", earlier: "ana 100 1 doc= account=5671", later: "ana 100 1 account=567", rule: SameDate},
		{name: "neighbouring accounts", earlier: "ana 100 1 account=5671", later: "bia 100 1 account=5672"},
		{name: "a BR Code, and then its key", earlier: "ana 100 1 doc= qr=" + code, later: "ana 100 1", rule: SameDate},
		{name: "a key that is the document", earlier: "ana 100 1 doc= key=52998224725", later: "ana 100 1 doc=52998224725 account=567-1", rule: SameDate},
	} {
		outcome := func(hold []RepeatRule) (string, *memory) {
			m := newMemory(t)
			m.rules.HoldRepeats = hold
			var options []func(*Batch)
			if c.json {
				options = append(options, asJSON)
			}
			m.send(c.earlier, options...)
			return describe(m.send(c.later, options...)...), m
		}
		all, m := outcome(HoldingRules)
		alone, _ := outcome([]RepeatRule{c.rule})
		none, _ := outcome(nil)
		want := held + " " + held + " " + paid
		switch c.rule {
		case "":
			want = paid + " " + paid + " " + paid
		case ExactCopy:
			want = refused + " " + refused + " " + refused
		}
		equal(t, c.name+": with all the rules, its own alone, and none", all+" "+alone+" "+none, want)

		// The journal finds candidates by their keys, so whatever matches must have one in common.
		equal(t, c.name+": it has a match key in common", m.finds(m.entries[1], m.entries[0]) || c.rule == "", true)
	}
}

// finds reports whether the journal's search for one payment's repeats would come upon another.
func (m *memory) finds(seeker, sought *Entry) bool {
	later, earlier := seeker.Candidate(nil, 0), sought.Candidate(nil, 0)
	return slices.ContainsFunc(earlier.AppendMatchKeys(nil), func(key MatchKey) bool {
		return slices.Contains(later.AppendSearchKeys(nil, true), key.SearchKey) && key.Period >= later.FirstDay().Plus(-m.rules.LookbackDays()).Period()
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
		{"one for one", "ana 100 1 ref=7, ana 100 1 ref=7", "ana 100 1 ref=7, ana 100 1 ref=7, ana 100 1 ref=7", "refused:BB refused:BB scheduled"},
		{"a loose match does not rob a close one", "ana 100 1 ref=7", "ana 100 1 ref=8, ana 100 1 ref=7", "scheduled refused:BB"},
		{"an addition", "ana 100 1 ref=1, bia 200 1 ref=2", "ana 100 1 ref=1, bia 200 1 ref=2, caio 300 1 ref=3", "refused:BB refused:BB scheduled"},
		{"a line that may stand for a missing one", "ana 100 1 ref=1, bia 200 1 ref=2", "ana 100 1 ref=1, caio 300 1 ref=3", "refused:BB held:repeat"},
		{"less than half is no version", "ana 100 1 ref=1", "ana 100 2 ref=4, bia 200 2 ref=5, caio 300 2 ref=6", "scheduled scheduled scheduled"},
		{"a label is a reference in the first row", "ana 100 1 ref=SAL, bia 200 1 ref=SAL", "ana 100 1 ref=SAL, bia 210 1 ref=SAL", "refused:BB held:repeat"},
		{"and none in the others", "ana 100 1 ref=SAL, bia 200 1 ref=SAL", "ana 100 8 ref=SAL, bia 200 8 ref=SAL", "scheduled scheduled"},
		{"an advance, and then the salary", "ana 40 1 ref=1, bia 80 1 ref=2", "ana 60 16 ref=1, bia 120 16 ref=2", "scheduled scheduled"},
	} {
		m := newMemory(t)
		m.send(c.earlier)
		equal(t, c.name, describe(m.send(c.later)...), c.want)
	}
}

func TestRepeats_JSONWithNewReferencesTakesTenMatches(t *testing.T) {
	for people, want := range map[int]string{9: paid, 10: held} {
		m := newMemory(t)
		m.send(payroll(people, func(i int) string { return fmt.Sprintf("p%d 100 1 ref=a%[1]d", i) }), asJSON)
		later := m.send(payroll(people, func(i int) string { return fmt.Sprintf("p%d 100 1 ref=b%[1]d", i) }), asJSON)
		equal(t, fmt.Sprint(people, " people"), describe(later[0]), want)
	}
}

func TestRepeats_CountEveryDateThatAPaymentHasHad(t *testing.T) {
	m := newMemory(t)
	late := m.send("ana 100 0 blocked")[0]
	m.wait(40)
	copied := m.send("ana 100 40")[0]
	equal(t, "while it is late and unsent", describe(copied), held)
	must(t, m.do(copied, Decision{Action: Cancel}))
	must(t, m.do(late, Decision{Action: Release}))
	m.pay(late)
	m.wait(2)
	equal(t, "near the day on which it was sent", describe(m.send("ana 100 42")...), held)

	m = newMemory(t)
	m.send("bia 100 1 ref=1")
	m.send("bia 100 40 ref=1 do=change-date")
	m.send("bia 100 80 ref=1 do=change-date")
	m.rules.HoldRepeats = []RepeatRule{SameDate}
	for days, want := range map[int]string{1: held, 40: held, 80: held, 60: paid} {
		later := m.send(fmt.Sprint("bia 100 ", days, " ref=2"))[0]
		equal(t, fmt.Sprint("moved twice, and then day ", days), describe(later), want)
		must(t, m.do(later, Decision{Action: Cancel}))
	}
}

func TestRepeats_ManyAlikePaymentsMatchOneForOne(t *testing.T) {
	const count = 3_000
	m := newMemory(t)
	m.send(payroll(count, func(i int) string { return fmt.Sprintf("ana 100 %d", 1+30*(i%2)) }))
	originals := map[int64]bool{}
	for _, e := range m.send(payroll(count, func(int) string { return "ana 100 31" })) {
		originals[e.Original] = true
	}
	equal(t, "originals, and the none of the others", len(originals), count/2+1)
}

func TestReasons_NameOnlyWhatTheSubmitterMaySee(t *testing.T) {
	stranger := func(b *Batch) { b.Submitter, b.OwnBatchesOnly = "hr", true }
	m := newMemory(t)
	first := m.send("ana 100 1 ref=1, bia 200 1 ref=2, caio 300 1 ref=3")
	theirs := m.send("ana 100 1 ref=1, bia 210 1 ref=2, dora 400 1 ref=4", stranger)
	must(t, m.do(first[0], Decision{Action: Cancel}))
	equal(t, "states", describe(theirs...), "refused:BB!unpaid-copy held:repeat held:repeat")
	must(t, m.do(theirs[1], Decision{Action: Release}))
	for i, e := range theirs {
		if text := fmt.Sprint(e.Reason, e.Events); strings.Contains(text, "b1") || strings.Contains(text, first[i].ID().String()) || strings.Contains(text, "R$") {
			t.Errorf("payment %d gives away another submitter's: %s", i+1, text)
		}
	}
	own := m.send("caio 330 1 ref=3 key=new@example.com")[0]
	equal(t, "one's own", own.Reason, fmt.Sprintf(
		"it repeats payment %s (number 3 of batch b1), which was then scheduled, and differs in amount, destination (that one is for R$ 3,00)", first[2].ID()))
}

func TestFingerprint_IsPartOfTheStoredFormat(t *testing.T) {
	details := detailsOf("ana 100 0 ref=R1 doc= account=56789-0 bank=237")
	details.Payment.Payee.Branch = "1234-5"
	f := fingerprintOf(&details)
	// If these change, payments that are already in a journal are no longer found.
	equal(t, "format 1's hash", f.Format1, -4313621780792054345)
	equal(t, "format 1's reference", format1Fingerprint(payer, f.Format1, -6372252145514577627, today, false).Reference, f.Reference)
	equal(t, "fingerprint", fmt.Sprint(f), "{-4102119511644260109 -6144488199925175273 0 902299726637354745 0 -4313621780792054345 0 4156233861 327380275 0 0 237 20823 false}")
	c := Candidate{Fingerprint: f, AmountCents: 100, dates: dates{days: [6]Day{f.Ordered}}}
	equal(t, "match keys", fmt.Sprint(c.AppendMatchKeys(nil)), "[{{327380275 902299726637354745} 2602} {{327380275 -6144488199925174905} 2602}]")
}

func TestRepeats_OfPaymentsThatFormat1Purged(t *testing.T) {
	for _, c := range []struct{ earlier, later, want string }{
		{"ana 100 0 ref=7", "ana 100 0 ref=7", refused},
		{"ana 100 0 ref=7", "ana 100 9 ref=7", held},
		{"ana 100 0", "ana 100 1", held},
		{"ana 100 0 boleto=5", "ana 100 300 boleto=5", held},
		{"ana 100 0 ref=7", "ana 100 31 ref=7", paid},
	} {
		m := newMemory(t)
		e, details := m.send(c.earlier)[0], detailsOf(c.earlier)
		m.pay(e)
		row := &Format1Row{Hash: e.Fingerprint.Format1, Barcode: details.Payment.Barcode != ""}
		if details.Payment.Reference != "" {
			row.Reference = hashOf(details.Payment.Reference)
		}
		e.Body, e.decoded, e.Fingerprint = "", nil, Fingerprint{}
		must(t, e.Upgrade(row, m.load, now))
		later := m.send(c.later)
		equal(t, c.later, describe(later...), c.want)

		e.Fingerprint.Group++
		equal(t, c.later+": found although its file was another payer's", m.finds(later[0], e) || c.want == paid, true)
	}
}
