package system

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

func partsOf(b view.Breakdown) string {
	var parts []string
	for _, part := range b.Parts {
		parts = append(parts, part.Text(locale.English))
	}
	return fmt.Sprintf("%s; unpaid %d, unseen %d", strings.Join(parts, ", "), b.Unpaid.Count, b.Unseen.Count)
}

// listed returns the references on a page of payments, and the page.
func (w *world) listed(path string) (string, api.PaymentList) {
	w.t.Helper()
	page := rig.Decode[api.PaymentList](w.t, w.Get(path))
	var references []string
	for _, p := range page.Payments {
		references = append(references, p.Reference)
	}
	return strings.Join(references, " "), page
}

func (w *world) requireListed(path, want string) api.PaymentList {
	w.t.Helper()
	got, page := w.listed(path)
	rig.Equal(w.t, path, got, want)
	return page
}

func TestUnpaid_DoNotHideAmongCopies(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, _ := withBank(t, env...)
		orders := []cnab.Order{
			rig.Pix(1, today), rig.ToClosedAccount(2, today), rig.Pix(3, today), rig.Pix(4, "2027-01-04"), rig.Pix(5, tomorrow), rig.Pix(6, tomorrow),
		}
		first, originals := w.send("settled=2 scheduled=2 refused=2", orders...)
		orders[5].AmountCents++
		second, _ := w.send("held=1 refused=5", orders...)
		list := "/remittances/" + second + "/payments?"

		again := w.Batch(second).Breakdown
		rig.Equal(t, "the re-export", partsOf(again), "1 held, 2 refused, 3 copies; unpaid 2, unseen 2")
		rig.Equal(t, "the unpaid amount", again.Unpaid.Cents, orders[1].AmountCents+orders[3].AmountCents)
		rig.Equal(t, "reasons", fmt.Sprint(again.Reasons), "[{held  repeat {1 1007}} {refused AP  {1 1004}} {refused PC  {1 1002}}]")
		for query, want := range map[string]string{
			"state=refused": "R1 R2 R3 R4 R5", "unpaid=true": "R2 R4", "state=refused&kind=payment": "R2 R4", "kind=copy": "R1 R3 R5",
			"code=pc": "R2", "unpaid=true&code=AP": "R4", "hold=repeat": "R6", "hold=paused": "", "kind=instruction": "",
		} {
			w.requireListed(list+query, want)
		}
		w.expect(0, "status "+second, "2 refused (R$ 20,06), 3 copies (R$ 30,09)", "Not paid: 2 payments, R$ 20,06")

		w.actOnBatch(second, "replace")
		w.Act(http.StatusOK, pathOf(originals[4])+"/cancel")
		rig.Equal(t, "the first", partsOf(w.Batch(first).Breakdown), "2 settled, 2 refused, 1 cancelled, 1 replaced; unpaid 3, unseen 0")
		rig.Equal(t, "with a copy's original cancelled", partsOf(w.Batch(second).Breakdown), "2 settled, 1 scheduled, 3 refused; unpaid 3, unseen 2")
		w.requireListed("/payments?unpaid=true", "R5 R4 R2")
		w.requireListed("/payments?kind=replaced", "R6")
		rig.Equal(t, "every batch", partsOf(rig.Decode[view.Breakdown](t, w.Get("/breakdown"))),
			"1 scheduled, 3 refused, 2 ordered again, 1 ordered again, 2 copies, 1 replaced; unpaid 3, unseen 2")
		third, _ := w.send("held=1", withReference("OUTRA", orders[0]))
		w.actOnBatch(third, "cancel")
		rig.Equal(t, "a repeat that is cancelled", partsOf(w.Batch(third).Breakdown), "1 repeat cancelled; unpaid 0, unseen 0")
		rig.Equal(t, "its original", w.requireListed("/payments?kind=repeat", "OUTRA").Payments[0].Repeats.PaymentID, originals[0].PaymentID)
		w.expect(0, "payments --unpaid --code AP", "had passed")
		for _, query := range []string{"kind=x", "hold=x", "code=BBB", "unpaid=no", "before=x", "before=2&after=1"} {
			name, _, _ := strings.Cut(query, "=")
			rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodGet, list+query, nil).Body, `"field":"`+name+`"`)
		}
	})
}

func TestRefusals_NeedAPersonUntilMarkedAsSeen(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	id, payments := w.send("settled=1 scheduled=1 refused=1", rig.Pix(1, "2027-01-04"), rig.ToClosedAccount(2, tomorrow), rig.Pix(3, today))
	w.expect(0, "status", "not yet seen: 1", "remessa seen "+id)
	rig.Equal(t, "the batch", w.overview().UnseenIn[0].BatchID, id)
	stale := rig.Decode[view.Payment](t, w.Act(http.StatusOK, "/remittances/"+id+"/seen", `"dryRun":true`)).Version

	w.Act(http.StatusOK, pathOf(payments[2])+"/returned")
	w.Act(http.StatusConflict, "/remittances/"+id+"/seen", fmt.Sprintf(`"version":%q`, stale))
	w.expect(0, "seen --reason told "+id, "Changed: 2 payments")
	rig.Equal(t, "nothing needs a person", w.overview().NeedsNobody(), true)
	rig.Equal(t, "history", w.history(payments[0]), "admin accepted, remessa refused, admin marked as seen")

	w.clock.Set(string(tomorrow) + " 10:00")
	later := w.AwaitCounts(id, "refused=2 returned=1").Breakdown
	rig.Equal(t, "after a later refusal", partsOf(later), "2 refused, 1 returned; unpaid 3, unseen 1")
	rig.Equal(t, "on the overview", w.overview().Unseen, payment.Tally{Count: 1, Cents: payments[1].AmountCents})
}

func TestLists_PageBothWays(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, _ := withBank(t, env...)
		oldest, _ := w.send("settled=1", rig.Pix(9, today))
		orders := payroll(7, "2027-01-04")
		orders[2].Date = today
		id, _ := w.send("settled=1 refused=6", orders...)
		for path, pages := range map[string][]string{
			"/remittances/" + id + "/payments?unpaid=true&limit=2": {"R1 R2", "R4 R5", "R6 R7"},
			"/remittances/" + id + "/payments?limit=3":             {"R1 R2 R3", "R4 R5 R6", "R7"},
			"/payments?state=refused&limit=4":                      {"R7 R6 R5 R4", "R2 R1"},
		} {
			page := w.requireListed(path, pages[0])
			rig.Equal(t, "before the first", page.Previous, "")
			for _, want := range pages[1:] {
				page = w.requireListed(path+"&after="+*page.Next, want)
			}
			rig.Equal(t, "after the last", page.Next, nil)
			for i := len(pages) - 2; i >= 0; i-- {
				page = w.requireListed(path+"&before="+page.Previous, pages[i])
				w.requireListed(path+"&after="+*page.Next, pages[i+1])
			}
			rig.Equal(t, "before the first, reached from behind", page.Previous, "")
		}

		batches := func(query string) api.BatchList {
			return rig.Decode[api.BatchList](t, w.Get("/remittances?limit=1&"+query))
		}
		older := batches("after=" + *batches("").Next)
		rig.Equal(t, "the older batch", older.Remittances[0].BatchID, oldest)
		rig.Equal(t, "the newer batch", batches("before=" + older.Previous).Remittances[0].BatchID, id)
	})
}

func TestHistory_SaysApprovedPausedAndResumed(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	id, payments := w.send("held=1", instruction(cnab.IncludeBlocked, rig.Pix(1, tomorrow)))
	w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/approve")
	for _, path := range []string{"/remittances/" + id + "/pause", "/remittances/" + id + "/resume", pathOf(payments[0]) + "/release"} {
		w.as("ana").Act(http.StatusOK, path)
	}
	rig.Equal(t, "history", w.history(payments[0]), "admin accepted, bia approved, ana paused, ana resumed, ana released")
	subject := "," + id + "," + payments[0].PaymentID.String()
	rig.Contains(t, w.Get("/export/actions.csv"), "bia,approved"+subject, "ana,paused"+subject, "ana,resumed"+subject)
}
