package view

import (
	"cmp"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// An OtherVersion is another version of a batch, with what an action on that batch does not reach.
type OtherVersion struct {
	Customer splitter.CustomerName `json:"customer,omitzero"`
	BatchID  string                `json:"batchId"`
	FileName string                `json:"fileName,omitzero"`
	Newer    bool                  `json:"newer"`
	// Replaced means that the newer of the two has replaced the older.
	Replaced bool `json:"replaced"`
	// GoesOut is paid unless somebody stops it, and Held if somebody approves or releases it.
	GoesOut payment.Tally `json:"goesOut"`
	Held    payment.Tally `json:"held"`
	// CanPause and CanCancel are the ways in which the reader is offered to stop that too.
	CanPause  bool `json:"canPause"`
	CanCancel bool `json:"canCancel"`
}

// Text names the version, and says what it will still pay.
func (v OtherVersion) Text() message.Message {
	name := cmp.Or(v.FileName, v.BatchID)
	var relation message.Message
	switch {
	case v.Newer && v.Replaced:
		relation = message.New("a newer version, %s, has replaced this batch. Any unchanged line that is still open here is part of that version, and stopping it here leaves it unpaid", name)
	case v.Newer:
		relation = message.New("there is a newer version, %s, which has not replaced this batch: this one is still paid as it stands", name)
	case v.Replaced:
		relation = message.New("this batch has replaced only part of an earlier version, %s", name)
	default:
		relation = message.New("this batch has not replaced its earlier version, %s, and an action here does not reach that one", name)
	}
	text := message.New("%s. Still to go out from it: %s, in %s", relation, money.Reais(v.GoesOut.Cents), payment.Counted(v.GoesOut.Count))
	if v.Held.Count == 0 {
		return text
	}
	return message.New("%s. Held in it: %s, in %s", text, money.Reais(v.Held.Cents), payment.Counted(v.Held.Count))
}
