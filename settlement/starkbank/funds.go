package starkbank

import (
	"context"
	"sync"
	"time"

	"github.com/remessa/remessa/settlement"
)

const (
	balanceLife = 30 * time.Second
	// shortBalanceLife spares Stark a reading for each payment that does not fit.
	shortBalanceLife = time.Second
	// Other processes spend the same balance, so it is read again once this one
	// has taken a quarter of what was free.
	readsPerBalance = 4
	// guessedFee stands for a fee that Stark has not shown yet. It is meant to be too high.
	guessedFee = 500
)

// funds is our estimate of what can be spent. Stark takes an order and its fee
// from the balance only when it processes it, so orders in flight are counted
// here. That stops a payroll at the first payment that does not fit, instead of
// failing the rest.
type funds struct {
	mu      sync.Mutex
	balance int64
	readAt  time.Time
	// own holds this process's orders, from before they are sent until they are listed as processed.
	own map[attempt]*debit
	// inFlight sums those, and the others that Stark listed at readAt.
	inFlight map[tariff]total
	// allowance is how much more may be sent before the next reading.
	allowance int64
	fees      map[tariff]int64

	shortage shortage
}

func newFunds() *funds {
	return &funds{own: map[attempt]*debit{}, inFlight: map[tariff]total{}, fees: map[tariff]int64{}}
}

type total struct{ orders, cents int64 }

func (f *funds) count(t tariff, orders, cents int64) {
	sum := f.inFlight[t]
	f.inFlight[t] = total{sum.orders + orders, sum.cents + cents}
}

func (f *funds) feeOf(t tariff) int64 {
	if fee, known := f.fees[t]; known {
		return fee
	}
	return guessedFee
}

// learnFee does not believe a fee of zero until the order is paid.
func (f *funds) learnFee(res resource, e *entity) {
	if e.Fee > 0 || e.Status == "success" {
		f.fees[e.tariff(res)] = e.Fee
	}
}

func (f *funds) free() int64 {
	cents := f.balance
	for t, sum := range f.inFlight {
		cents -= sum.cents + sum.orders*f.feeOf(t)
	}
	return cents
}

func (f *funds) fits(o *debit) bool {
	// A guess alone must not stop the only order for ever.
	if _, known := f.fees[o.tariff]; !known && f.free() == f.balance {
		return o.cents <= f.balance
	}
	return o.cents+f.feeOf(o.tariff) <= f.free()
}

// reserve counts an order against the balance, or says why it cannot be sent.
func (r *Rail) reserve(ctx context.Context, order *settlement.Request) *callError {
	f := r.funds
	f.mu.Lock()
	defer f.mu.Unlock()
	now := r.config.Now()
	key := attempt{order.PaymentID, order.Attempt}
	o := &debit{tariff: tariffOf(&order.Payment), cents: order.Payment.AmountCents, seenAt: now}
	_, counted := f.own[key] // A transfer that is sent again is paid only once.

	stale := now.Sub(f.readAt) > balanceLife || o.cents > f.allowance
	if f.shortage.lasts(now) || !counted && !f.fits(o) {
		stale = now.Sub(f.readAt) >= shortBalanceLife
	}
	if stale {
		if err := r.readFunds(ctx, now); err != nil {
			return err
		}
	}
	switch _, counted = f.own[key]; {
	case f.shortage.lasts(now), !counted && !f.fits(o):
		return errNoFunds
	case !counted:
		f.own[key] = o
		f.count(o.tariff, 1, o.cents)
		f.allowance -= o.cents + f.feeOf(o.tariff)
	}
	return nil
}

// release gives back what was reserved for an order that never left.
func (f *funds) release(order *settlement.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := attempt{order.PaymentID, order.Attempt}
	if o := f.own[key]; o != nil {
		f.count(o.tariff, -1, -o.cents)
		delete(f.own, key)
	}
}

// identify notes the id and the fee that Stark gave an order.
func (f *funds) identify(order *settlement.Request, res resource, e *entity) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.learnFee(res, e)
	if o := f.own[attempt{order.PaymentID, order.Attempt}]; o != nil {
		o.resource, o.id = res, e.ID
	}
}

func (r *Rail) balance(ctx context.Context) (int64, *callError) {
	reply, err := get[struct {
		Balances []struct {
			Amount int64 `json:"amount"`
		} `json:"balances"`
	}](ctx, r, "/balance")
	if err != nil {
		return 0, err
	}
	if len(reply.Balances) == 0 {
		return 0, &callError{trouble: "Stark Bank gave no balance"}
	}
	return reply.Balances[0].Amount, nil
}

// BalanceCents implements settlement.Provider.
func (r *Rail) BalanceCents(ctx context.Context) (int64, error) {
	cents, err := r.balance(ctx)
	if err != nil {
		return 0, err
	}
	return cents, nil
}
