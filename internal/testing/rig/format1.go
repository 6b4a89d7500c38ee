package rig

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
)

// A StoredBatch is what the API of an earlier release said of a batch.
type StoredBatch struct {
	Batch    view.Batch     `json:"batch"`
	Payments []view.Payment `json:"payments"`
}

// Format1 is a copy of the journal and the queue that the first release wrote.
// internal/testing/system/testdata/format1/README.md says what they hold.
type Format1 struct {
	Fixture
	// Batches are oldest first.
	Batches []StoredBatch
}

// NewFormat1 unpacks the journal for one of [Databases].
func NewFormat1(t testing.TB, database string) *Format1 {
	t.Helper()
	f := &Format1{Fixture: newFixture(t, "format1", database)}
	f.Batches = Decode[[]StoredBatch](t, string(Read(t, f.dir, database, "payments.json")))
	for key := range Decode[map[string]string](t, string(Read(t, f.dir, "paid.json"))) {
		f.Bank.SetResponse(key, `{"status": "settled", "railId": "paid-before"}`)
	}
	f.Env = append(f.Env, "REMESSA_APPROVAL_ABOVE_CENTS=1000000",
		"REMESSA_TOKENS=erp:submit:"+SecretOf("erp")+",hr:submit:"+SecretOf("hr")+",bia:approve:"+SecretOf("bia"))
	return f
}

// RequireUnchanged fails unless a daemon that has sent nothing since it migrated
// the journal says of each batch and payment what the first release did.
func (f *Format1) RequireUnchanged(c Client) {
	c.T.Helper()
	toJSON := func(value any) string {
		text, err := json.Marshal(value, json.Deterministic(true))
		Must(c.T, err)
		return string(text)
	}
	Equal(c.T, "batches", len(c.Batches()), len(f.Batches))
	for _, was := range f.Batches {
		id := was.Batch.BatchID
		now := c.Batch(id)
		now.ToApprove, now.Breakdown = nil, view.Breakdown{} // Format 1 lacked them.
		now.Signatures, now.SignaturesNeeded, now.WaitsBecause, now.TooFewApprovers = nil, 0, nil, false
		if now.State == payment.Settling { // It has waited long enough by now for a first retorno.
			now.Retornos = was.Batch.Retornos
		}
		Equal(c.T, "batch "+id, toJSON(now), toJSON(was.Batch))
		Equal(c.T, "payments in "+id, len(c.Payments(id)), len(was.Payments))
		for _, want := range was.Payments {
			got := Decode[view.Payment](c.T, c.Get("/payments/"+want.PaymentID.String()))
			Equal(c.T, fmt.Sprint("payment ", want.Sequence, " of ", id), toJSON(withoutLaterFields(got, was)), toJSON(withoutLaterFields(want, was)))
		}
		if !was.Batch.Purged {
			c.Do(http.StatusOK, http.MethodGet, "/remittances/"+id+"/original", nil)
		}
	}
}

// todaysWording has the sentences in the fixture that have changed since format 1.
var todaysWording = strings.NewReplacer(
	"the money came back; a PIX may be refunded in part, so check the amount at the bank", "money came back, and Stark Bank does not say how much: check the statement",
	"amount and reference and date as", "amount, reference and date as",
	"it has the same destination, amount and reference, within five days, as", "it repeats",
	"it has the same destination, amount and date as", "it repeats",
	"it has the same destination, amount and barcode as", "it repeats",
	"only the rail's answer", "only the rail's response",
	"has this nosso número and seu número", "agrees with its nosso número or seu número, payee and amount",
)

// withoutLaterFields leaves out the members that format 1 lacked, and the reasons that a migration is meant to reword.
func withoutLaterFields(p view.Payment, of StoredBatch) view.Payment {
	p.Version, p.Repeats, p.PaidAttempt, p.Attention = "", nil, 0, ""
	p.Payer, p.FileName, p.Kind, p.Date, p.WaitsFor = "", "", "", "", ""
	p.OtherVersions = nil
	copyOfCancelled := p.Reference == "R21" && p.Code == "BB"
	copyOfAnothers := of.Batch.Submitter == "hr" && p.Reference != "SALARIO"
	if copyOfCancelled || copyOfAnothers {
		p.Reason = message.Message{}
	}
	p.Reason, p.ReasonCode, p.History = message.Verbatim(todaysWording.Replace(p.Reason.String())), "", slices.Clone(p.History)
	for i := range p.History {
		p.History[i].Reason, p.History[i].ReasonCode = message.Verbatim(todaysWording.Replace(p.History[i].Reason.String())), ""
		if copyOfAnothers {
			p.History[i].Reason = message.Message{}
		}
	}
	return p
}
