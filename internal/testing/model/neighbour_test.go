package model

import (
	"bytes"
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

const (
	company   splitter.CustomerName = "company"
	neighbour splitter.CustomerName = "neighbour"
	// neighboursPayer is a branch of rig.Payer's company, so the two share their match keys.
	neighboursPayer = "11222333000262"
)

// The neighbour is as confusable as a customer can be. Just before each of the
// company's files it sends the same one: the same batch id, payees, references,
// and instructions with the company's own nossos números.
func TestAnotherCustomerChangesNoHistory(t *testing.T) {
	// The neighbour's payments take up numbers, and a payment's or a batch's id depends on its customer.
	numbers := regexp.MustCompile(`\b(0\d{8}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]+-[0-9a-f]{20})\b`)
	for seed := *firstSeed; seed < *firstSeed+uint64(*histories)/3; seed++ {
		var stories [2][]string
		for i, customer := range []splitter.CustomerName{account.Institution, company} {
			w := newWorld(t, seed)
			w.customer, w.countsMissedRepeats = customer, true
			if broken := w.play(w.drawHistory); broken != nil {
				t.Fatalf("as %q, %s", customer, w.report(broken))
			}
			stories[i] = strings.Split(numbers.ReplaceAllString(w.told(), "N"), "\n")
		}
		for n := range min(len(stories[0]), len(stories[1])) {
			if stories[0][n] != stories[1][n] {
				t.Fatalf("seed %d:\n%s\nalone:  %s\nbeside: %s", seed, strings.Join(stories[0][:n], "\n"), stories[0][n], stories[1][n])
			}
		}
		rig.Equal(t, "the length of the history", len(stories[1]), len(stories[0]))
	}
}

func (w *world) addCustomers() {
	for name, payer := range map[splitter.CustomerName]string{company: rig.Payer, neighbour: neighboursPayer} {
		_, err := w.operator.SaveCustomer(ctx, auth.Admin, name, view.CustomerSettings{Payers: []string{payer}})
		w.must(err)
	}
}

func (w *world) applyThreshold() {
	w.must(direct.SetPolicy(ctx, w.journal, account.ApprovalPolicy{AboveCents: w.threshold}))
	if w.customer == company {
		_, err := w.operator.SaveCustomer(ctx, auth.Admin, company, view.CustomerSettings{Payers: []string{rig.Payer}, ApprovalPolicy: account.ApprovalPolicy{AboveCents: w.threshold}})
		w.must(err)
	}
}

// actor is an operator of the institution, who is looking at the company.
func (w *world) actor() auth.Actor {
	actor, err := w.operator.Narrow(ctx, auth.Admin, w.customer, "")
	w.must(err)
	return actor
}

func (w *world) accept(customer splitter.CustomerName, name string, content []byte) *payment.Batch {
	acceptor, err := w.acceptor.For(ctx, customer)
	w.must(err)
	verified, err := acceptor.Verify(bytes.NewReader(content))
	w.must(err)
	defer verified.Close()
	if !verified.Accepted {
		w.failf("%s was rejected: %+v", name, verified.Report)
	}
	batch, _, err := acceptor.Accept(ctx, verified, ingest.Origin{Submitter: "erp"})
	w.must(err)
	return batch
}

// companysRail keeps the neighbour's payments, which are never sent, away from the bank's random draws.
type companysRail struct{ *bank }

func (r companysRail) LookUp(ctx context.Context, request *settlement.Request) settlement.Response {
	if request.Customer == neighbour {
		return settlement.Response{Status: settlement.Absent, NothingSent: true}
	}
	return r.bank.LookUp(ctx, request)
}
