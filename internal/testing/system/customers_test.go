package system

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

func TestCustomers_EachHasItsOwnPayersAndBatchIDs(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	// Two branches of one company, whose identical payments are no repeats of each other.
	acme, beta := w.AddCustomer("acme", rig.Branch(1, 1)), w.AddCustomer("beta", rig.Branch(1, 2))
	for i, client := range []rig.Client{acme, beta} {
		client.Submit(rig.JSONBatch("folha", 1, 2+i))
		batch := client.AwaitCounts("folha", fmt.Sprint("settled=", 2+i))
		rig.Equal(t, "payer", batch.Payer, rig.Branch(1, 1+i))
	}
	w.Do(http.StatusNotFound, http.MethodGet, "/remittances/folha", nil)
	rig.Equal(t, "total", w.Batch("folha?customer=beta").Total, 3)
	rig.Equal(t, "the institution's list", len(w.Batches()), 2)

	for _, payer := range []string{rig.Branch(1, 2), rig.Payer} {
		acme.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", rig.RemessaOf(t, payer, 1, rig.Pix(9, today)))
	}
	w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", rig.RemessaOf(t, rig.Branch(1, 1), 1, rig.Pix(9, today)))
}
