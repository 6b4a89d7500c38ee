package journal

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

const (
	selectPayerFaults = `SELECT payer, fault, fault_since, probe_at, probe_after FROM payer_faults`
	// selectStoppedPayers goes by the payer, since a batch's customer is cached and may have changed.
	selectStoppedPayers = `SELECT payer FROM customer_payers JOIN customers ON name = customer WHERE (disabled OR paused_at > 0)`
)

// PayerControls returns the controls of each payer that is not open.
func (j *Journal) PayerControls(ctx context.Context) (map[string]account.PayerControls, error) {
	return readPayerControls(ctx, j, ` WHERE TRUE`, ``)
}

// readPayerControls ends the query for faults, and that for stopped payers, with a condition each.
func readPayerControls(ctx context.Context, q sqldb.Querier, ofFaults, ofStopped string, args ...any) (map[string]account.PayerControls, error) {
	controls := map[string]account.PayerControls{}
	err := q.Each(ctx, func(rows *sql.Rows) error {
		var payer string
		var c account.PayerControls
		err := rows.Scan(&payer, &c.Fault, (*sqldb.Time)(&c.FaultSince), (*sqldb.Time)(&c.ProbeAt), &c.ProbeAfter)
		controls[payer] = c
		return err
	}, selectPayerFaults+ofFaults, args...)
	if err != nil {
		return nil, err
	}
	stopped, err := sqldb.Column[string](ctx, q, selectStoppedPayers+ofStopped, args...)
	for _, payer := range stopped {
		controls[payer] = account.PayerControls{Stopped: true, Breaker: controls[payer].Breaker}
	}
	return controls, err
}

// payerControls reads nothing unless some payer is paused, and then each payer once for the group.
func (t *tx) payerControls(payer string) (account.PayerControls, error) {
	known, found := t.payers[payer]
	if found || !t.payersPaused {
		return known, nil
	}
	controls, err := readPayerControls(t.Ctx, t, ` WHERE payer = ?`, ` AND payer = ?`, payer)
	if t.payers == nil {
		t.payers = map[string]account.PayerControls{}
	}
	t.payers[payer] = controls[payer]
	return controls[payer], err
}

func (t *tx) savePayerFault(payer string, b account.Breaker) error {
	err := t.Exec(`DELETE FROM payer_faults WHERE payer = ?`, payer)
	if err == nil && !b.Fault.IsZero() {
		err = t.Exec(`INSERT INTO payer_faults VALUES (?, ?, ?, ?, ?)`, payer, b.Fault.Stored(), sqldb.Millis(b.FaultSince), sqldb.Millis(b.ProbeAt), b.ProbeAfter)
	}
	if err != nil {
		return err
	}
	return t.notePayersChanged()
}

func (t *tx) notePayersChanged() (err error) {
	t.payers, t.toSignal[due] = nil, true
	t.controlsVersion++
	t.payersPaused, err = sqldb.Value[bool](t.Ctx, t,
		`UPDATE journal SET any_payer_paused = EXISTS (`+selectPayerFaults+`) OR EXISTS (`+selectStoppedPayers+`) RETURNING any_payer_paused`)
	return err
}

// Sending returns the controls as people are shown them, and the faults of single payers. Where
// there are no customers and only one payer has ever paid, that payer's fault is shown as everyone's.
func (j *Journal) Sending(ctx context.Context) (account.Controls, map[string]account.Breaker, error) {
	h, err := readHead(ctx, j)
	if err != nil {
		return account.Controls{}, nil, err
	}
	if !h.payersPaused {
		return h.controls, nil, nil
	}
	payers, err := j.PayerControls(ctx)
	faults := map[string]account.Breaker{}
	for payer, c := range payers {
		if !c.Fault.IsZero() {
			faults[payer] = c.Breaker
		}
	}
	if err != nil || len(faults) != 1 {
		return h.controls, faults, err
	}
	payer := slices.Collect(maps.Keys(faults))[0]
	others, err := sqldb.Value[bool](ctx, j,
		`SELECT EXISTS (SELECT 1 FROM customers) OR EXISTS (SELECT 1 FROM batches WHERE payer <> ?)`, payer)
	if err != nil || others {
		return h.controls, faults, err
	}
	if h.controls.Fault.IsZero() {
		h.controls.Breaker = faults[payer]
	}
	return h.controls, nil, nil
}
