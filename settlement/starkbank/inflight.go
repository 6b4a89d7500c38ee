package starkbank

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// forgetUnlistedAfter is when an order that no list shows is taken to be lost, or deleted.
const forgetUnlistedAfter = 15 * time.Minute

type attempt struct {
	payment splitter.PaymentID
	number  int
}

// A debit is an order that has yet to leave the balance. One of our own has
// a resource and an id once Stark has returned them.
type debit struct {
	tariff   tariff
	cents    int64
	resource resource
	id       string
	seenAt   time.Time
}

// A tariff is a kind of order that has one fee. Utility and tax bills share
// one, since only a preview tells them apart.
type tariff struct {
	resource resource
	ted      bool
}

func tariffOf(p *splitter.Payment) tariff {
	res := resourcesFor(p)[0]
	return tariff{res, res == transfers && p.Method != splitter.Pix}
}

func (e *entity) tariff(res resource) tariff {
	const ispbDigits = 8
	if res == taxPayments {
		res = utilityPayments
	}
	return tariff{res, res == transfers && len(e.BankCode) != ispbDigits}
}

// inFlight reports whether its money has yet to leave the balance.
func (e *entity) inFlight() bool {
	return (e.Status == "created" || e.Status == "processing") && len(e.TransactionIDs) == 0
}

func (e *entity) cents() int64 {
	for _, tag := range e.Tags {
		if text, ok := strings.CutPrefix(tag, amountTag); ok && e.Amount == 0 {
			cents, _ := strconv.ParseInt(text, 10, 64)
			return cents
		}
	}
	return e.Amount
}

// scheduledAfter reads "scheduled" as a timestamp or a date, since it may be either.
func (e *entity) scheduledAfter(day splitter.Date) bool {
	if at, err := time.Parse(time.RFC3339, e.Scheduled); err == nil {
		return calendar.DateOf(at) > day
	}
	return splitter.Date(e.Scheduled) > day
}

// readFunds reads the orders in flight, and then the balance: an order that is
// processed in between is counted twice, where the other way round would miss it.
// The caller holds the lock.
func (r *Rail) readFunds(ctx context.Context, now time.Time) *callError {
	f := r.funds
	if f.shortage.lasts(now) { // Skip reading the lists until the balance rises.
		balance, err := r.balance(ctx)
		if err != nil {
			return err
		}
		if balance <= f.balance {
			f.balance, f.readAt, f.allowance = balance, now, 0
			return nil
		}
	}
	own, err := r.ownInFlight(ctx, now)
	if err != nil {
		return err
	}
	others, err := r.othersInFlight(ctx, own, now)
	if err != nil {
		return err
	}
	balance, err := r.balance(ctx)
	if err != nil {
		return err
	}
	if balance > f.balance {
		f.shortage.noteRise(r.config.Now())
	}
	f.balance, f.readAt, f.own, f.inFlight = balance, now, own, map[tariff]total{}
	for _, d := range slices.AppendSeq(others, maps.Values(own)) {
		f.count(d.tariff, 1, d.cents)
	}
	f.allowance = f.free() / readsPerBalance
	return nil
}

// ownInFlight returns our orders but for those that Stark lists as processed.
// Lists lag, so an order that no list shows still counts, until forgetUnlistedAfter.
func (r *Rail) ownInFlight(ctx context.Context, now time.Time) (map[attempt]*debit, *callError) {
	own, ids := maps.Clone(r.funds.own), map[resource][]string{}
	for _, d := range own {
		if d.id != "" {
			ids[d.resource] = append(ids[d.resource], d.id)
		}
	}
	for res, all := range ids {
		for some := range slices.Chunk(all, 100) {
			listed, err := r.list(ctx, res, url.Values{"ids": {strings.Join(some, ",")}})
			if err != nil {
				return nil, err
			}
			for _, e := range listed {
				r.funds.learnFee(res, &e)
				update, _ := e.update(res)
				key := attempt{update.PaymentID, update.Attempt}
				if !e.inFlight() {
					delete(own, key)
				} else if d := own[key]; d != nil {
					d.seenAt = now
				}
			}
		}
	}
	maps.DeleteFunc(own, func(_ attempt, d *debit) bool { return now.Sub(d.seenAt) > forgetUnlistedAfter })
	return own, nil
}

// othersInFlight lists what other processes, earlier runs and people have ordered.
func (r *Rail) othersInFlight(ctx context.Context, own map[attempt]*debit, now time.Time) ([]*debit, *callError) {
	others := map[string]*debit{}
	for _, res := range resources {
		for _, status := range []string{"created", "processing"} {
			listed, err := r.list(ctx, res, url.Values{"status": {status}})
			if err != nil {
				return nil, err
			}
			for _, e := range listed {
				r.funds.learnFee(res, &e)
				update, ours := e.update(res)
				counted := own[attempt{update.PaymentID, update.Attempt}] != nil
				// What a person has scheduled for another day is not paid from today's balance.
				if e.inFlight() && !counted && (ours || !e.scheduledAfter(calendar.DateOf(now))) {
					others[res.path()+e.ID] = &debit{tariff: e.tariff(res), cents: e.cents()}
				}
			}
		}
	}
	return slices.Collect(maps.Values(others)), nil
}

func (r *Rail) list(ctx context.Context, res resource, filter url.Values) (all []entity, _ *callError) {
	for p, err := range r.pages(ctx, res.path(), filter) {
		if err != nil {
			return nil, err
		}
		all = append(all, p.entities()...)
	}
	return all, nil
}
