package starkbank

import (
	"context"
	"sync"
	"time"
)

const balanceLife = 30 * time.Second

// funds is our estimate of the balance. Checking it before each order stops a
// payroll at the first payment that does not fit, instead of failing them all.
type funds struct {
	mu     sync.Mutex
	cents  int64
	readAt time.Time
}

func (r *Rail) reserve(ctx context.Context, cents int64) *callError {
	f := &r.funds
	f.mu.Lock()
	defer f.mu.Unlock()
	if now := r.config.Now(); cents > f.cents || now.Sub(f.readAt) > balanceLife {
		balance, err := r.balance(ctx)
		if err != nil {
			return err
		}
		f.cents, f.readAt = balance, now
	}
	if cents > f.cents {
		return errNoFunds
	}
	f.cents -= cents
	return nil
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
