package system

import (
	"net/http"
	"testing"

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
		rig.Equal(t, "the reason", p.Reason, typed)
		rig.Equal(t, "its code", p.ReasonCode, reason.Typed)
		rig.Equal(t, "the code in its history", p.History[len(p.History)-1].ReasonCode, reason.Typed)
		rig.Contains(t, w.Do(http.StatusOK, http.MethodGet, "/console"+path, nil, "Accept-Language", "pt-BR").Body, ">"+typed+"<", "Nº 1 da remessa")
	}
}
