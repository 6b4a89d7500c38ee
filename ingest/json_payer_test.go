package ingest_test

import (
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// Rails remember these ids, so they must never change.
func TestJSON_IDsWithADebitAccountArePinned(t *testing.T) {
	item := firstItem(t, `{"batchId": "b", "payments": [{"method": "pix", "amountCents": 100, "payee": {"pixKey": "ana@example.com"}}],
		"payer": {"taxId": "11222333000181", "bank": "237", "branch": "1234", "account": "56789-0"}}`)
	rig.Equal(t, "id", item.PaymentID.String(), "d794aac0-a653-8ded-95fc-fefb8aab94d7")
}
