package system

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// othersIn describes the other versions that a batch, a payment or a result names.
func othersIn(t *testing.T, body string) string {
	t.Helper()
	var lines []string
	for _, v := range rig.Decode[struct {
		Others []view.OtherVersion `json:"otherVersions"`
	}](t, body).Others {
		lines = append(lines, fmt.Sprintf("%s newer=%t replaced=%t out=%v held=%v", v.BatchID, v.Newer, v.Replaced, v.GoesOut, v.Held))
	}
	return strings.Join(lines, "; ")
}

func TestVersions_NameEachOther(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, _ := withBank(t, env...)
		first, payments := w.send("scheduled=5", payroll(5, tomorrow)...)
		second := w.submitAndSplit(rig.Remessa(t, 2, reExport()...))
		older, newer := first+" newer=false replaced=false out={5 5015} held={0 0}", second+" newer=true replaced=false out={0 0} held={2 2510}"
		rig.Equal(t, "on the first", othersIn(t, w.Get("/remittances/"+first)), newer)
		rig.Equal(t, "on the second", othersIn(t, w.Get("/remittances/"+second)), older)
		rig.Equal(t, "after an action on a payment", othersIn(t, w.Act(http.StatusOK, pathOf(payments[1])+"/acknowledge")), newer)
		rig.Equal(t, "after a pause", othersIn(t, w.Act(http.StatusOK, "/remittances/"+second+"/pause")), older)
		w.expect(0, "resume --reason ok "+second, "Still to go out from it: R$ 50,15", "remessa cancel "+first)

		rig.Equal(t, "after the replace", othersIn(t, w.Act(http.StatusOK, "/remittances/"+second+"/replace")), "")
		rig.Equal(t, "on the replaced one", othersIn(t, w.Get("/remittances/"+first)), second+" newer=true replaced=true out={2 2510} held={0 0}")
	})
}

func TestVersions_AreNotNamedToAnotherSubmitter(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens)
	first := w.as("crm").Submit(rig.Remessa(t, 1, payroll(5, tomorrow)...))
	second := w.as("erp").Submit(rig.Remessa(t, 2, reExport()...))
	w.AwaitCounts(second, "held=2 refused=3")
	rig.Equal(t, "to the first's", othersIn(t, w.as("crm").Get("/remittances/"+first)), "")
	rig.Equal(t, "to the second's", othersIn(t, w.as("erp").Act(http.StatusOK, "/remittances/"+second+"/cancel")), "")
}

func TestVersions_TheApproverOfTheOldOneIsTold(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	first, _ := w.send("held=5", payroll(5, tomorrow)...)
	second := w.submitAndSplit(rig.Remessa(t, 2, reExport()...))
	rig.Contains(t, w.as("bia").Get(batchPage(first)+"/approve"), "There is a newer version, "+second, "R$ 25,10")
}

func TestConsole_DropTheRepeatsAndStopTheOtherVersion(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, _ := withBank(t)
		first, _ := w.send("scheduled=5", payroll(5, tomorrow)...)
		second := w.submitAndSplit(rig.Remessa(t, 2, reExport()...))
		b := w.signInAs(l, rig.Token)
		b.open(batchPage(second), "R$ 50,15")
		b.look("version-unreplaced")
		b.press(l.Text("Drop the held repeats"), l.Text("Reason, for the history"))
		b.look("version-drop")
		b.enter("reason", "ok", l.Text("Back to the batch"), "R$ 50,15")
		b.look("version-result")
		b.press(l.Text("Cancel that version"), l.Text("Reason, for the history"))
		b.enter("reason", "ok")
		w.AwaitCounts(first, "cancelled=5")
	})
}

func TestVersions_TheFirstOfThreeLeadsToWhatIsPaid(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	// Every amount changes, so each version takes over every line of the one before.
	correct := func(nsa, people int) string {
		lines := payroll(people, tomorrow)
		for i := range lines {
			lines[i].AmountCents += int64(100 * nsa)
		}
		id := w.submitAndSplit(rig.Remessa(t, nsa, lines...))
		w.Act(http.StatusOK, "/remittances/"+id+"/replace")
		return id
	}
	first, original := w.send("scheduled=5", payroll(5, tomorrow)...)
	second, third := correct(2, 5), correct(3, 4)

	for _, id := range []string{first, second} {
		rig.Contains(t, othersIn(t, w.Get("/remittances/"+id)), third+" newer=true replaced=true out={4 5210}")
	}
	rig.Contains(t, w.Get(batchPage(first)), "stopping it here leaves it unpaid")
	last := w.Payments(third)[0].PaymentID.String()
	rig.Contains(t, w.payment(original[0]).OrderedAgain.Note.String(), "ordered again as payment "+last, "which is scheduled")
	rig.Contains(t, w.payment(original[4]).OrderedAgain.Note.String(), "which a newer version left out")

	w.clock.Set(string(tomorrow) + " 10:00")
	w.AwaitCounts(third, "settled=4")
	rig.Contains(t, w.payment(original[0]).OrderedAgain.Note.String(), "made good by payment "+last)
}

var cardTotal = regexp.MustCompile(`<p class="amount">R\$\D+([\d,]+)`)

func TestVersions_TheOverviewCountsEachPaymentOnce(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, _ := withBank(t, env...)
		totals := func() (newestFirst string) {
			for _, match := range cardTotal.FindAllStringSubmatch(w.Get("/"), -1) {
				newestFirst += match[1] + " "
			}
			return strings.TrimSpace(newestFirst)
		}
		w.send("scheduled=9", payroll(9, tomorrow)...)
		second, _ := w.send("held=1 refused=8", mend(payroll(9, tomorrow), 0)...)
		rig.Equal(t, "before the replace", totals(), "15,01 90,45")
		w.replace(second)
		rig.Equal(t, "after it", totals(), "95,45")
		third, _ := w.send("held=1 refused=8", mend(payroll(9, tomorrow), 0, 1)...)
		w.replace(third)
		rig.Equal(t, "after a third version", totals(), "100,45")
		few, _ := w.send("held=1 refused=1", mend(payroll(9, tomorrow), 2)[2:4]...)
		w.replace(few)
		rig.Equal(t, "after a version with two of the lines", totals(), "25,07 80,38")
	})
}
