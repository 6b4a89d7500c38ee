package journal

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/journal/webhooks"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// This file picks, from the events that a transaction announces, those that people are told of by mail.

// batchNotice is told once between two of the batch's reports.
func batchNotice(kind outbound.NoticeKind, b *payment.Batch) outbound.Notice {
	return outbound.Notice{Kind: kind, Subject: strconv.FormatInt(b.First, 10), Occasion: strconv.Itoa(b.Rounds)}
}

func (t *tx) noticeEvent(e webhooks.Event, b *payment.Batch) error {
	switch e.Type {
	case outbound.BatchDeclined:
		return t.AddNotice(t.Tx, batchNotice(outbound.Declined, b))
	case outbound.PaymentReturned:
		n := batchNotice(outbound.MoneyReturned, b)
		n.Occasion += fmt.Sprint(" ", b.Tallies[payment.Returned].Count)
		return t.AddNotice(t.Tx, n)
	default:
		return nil
	}
}

func (t *tx) noticeNeeds(needs *batchNeeds, b *payment.Batch) error {
	for _, reason := range slices.Sorted(maps.Keys(needs.reasons)) {
		n := batchNotice(outbound.PaymentsHeld, b)
		switch hold := payment.HoldNamed(reason); {
		case reason == needsRetorno:
			// One missing retorno holds payments of many batches.
			n = outbound.Notice{Kind: outbound.BankSilent, Subject: string(b.Account), Occasion: string(calendar.DateOf(needs.at))}
		case hold == payment.HoldUnknown && needs.reasons[needsRetorno]:
			continue // It is the same event.
		case hold == payment.HoldPaused:
			continue // A person has just asked for it.
		case hold == payment.HoldApproval:
			n.Kind = outbound.AwaitsApproval
		case hold == 0:
			n.Kind = outbound.NeedsAttention
		}
		if err := t.AddNotice(t.Tx, n); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) noticeFileEvent(f *payment.BankFile, e payment.Event) error {
	if e.Verb != payment.VerbAskAgain && e.Verb != payment.VerbAskNotReceived {
		return nil
	}
	return t.AddNotice(t.Tx, outbound.Notice{Kind: outbound.FileAwaitsApproval, Subject: string(f.ID), Occasion: string(f.ETag())})
}
