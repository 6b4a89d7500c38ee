package system

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// suspectBatch has one payment of each unusual kind, against a history of payees 1 to 4.
func suspectBatch() []cnab.Order {
	moved := withAmount(46_000_00, rig.TED(1, tomorrow))
	moved.Payee.Bank, moved.Payee.Account = "077", "99887766-5"
	pasted := withAmount(4_000_00, rig.Pix(3, tomorrow))
	pasted.Reference = "again"
	orders := []cnab.Order{withAmount(40_000_00, rig.Pix(2, tomorrow)), withAmount(4_000_00, rig.Pix(3, tomorrow)), pasted, withAmount(4_000_00, rig.Pix(4, "2027-01-09"))}
	for n := range 8 {
		orders = append(orders, withAmount(250_00, rig.Pix(10+n, tomorrow)))
	}
	orders = append(orders, moved)
	for i := range orders {
		orders[i].Reference += "/2"
	}
	return orders
}

func unusualCounts(u *view.Unusual) string {
	return fmt.Sprintf("moved=%d far=%d equal=%d dates=%d new=%d",
		u.NewDestinations.Count, u.OddAmounts.Count, u.EqualRows.Count, u.OddDates.Count, u.NewPayees.Count)
}

func TestUnusual_ThePreviewAndTheApproverShowTheSame(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, _ := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=9000000", "REMESSA_HOLD_REPEATS=none")
		w.send("settled=4", withAmount(45_000_00, rig.TED(1, today)), withAmount(4_100_00, rig.Pix(2, today)),
			withAmount(4_100_00, rig.Pix(3, today)), withAmount(4_100_00, rig.Pix(4, today)))
		file := rig.Remessa(t, 2, suspectBatch()...)

		previewed := w.preview(file).Unusual
		rig.Equal(t, "the preview", unusualCounts(previewed), "moved=1 far=1 equal=1 dates=1 new=8")
		moved := previewed.NewDestinations.Payments[0]
		rig.Equal(t, "old and new", moved.Before.Destination+" > "+moved.Destination, "260 / 0001 / 200001-1 > 077 / 0001 / 99887766-5")
		rig.Equal(t, "the largest's share", previewed.Largest.Payments[0].Percent, 46)
		confined := rig.Decode[view.Preview](t, w.as("erp").Do(http.StatusOK, http.MethodPost, "/remittances/preview", file).Body)
		rig.Equal(t, "to a sender who sees no other's batches", unusualCounts(confined.Unusual), "moved=0 far=0 equal=1 dates=1 new=13")
		printed, _ := w.command("submit", "--dry-run", w.file(file))
		rig.Contains(t, printed, "Known payees at a new destination", "260 / 0001 / 200001-1", "46%", "Debited from")

		b := w.signInAs(l, rig.Token)
		b.upload(l, w.file(file), "99887766-5", "200001-1", l.Text("This file pays known payees at new destinations. Nothing happens until you submit it."))
		b.look("unusual-preview")

		id := w.Submit(file)
		w.AwaitCounts(id, "held=13")
		plan := rig.Decode[operator.Result](t, w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/approve", `"dryRun": true`))
		rig.Equal(t, "the approver's", unusualCounts(plan.Unusual), unusualCounts(previewed))
		printed, _ = w.commandAs("bia", "approve", id, "--dry-run", "--reason", "a look")
		rig.Contains(t, printed, "077 / 0001 / 99887766-5", "2027-01-09 is no business day")

		b = w.signInAs(l, rig.SecretOf("bia"))
		b.open("/console/batches/"+id, l.Text("awaiting approval"), "p2@example.com")
		b.look("awaiting-approval")
		b.press(l.Text("Approve"), "99887766-5", "200001-1", l.Text("%v of the total", "46%"), l.Text("Usually %v", "R$ 4.100,00"))
		b.look("unusual-approval")

		w.actOnBatch(id, "pause")
		b.open("/console/batches/"+id, l.Text("batch paused"))
		b.look("paused-batch")
	})
}

func TestUnusual_FindsAPayeeByDocumentAndByNameOnPostgreSQL(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_DATABASE_URL="+rig.Database(t))
	w.send("settled=2", rig.Pix(1, today), rig.Pix(2, today))
	renamed, impostor := withAmount(900_00, rig.TED(1, tomorrow)), withAmount(800_00, rig.TED(2, tomorrow))
	renamed.Payee.Name, impostor.Payee.TaxID = "OUTRO NOME", rig.CNPJ(9)
	renamed.Reference, impostor.Reference = "A", "B"
	rig.Equal(t, "the preview", unusualCounts(w.preview(rig.Remessa(t, 2, renamed, impostor)).Unusual), "moved=2 far=2 equal=0 dates=0 new=0")
}
