package system

import (
	"net/http"
	"testing"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/testing/rig"
)

func (w *world) moveClock(status int, to string) string {
	w.t.Helper()
	return w.Do(status, http.MethodPost, "/sandbox/clock", []byte(`{"now":"`+to+`"}`)).Body
}

func TestClock_SendsEachPaymentOnItsDay(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w := newWorld(t, newClock(), append(env, "REMESSA_BANK_OPENS=07:00")...)
		id := w.Submit(rig.Remessa(t, 1, rig.Pix(1, tomorrow), rig.Boleto(2, "2027-01-20"), rig.TED(3, "2027-02-06"), rig.Pix(4, "2027-03-08")))
		rig.Contains(t, w.moveClock(http.StatusOK, "2027-03-05T10:00:00-03:00"), "2027-03-05T10:00:")
		rig.Equal(t, "the counts", rig.Counts(w.Batch(id)), "settled=3 scheduled=1")
		// The TED's day is the Saturday of Carnival.
		for i, day := range []string{"2027-01-06", "2027-01-20", "2027-02-10"} {
			rig.Equal(t, "the day", string(calendar.DateOf(w.Payments(id)[i].SettledAt)), day)
		}

		w.restart()
		rig.Contains(t, w.moveClock(http.StatusConflict, "2027-03-04T10:00:00-03:00"), "cannot go back")
		w.moveClock(http.StatusUnprocessableEntity, "tomorrow")
		w.moveClock(http.StatusUnprocessableEntity, "9999-01-01T00:00:00Z")
		w.expect(exitProblems, "clock 2027-01-01", "cannot go back")
		w.expect(0, "clock 2027-03-08", "Monday 2027-03-08 10:00")
		rig.Equal(t, "the counts", rig.Counts(w.Batch(id)), "settled=4")
	})
}

func TestClock_ReachesEveryNode(t *testing.T) {
	t.Parallel()
	shared := append(rig.NewQueues(t, rig.AMQP(t)).Env(), "REMESSA_DATABASE_URL="+rig.Database(t))
	door := newWorld(t, newClock(), append(shared, "REMESSA_ROLES=ingest")...)
	worker := newWorld(t, door.clock, append(shared, "REMESSA_ROLES=worker")...)
	id := door.Submit(rig.Remessa(t, 1, rig.Pix(1, "2027-01-20")))
	door.moveClock(http.StatusOK, "2027-02-01T10:00:00-03:00")
	rig.Contains(t, worker.Get("/sandbox/clock"), "2027-02-01T10:00")
	rig.Equal(t, "the day", calendar.DateOf(worker.Payments(id)[0].SettledAt), "2027-01-20")
}

func TestClock_TheConsoleAsksBeforeALongJump(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	post := func(status int, form string) string {
		return w.Do(status, http.MethodPost, "/console/clock", []byte(form)).Body
	}
	post(http.StatusSeeOther, "now=2027-01-06T10:00")
	rig.Contains(t, post(http.StatusOK, "now=2027-02-05T10:00"), "Jump 30 days")
	rig.Contains(t, w.Get("/sandbox/clock"), "2027-01-06T10:00")
	post(http.StatusSeeOther, "now=2027-02-05T10:00&confirmed=true")
	rig.Contains(t, post(http.StatusConflict, "now=2027-02-04T10:00"), "cannot go back")
}

func TestClock_IsNotThereForRealMoney(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	w.moveClock(http.StatusNotFound, "2027-03-05T10:00:00-03:00")
	w.Do(http.StatusNotFound, http.MethodGet, "/console/clock", nil)
}
