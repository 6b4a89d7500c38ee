package system

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestHours_ApplyOnTheHTTPRailAsFarAsTheyAreSet(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ settings, at, want string }{
		{"", "23:30", "settled, settled, settled, settled, settled, settled"},
		{"CLOSED_DAYS=2027-01-06", "23:30", "settled, settled, settled, settled, settled, settled"},
		{"CLOSED_DAYS=2027-01-05", "10:00", "settled, scheduled, scheduled, scheduled, held overdue, held overdue"},
		{"BANK_OPENS=11:00", "10:00", "settled, scheduled, scheduled, scheduled, scheduled, scheduled"},
		{"BANK_CUTOFF=17:00", "17:01", "settled, scheduled, held overdue, held overdue, held overdue, held overdue"},
		{"BANK_CUTOFF=17:00 BOLETO_CUTOFF=20:00", "17:01", "settled, scheduled, settled, held overdue, held overdue, held overdue"},
		{"TAX_CUTOFF=17:00", "17:01", "settled, settled, settled, settled, held overdue, held overdue"},
	} {
		t.Run(c.settings, func(t *testing.T) {
			t.Parallel()
			var env []string
			for setting := range strings.FieldsSeq(c.settings) {
				env = append(env, "REMESSA_"+setting)
			}
			w, _ := withBank(t, env...)
			w.requireStandingAt(c.at, c.want)
		})
	}
}

func TestHours_OnStarkBankOnlyTEDsStopAtFour(t *testing.T) {
	t.Parallel()
	w, _ := withStark(t)
	w.requireStandingAt("16:01", "settled, scheduled, settled, settled, settled, settled")
}

// requireStandingAt sends a PIX, a TED, and a boleto, a bill and two taxes that are due today.
func (w *world) requireStandingAt(clock, want string) {
	w.t.Helper()
	w.clock.Set(string(today) + " " + clock)
	id := w.Submit(rig.Remessa(w.t, 1, rig.Pix(1, today), rig.TED(2, today), rig.Boleto(3, today),
		rig.Utility(4, today), rig.TaxBill(5, today), rig.DARF(6, today)))
	rig.Await(w.t, want, func() (string, bool) {
		got := w.standing(id)
		return got, got == want
	})
}
