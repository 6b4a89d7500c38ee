package system

import (
	"net/http"
	"testing"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func TestReasons_WhatAPersonTypedIsNeverTranslated(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	for typed, key := range map[string]string{"the customer asked and the bank is closed": "a@example.com", "the batch is paused": "b@example.com"} {
		batch := w.upload("date="+string(tomorrow), "Valor;Chave\n1;"+key+"\n").BatchID
		w.AwaitCounts(batch, "scheduled=1")
		path := "/payments/" + w.Payments(batch)[0].PaymentID.String()
		w.Do(http.StatusOK, http.MethodPost, path+"/cancel", []byte(`{"reason":"`+typed+`"}`))

		p := rig.Decode[view.Payment](t, w.Get(path))
		rig.Equal(t, "the reason", p.Reason.String(), typed)
		rig.Equal(t, "its code", p.ReasonCode, reason.Typed)
		rig.Equal(t, "the code in its history", p.History[len(p.History)-1].ReasonCode, reason.Typed)
		rig.Contains(t, w.Do(http.StatusOK, http.MethodGet, "/console"+path, nil, "Accept-Language", "pt-BR").Body, ">"+typed+"<", "Nº 1 da remessa")
	}
}

func TestReasons_AnUpgradeConvertsPausesAndFaults(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		db := openJournal(t, old.URL, old.Data)
		for _, statement := range []string{
			`UPDATE journal SET paused = TRUE, paused_by = 'ana', pause_reason = 'the batch is paused',
				fault = '20 payments failed in a row; the last: the customer asked and the bank is closed'`,
			`INSERT INTO payer_faults VALUES ('` + rig.CNPJ(1) + `', 'the account''s balance is too low', 1, 1, 0)`,
		} {
			_, err := db.ExecContext(t.Context(), statement)
			rig.Must(t, err)
		}
		w := migratedFormat2(t, old)
		o := rig.Decode[operator.Overview](t, w.Get("/status"))
		rig.Equal(t, "the pause", o.Pause.ReasonCode, reason.Typed)
		rig.Equal(t, "the fault", o.Fault.ReasonCode, reason.FailedInARow)
		rig.Contains(t, w.Do(http.StatusOK, http.MethodGet, "/console/pauses", nil, "Accept-Language", "pt-BR").Body, ">the batch is paused<",
			"20 pagamentos falharam em sequência; o último: the customer asked and the bank is closed", "o saldo da conta é insuficiente")
	})
}
