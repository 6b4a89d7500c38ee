package system

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestAMistypedAmountOrDateIsHeld(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	orders := []cnab.Order{withAmount(1_100, rig.Boleto(1, today)), withAmount(100_200, rig.Boleto(2, today)), rig.Pix(3, "2072-01-05")}
	p := w.preview(rig.Remessa(t, 1, orders...))
	rig.Equal(t, "the forecast", forecast(p), "paid=1 scheduled=0 held=2 refused=0 copies=0 cancelled=0")
	rig.Equal(t, "the face value of the one held", p.Exceptions[0].FaceValueCents, 1_002)
	rig.Contains(t, fmt.Sprint(p.Notes), "the amount is R$ 11,00, and the face value is R$ 10,01")

	_, payments := w.send("settled=1 held=2", orders...)
	rig.Equal(t, "with interest", payments[0].FaceValueCents, 1_001)
	rig.Equal(t, "the holds", fmt.Sprint(payments[1].Holds, payments[2].Holds), "[face-value] [far-date]")
	w.Act(http.StatusOK, pathOf(payments[1])+"/release")
}
