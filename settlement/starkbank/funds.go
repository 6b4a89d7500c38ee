package starkbank

import (
	"context"
	"sync"
	"time"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
)

const (
	balanceTTL = 30 * time.Second
	// shortageBalanceTTL applies while funds are short, so that the balance is not read
	// again for each payment that does not fit.
	shortageBalanceTTL = time.Second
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

// learnFee ignores a fee of zero until the order is paid.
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

func (f *funds) fits(d *debit) bool {
	// With nothing else in flight, ignore a guessed fee: it could block this order for ever.
	if _, known := f.fees[d.tariff]; !known && f.free() == f.balance {
		return d.cents <= f.balance
	}
	return d.cents+f.feeOf(d.tariff) <= f.free()
}

// reserve counts an order against the balance, or says why it cannot be sent.
func (r *Rail) reserve(ctx context.Context, request *settlement.Request) *callError {
	f := r.funds
	f.mu.Lock()
	defer f.mu.Unlock()
	now := r.config.Now()
	key := attempt{request.PaymentID, request.Attempt}
	d := &debit{tariff: tariffOf(&request.Payment), cents: request.Payment.AmountCents, seenAt: now}
	_, counted := f.own[key] // A transfer that is sent again is paid only once.

	stale := now.Sub(f.readAt) > balanceTTL || d.cents > f.allowance
	if f.shortage.lasts(now) || !counted && !f.fits(d) {
		stale = now.Sub(f.readAt) >= shortageBalanceTTL
	}
	if stale {
		if err := r.readFunds(ctx, now); err != nil {
			return err
		}
	}
	_, counted = f.own[key]
	switch {
	case f.shortage.lasts(now), !counted && !f.fits(d):
		return errNoFunds
	case !counted:
		f.own[key] = d
		f.count(d.tariff, 1, d.cents)
		f.allowance -= d.cents + f.feeOf(d.tariff)
	}
	return nil
}

// release gives back what was reserved for an order that was never sent.
func (f *funds) release(request *settlement.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := attempt{request.PaymentID, request.Attempt}
	if d := f.own[key]; d != nil {
		f.count(d.tariff, -1, -d.cents)
		delete(f.own, key)
	}
}

// identify notes the id and the fee that Stark gave an order.
func (f *funds) identify(request *settlement.Request, res resource, e *entity) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.learnFee(res, e)
	if d := f.own[attempt{request.PaymentID, request.Attempt}]; d != nil {
		d.resource, d.id = res, e.ID
	}
}

func (r *Rail) balance(ctx context.Context) (int64, *callError) {
	decoded, err := get[struct {
		Balances []struct {
			Amount int64 `json:"amount"`
		} `json:"balances"`
	}](ctx, r, "/balance")
	if err != nil {
		return 0, err
	}
	if len(decoded.Balances) == 0 {
		return 0, &callError{trouble: message.New("Stark Bank gave no balance")}
	}
	return decoded.Balances[0].Amount, nil
}

// BalanceCents implements settlement.Provider.
func (r *Rail) BalanceCents(ctx context.Context) (int64, error) {
	cents, err := r.balance(ctx)
	if err != nil {
		return 0, err
	}
	return cents, nil
}
