package system

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
)

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)">`)

// openForm opens a confirmation, and returns a function that submits it as it was then, and requires a status.
func openForm(c rig.Client, path string, says ...string) (submit func(status int) string) {
	c.T.Helper()
	page, form := c.Get(path), url.Values{"reason": {"a test"}}
	rig.Contains(c.T, page, append(says, `name="reason"`)...)
	for _, field := range hiddenField.FindAllStringSubmatch(page, -1) {
		form.Set(field[1], field[2])
	}
	return func(status int) string {
		c.T.Helper()
		return c.Do(status, http.MethodPost, path, []byte(form.Encode())).Body
	}
}

func TestBankFiles_InTheConsole(t *testing.T) {
	t.Parallel()
	w, _ := withFileAccount(t, "download", namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	bia := w.as("bia")
	id, payments := w.send("held=4", rig.TED(1, today), rig.TED(2, today), rig.TED(3, today), rig.TED(4, today))
	bia.Act(http.StatusOK, "/remittances/"+id+"/approve")
	_, path := w.closeOne()

	// The new version changes the third payment, and leaves the fourth out.
	mended, _ := w.send("held=1 refused=2", rig.TED(1, today), rig.TED(2, today), withAmount(77_700, rig.TED(3, today)))
	rig.Contains(t, w.Get(batchPage(id)), batchPage(id)+"/cancel")
	for _, confirmation := range []string{batchPage(id) + "/cancel", batchPage(mended) + "/replace", "/console" + pathOf(payments[0]) + "/cancel"} {
		page := w.Get(confirmation)
		rig.Contains(t, page, `href="/console`+path+`/void"`)
		rig.Equal(t, confirmation+" has the API's advice, or that for a file that left",
			strings.Contains(page, "voidFile") || strings.Contains(page, "internet banking"), false)
	}
	output, _ := w.command("cancel", id, "--reason", "a test")
	rig.Contains(t, output, "--void-file")
	openForm(w.Client, "/console"+path+"/void")(http.StatusSeeOther)
	rig.Contains(t, w.Get("/console"+path), "made void")

	_, path = w.closeOne()
	file := "/console" + path
	download := func(status int) string {
		return w.Do(status, http.MethodPost, file+"/download", []byte("reason=a+test")).Body
	}
	content := download(http.StatusOK)
	download(http.StatusConflict)

	changed, leftOut := w.payment(payments[2]).BankOrder.SeuNumero, w.payment(payments[3]).BankOrder.SeuNumero
	plan := rig.Decode[operator.Result](t, w.Act(http.StatusOK, "/remittances/"+mended+"/replace", `"dryRun":true`))
	rig.Equal(t, "at the bank, listed, and files to void", [3]int{plan.AtBank.Count, len(plan.AtBankPayments), len(plan.FilesToVoid)}, [3]int{2, 2, 0})
	rig.Contains(t, w.Get(batchPage(mended)+"/replace"), "cancel them in internet banking", changed, leftOut)
	rig.Contains(t, w.Act(http.StatusConflict, "/remittances/"+mended+"/replace"), changed, leftOut)
	output, _ = w.command("replace", mended, "--dry-run", "--reason", "a test")
	rig.Contains(t, output, changed, leftOut)

	// The request is swapped while the approver reads it.
	openForm(w.Client, file+"/not-received")(http.StatusSeeOther)
	approveNotReceived := openForm(bia, file+"/approve-not-received", "the bank never got it")
	openForm(w.Client, file+"/again")(http.StatusSeeOther)
	approveNotReceived(http.StatusConflict)
	rig.Contains(t, bia.Get(file+"/approve-not-received"), "not the request")
	download(http.StatusConflict)

	approveAgain := openForm(bia, file+"/approve-again", "hand it over again")
	approveAgain(http.StatusSeeOther)
	rig.Equal(t, "the bytes again", download(http.StatusOK), content)

	// An approval is of one request, and not of a like one that follows.
	openForm(w.Client, file+"/again")(http.StatusSeeOther)
	approveAgain(http.StatusConflict)
	download(http.StatusConflict)
}

func TestBankFiles_AReplaceVoidsTheFileOfWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	w, _ := withFileAccount(t, "download")
	old, _ := w.send("pending=1 scheduled=3", rig.TED(1, today), rig.TED(2, "2027-01-08"), rig.TED(3, "2027-01-08"), rig.TED(4, "2027-01-08"))
	w.closeOne()
	shorter, _ := w.send("refused=3", rig.TED(2, "2027-01-08"), rig.TED(3, "2027-01-08"), rig.TED(4, "2027-01-08"))
	w.Act(http.StatusOK, "/remittances/"+shorter+"/replace", `"voidFile":true`)
	w.AwaitCounts(old, "scheduled=3 cancelled=1")
}
