package journal

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/webhooks"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// This file turns changes into events for webhooks and for mail, in the transaction that makes them.

const needsSetAside, needsRetorno = "set-aside", "bank-silent"

// batchNeeds gathers the reasons for which a batch has come to need a person.
type batchNeeds struct {
	at      time.Time
	reasons map[string]bool
	// all means that the batch has just been sealed, so the reasons are read from its entries.
	all bool
}

// announce queues an event about a batch. It is written last in its transaction, once the tallies are.
func (t *tx) announce(b *payment.BatchHeader, kind outbound.WebhookType, at time.Time) {
	if t.MayHaveEndpoint(b.Customer) || t.KeepsNotices() {
		t.announcements = append(t.announcements, webhooks.Event{Batch: b.First, Type: kind, At: at})
	}
}

func (t *tx) needsOf(batch int64, at time.Time) *batchNeeds {
	if t.needs == nil {
		t.needs = map[int64]*batchNeeds{}
	}
	if t.needs[batch] == nil {
		t.needs[batch] = &batchNeeds{at: at, reasons: map[string]bool{}}
	}
	return t.needs[batch]
}

func (n *batchNeeds) add(holds payment.Holds, attention payment.Attention) {
	for _, name := range holds.Names() {
		n.reasons[name] = true
	}
	if attention != "" {
		n.reasons[string(attention)] = true
	}
}

func (t *tx) announceSealed(b *payment.BatchHeader, at time.Time) {
	if t.MayHaveEndpoint(b.Customer) || t.KeepsNotices() {
		t.needsOf(b.First, at).all = true
	}
}

// announceChange queues its events even if the entry's customer has no endpoint. That customer
// comes from a cache and may be stale, so [tx.subject] checks for the endpoint.
func (t *tx) announceChange(e, was *payment.Entry) {
	if e.State == payment.Returned && was.State != payment.Returned {
		t.announcements = append(t.announcements, webhooks.Event{Batch: e.Batch.First, Type: outbound.PaymentReturned, At: e.UpdatedAt, Data: outbound.WebhookData{
			PaymentID: e.ID().String(), Sequence: e.Sequence(), Code: e.OutcomeCode(), AmountCents: e.AmountCents,
		}})
	}
	holds := e.Holds
	if was.State == payment.Held {
		holds &^= was.Holds
	}
	if e.State == payment.Held && holds != 0 {
		t.needsOf(e.Batch.First, e.UpdatedAt).add(holds, "")
	}
	if e.Reason.Code == reason.BankSilent && was.Reason.Code != reason.BankSilent {
		t.needsOf(e.Batch.First, e.UpdatedAt).reasons[needsRetorno] = true
	}
	if e.Attention != was.Attention && e.Attention != "" {
		t.needsOf(e.Batch.First, e.UpdatedAt).add(0, e.Attention)
	}
}

// AddRejection tells a customer's endpoint, if it has one, that an upload was rejected.
func (j *Journal) AddRejection(ctx context.Context, customer splitter.CustomerName, r outbound.Rejection, now time.Time) error {
	wanted, err := j.HasEndpoint(ctx, j, customer)
	if !wanted {
		return err
	}
	return j.write(ctx, func(t *tx) error { return t.announceRejection(customer, r, now) })
}

func (t *tx) announceRejection(customer splitter.CustomerName, r outbound.Rejection, at time.Time) error {
	wanted, err := t.HasEndpoint(t.Ctx, t, customer)
	if !wanted {
		return err
	}
	data := outbound.WebhookData{Customer: customer, BatchID: r.BatchID, Tag: r.Tag, Codes: r.Codes}
	return t.AddWebhook(t.Tx, webhooks.Event{Type: outbound.BatchRejected, At: at, Data: data})
}

func (t *tx) flushAnnouncements() error {
	subjects := map[int64]*subject{}
	for _, a := range t.announcements {
		b, err := t.subject(subjects, a.Batch)
		if err == nil && b != nil {
			err = t.writeAnnouncement(a, b)
		}
		if err != nil {
			return err
		}
	}
	for _, first := range slices.Sorted(maps.Keys(t.needs)) {
		b, err := t.subject(subjects, first)
		if err == nil && b != nil {
			err = t.writeNeeds(t.needs[first], b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A subject is the batch that an event is about, as this transaction leaves it.
type subject struct {
	*payment.Batch
	hasEndpoint bool
}

// subject returns nil if nobody is told of a batch's events, by webhook or by mail.
func (t *tx) subject(cache map[int64]*subject, first int64) (*subject, error) {
	if s, cached := cache[first]; cached {
		return s, nil
	}
	b, err := sqldb.One(t.Ctx, t, batchTargets, selectBatches+`WHERE first = ?`, first)
	if err != nil {
		return nil, err
	}
	hasEndpoint, err := t.HasEndpoint(t.Ctx, t, b.Customer)
	if err != nil || !hasEndpoint && !t.KeepsNotices() {
		cache[first] = nil
		return nil, err
	}
	cache[first] = &subject{b, hasEndpoint}
	return cache[first], readTallies(t.Ctx, t, b)
}

func describeBatch(b *payment.Batch) outbound.WebhookData {
	data := outbound.WebhookData{
		Customer: b.Customer, Account: b.Account, BatchID: b.ID, Total: b.Total, AmountCents: b.AmountCents, Report: b.Rounds, Retornos: b.Retornos,
	}
	if b.Sealed {
		data.Counts = map[payment.State]int{}
		for _, state := range payment.States {
			data.Counts[state] = b.Tallies[state].Count
		}
	}
	return data
}

func (t *tx) writeAnnouncement(a webhooks.Event, s *subject) error {
	b := s.Batch
	if err := t.noticeEvent(a, b); err != nil || !s.hasEndpoint {
		return err
	}
	if a.Type == outbound.PaymentReturned {
		a.Data.Customer, a.Data.BatchID = b.Customer, b.ID
	} else {
		a.Data = describeBatch(b)
	}
	if err := t.AddWebhook(t.Tx, a); err != nil {
		return err
	}
	// A batch is complete only with the report that has its last outcome, so that whoever is told can fetch it.
	open := b.Tallies[payment.Pending].Count + b.Tallies[payment.Scheduled].Count + b.Tallies[payment.Held].Count
	if a.Type != outbound.BatchReported || open > 0 || b.Revision > b.Reported {
		return nil
	}
	a.Type = outbound.BatchCompleted
	return t.AddWebhook(t.Tx, a)
}

func (t *tx) writeNeeds(needs *batchNeeds, s *subject) error {
	b := s.Batch
	if !b.Sealed && !needs.reasons[needsSetAside] {
		return nil // Nobody can act on its entries yet. Sealing tells of them all.
	}
	if needs.all {
		err := t.Each(t.Ctx, func(rows *sql.Rows) error {
			var holds payment.Holds
			var attention payment.Attention
			err := rows.Scan(&holds, &attention)
			needs.add(holds, attention)
			return err
		}, `SELECT holds, '' FROM payments WHERE state = 'held' AND `+notPendingOrSettled+` AND id BETWEEN ? AND ?
			UNION SELECT 0, attention FROM payments WHERE attention <> '' AND batch = ?`, b.First, b.Last(), b.First)
		if err != nil {
			return err
		}
	}
	if err := t.noticeNeeds(needs, b); err != nil || !s.hasEndpoint {
		return err
	}
	for _, reason := range slices.Sorted(maps.Keys(needs.reasons)) {
		a := webhooks.Event{Batch: b.First, Type: outbound.BatchNeedsPerson, At: needs.at, Data: describeBatch(b)}
		a.Data.Needs = reason
		// Once between two reports, or holding a large batch would send an event for each transaction.
		a.Once = fmt.Sprint(b.First, " ", b.Rounds, " ", reason)
		if err := t.AddWebhook(t.Tx, a); err != nil {
			return err
		}
	}
	return nil
}
