package settlement_test

import (
	"context"
	"fmt"
	"sync"

	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// walletRail pays PIX from a balance in memory. A real rail leaves it to the
// provider to remember the keys, since they must outlive the process.
type walletRail struct {
	mu           sync.Mutex
	balanceCents int64
	byKey        map[string]settlement.Response
}

func (w *walletRail) Settle(_ context.Context, request *settlement.Request) settlement.Response {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The daemon asks again after a crash or a timeout, and must get the same response.
	if response, seen := w.byKey[request.Key()]; seen {
		return response
	}

	var response settlement.Response
	payment := &request.Payment
	switch {
	case payment.Method != splitter.Pix:
		response = settlement.Response{Status: settlement.Refused, Code: "AD", Reason: "this wallet pays only PIX"}
	case payment.Payee.TaxID == "" && !request.AnyOwner:
		// This is not remembered: after a release, the same key comes again.
		return settlement.Response{Status: settlement.Held, Hold: settlement.HoldOwner, NothingSent: true, Reason: "no document to check the key against"}
	case payment.AmountCents > w.balanceCents:
		response = settlement.Response{Status: settlement.Unfunded}
	default:
		w.balanceCents -= payment.AmountCents
		response = settlement.Response{Status: settlement.Settled, RailID: fmt.Sprint("wallet-", len(w.byKey)+1)}
	}
	w.byKey[request.Key()] = response
	return response
}

// A rail pays once, however often it is asked about one attempt.
func ExampleRail() {
	wallet := &walletRail{balanceCents: 10_000, byKey: map[string]settlement.Response{}}
	var rail settlement.Rail = wallet

	request := &settlement.Request{}
	request.Attempt = 1
	request.Payment = splitter.Payment{
		Method: splitter.Pix, AmountCents: 2_500, Payee: splitter.Payee{TaxID: "52998224725", PixKey: "ana@example.com"},
	}
	for range 2 {
		response := rail.Settle(context.Background(), request)
		fmt.Println(response.Status == settlement.Settled, response.RailID, wallet.balanceCents)
	}
	// Output:
	// true wallet-1 7500
	// true wallet-1 7500
}
