package unusual_test

import (
	"fmt"
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/unusual"
	"github.com/remessa/remessa/splitter"
)

const (
	today splitter.Date = "2027-01-05"

	threshold           = 1_000_00
	small, large        = 1_00, 50_000_00
	acmeCNPJ, otherCNPJ = "11222333000181", "11444777000161"
	aCPF, otherCPF      = "52998224725", "11144477735"
)

// A row is a payment, and what has become of it.
type row struct {
	splitter.Payment
	state    payment.State
	approved bool
}

func pix(name, document, key string, cents int64) row {
	payee := splitter.Payee{Name: name, TaxID: document, PixKey: key}
	return row{Payment: splitter.Payment{Method: splitter.Pix, AmountCents: cents, Date: today, Payee: payee}, state: payment.Settled}
}

func acme(key string, cents int64) row {
	return pix("Acme Peças Ltda", acmeCNPJ, key+"@example.com", cents)
}

func ted(bank, account string) row {
	r := pix("Acme Peças Ltda", acmeCNPJ, "", large)
	r.Method, r.Payee.Bank, r.Payee.Branch, r.Payee.Account = splitter.TED, bank, "0001", account
	return r
}

func boleto(bank string, n int) row {
	r := pix("Acme Peças Ltda", acmeCNPJ, "", large)
	r.Method, r.Barcode = splitter.Boleto, fmt.Sprintf("%s9%040d", bank, n)
	return r
}

func (r row) with(change func(*row)) row {
	change(&r)
	return r
}

func (r row) in(state payment.State) row { return r.with(func(r *row) { r.state = state }) }
func (r row) on(date splitter.Date) row  { return r.with(func(r *row) { r.Date = date }) }

func entriesOf(t *testing.T, first int64, rows []row) (entries []*payment.Entry) {
	t.Helper()
	batch := &payment.Batch{BatchHeader: payment.BatchHeader{First: first, Batch: splitter.Batch{Date: today}}}
	for i, r := range rows {
		item := &splitter.Item{Envelope: splitter.Envelope{Sequence: i + 1}, Details: splitter.Details{Payment: r.Payment}}
		e, err := (&payment.Rules{TakePastDates: true}).NewEntry(batch, item)
		if err != nil {
			t.Fatal(err)
		}
		if e.State = r.state; r.approved {
			e.Waived = payment.HoldApproval
		}
		entries = append(entries, e)
	}
	return entries
}

func historyOf(t *testing.T, rows []row) unusual.LookUp {
	t.Helper()
	return func(h *unusual.History) error {
		for _, e := range entriesOf(t, 1, rows) {
			h.Add(new(unusual.PastOf(e)))
		}
		return nil
	}
}

const firstOfBatch = 1_000

func TestMostToNewDestination(t *testing.T) {
	approved := func(r *row) { r.approved = true }
	for name, c := range map[string]struct {
		before, now []row
		want        int64
	}{
		"a new payee":                    {nil, []row{acme("b", large)}, 0},
		"the same key in capitals":       {[]row{acme("a", large)}, []row{acme("A", large)}, 0},
		"another key":                    {[]row{acme("a", large)}, []row{acme("b", large)}, large},
		"back to an older key":           {[]row{acme("a", large), acme("b", large)}, []row{acme("a", large)}, 0},
		"split into small rows":          {[]row{acme("a", large)}, []row{acme("b", 900_00), acme("c", 900_00), acme("a", large)}, 1_800_00},
		"after a small payment":          {[]row{acme("a", large), acme("b", threshold)}, []row{acme("b", large)}, large + threshold},
		"after a small approved payment": {[]row{acme("a", large), acme("b", small).with(approved)}, []row{acme("b", large)}, 0},
		"after a held payment":           {[]row{acme("a", large), acme("b", large).in(payment.Held)}, []row{acme("b", large)}, 2 * large},
		"after a cancelled payment":      {[]row{acme("a", large), acme("b", large).in(payment.Cancelled)}, []row{acme("b", large)}, large},
		"always small, at its first key": {[]row{acme("a", small), acme("b", small)}, []row{acme("a", large)}, 0},
		"always small, at a later key":   {[]row{acme("a", small), acme("b", small)}, []row{acme("b", large)}, large + small},
		"a small payment planted first":  {[]row{acme("b", small), acme("a", large)}, []row{acme("b", large)}, large + small},
		"a row that is refused":          {[]row{acme("a", large)}, []row{acme("b", large).in(payment.Refused)}, 0},

		"the name with another CNPJ": {[]row{acme("a", large)}, []row{pix("ACME PECAS LTDA.", "", otherCNPJ, large)}, large},
		"the name with no document":  {[]row{acme("a", large)}, []row{pix("Acme Peças Ltda", "", "b@example.com", large)}, large},
		"the CNPJ with another name": {[]row{acme("a", large)}, []row{pix("Outra", acmeCNPJ, "b@example.com", large)}, large},
		"the name with an employee's key": {
			[]row{acme("a", large), pix("Ana", aCPF, "ana@example.com", large)}, []row{pix("Acme Peças Ltda", aCPF, "ana@example.com", large)}, 2 * large,
		},
		"a namesake": {[]row{pix("José Silva", aCPF, aCPF, large)}, []row{pix("José Silva", otherCPF, otherCPF, large)}, 0},

		"an account written otherwise": {[]row{ted("341", "12345-6")}, []row{ted("341", "00123456")}, 0},
		"a bank given by its ISPB": {
			[]row{ted("341", "12345-6")}, []row{ted("", "12345-6").with(func(r *row) { r.Payee.ISPB = "60701190" })}, 0,
		},
		"the same number at another bank": {[]row{ted("341", "12345-6")}, []row{ted("237", "12345-6")}, large},
		"a new key beside the known account": {
			[]row{ted("341", "12345-6")}, []row{ted("341", "12345-6").with(func(r *row) { r.Method, r.Payee.PixKey = splitter.Pix, "b@example.com" })}, large,
		},
		"a new account beside the known key": {
			[]row{acme("a", large)}, []row{ted("341", "12345-6").with(func(r *row) { r.Payee.PixKey = "a@example.com" })}, large,
		},
		"next month's boleto":      {[]row{boleto("341", 1)}, []row{boleto("341", 2)}, 0},
		"a boleto of another bank": {[]row{boleto("341", 1)}, []row{boleto("077", 2)}, large},
		"a PIX after boletos":      {[]row{boleto("341", 1)}, []row{acme("b", large)}, large},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := unusual.MostToNewDestination(func(yield func(*payment.Entry, error) bool) {
				for _, e := range entriesOf(t, firstOfBatch, c.now) {
					if !yield(e, nil) {
						return
					}
				}
			}, threshold, historyOf(t, c.before))
			if err != nil || got != c.want {
				t.Errorf("got %d, %v; want %d", got, err, c.want)
			}
		})
	}
}

func review(t *testing.T, before, now []row) *unusual.Findings {
	t.Helper()
	r := unusual.NewReview(today, calendar.Banking{}, 0, historyOf(t, before))
	for _, e := range entriesOf(t, firstOfBatch, now) {
		if err := r.Add(e); err != nil {
			t.Fatal(err)
		}
	}
	findings, err := r.Findings()
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func require(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func TestReview_WithNoPolicyATestPaymentHidesNoChange(t *testing.T) {
	f := review(t, []row{acme("a", large), acme("b", small)}, []row{acme("b", large)})
	require(t, "the payment that it is compared with", f.NewDestinations.Lines[0].Other, "1")
}

func TestReview_AnAmountIsFarFromTheMedianOfTheLatest(t *testing.T) {
	var before []row
	for _, cents := range []int64{large, large, large, 4_000_00, 4_200_00, large, 4_100_00, 4_000_00} {
		before = append(before, acme("a", cents))
	}
	for cents, want := range map[int64]string{41_000_00: "1", 12_300_01: "1", 12_300_00: "0", 4_100_00: "0", 41_00: "1"} {
		require(t, fmt.Sprint(cents), review(t, before, []row{acme("a", cents)}).OddAmounts.Count, want)
	}
	require(t, "a difference of a few reais", review(t, []row{acme("a", 10_00)}, []row{acme("a", 90_00)}).OddAmounts.Count, "0")
}

func TestReview_FindsEqualRowsAndOddDates(t *testing.T) {
	renumbered := acme("a", large).with(func(r *row) { r.Reference = "2" })
	f := review(t, nil, []row{acme("a", large), acme("a", small), renumbered, acme("a", large).on("2027-01-06"), boleto("341", 1), boleto("341", 2)})
	require(t, "equal rows", fmt.Sprint(f.EqualRows.Count, f.EqualRows.Lines[0].Number, f.EqualRows.Lines[0].Other), "1 1002 1000")

	for date, want := range map[splitter.Date]unusual.OddDate{
		today: "", "2027-01-06": "", "2027-01-04": unusual.DatePassed, "2027-01-09": unusual.BankClosed, "2027-02-09": unusual.BankClosed, "2027-05-05": unusual.FarAhead,
	} {
		var got unusual.OddDate
		for _, line := range review(t, nil, []row{acme("a", large).on(date)}).OddDates.Lines {
			got = line.OddDate
		}
		require(t, string(date), got, string(want))
	}
}

func TestReview_ListsTheLargestAndCountsAll(t *testing.T) {
	var now []row
	for n := range int64(250) {
		now = append(now, pix(fmt.Sprint("Pessoa ", n), "", fmt.Sprintf("p%d@example.com", n), n*7%250+1))
	}
	f := review(t, nil, now)
	require(t, "the largest", f.Largest.Tally, "{5 1240}")
	lines := f.NewPayees.Lines
	require(t, "new payees", fmt.Sprint(f.NewPayees.Tally, len(lines), lines[0].AmountCents, lines[len(lines)-1].AmountCents), "{250 31375} 100 250 151")
}
