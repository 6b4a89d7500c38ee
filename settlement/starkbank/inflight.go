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
	if res == taxPayments {
		res = utilityPayments
	}
	return tariff{res, res == transfers && len(e.BankCode) != ispbDigits}
}

// finalStatuses end an order. Stark has more statuses than it documents, so any other counts as in flight.
var finalStatuses = []string{"success", "failed", "canceled", "reversed"}

// filterStatuses are the statuses of orders in flight by which Stark documents that lists can be filtered.
var filterStatuses = []string{"created", "processing"}

// inFlight reports whether its money has yet to leave the balance.
func (e *entity) inFlight() bool {
	return !slices.Contains(finalStatuses, e.Status) && len(e.TransactionIDs) == 0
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
		listed, err := r.listUnfinished(ctx, res)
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
	return slices.Collect(maps.Values(others)), nil
}

// listUnfinished lists the orders that may be in flight, some of them twice. No filter selects
// "not final", and the whole list is too long to read, so orders in an undocumented status,
// such as "creating", are sought from the newest back to the first page that has none.
func (r *Rail) listUnfinished(ctx context.Context, res resource) (all []entity, _ *callError) {
	for p, err := range r.pages(ctx, res.path(), url.Values{}) {
		if err != nil {
			return nil, err
		}
		undocumented := slices.DeleteFunc(p.entities(), func(e entity) bool { return !e.inFlight() || slices.Contains(filterStatuses, e.Status) })
		if len(undocumented) == 0 {
			break
		}
		all = append(all, undocumented...)
	}
	for _, status := range filterStatuses {
		listed, err := r.list(ctx, res, url.Values{"status": {status}})
		if err != nil {
			return nil, err
		}
		all = append(all, listed...)
	}
	return all, nil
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
