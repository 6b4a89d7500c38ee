package crash

import (
	"fmt"
	"slices"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// A sender is the institution or a customer, with all that it has sent.
type sender struct {
	name         splitter.CustomerName
	payer, token string
	site         *rig.Site
	// endpoint is nil for the institution.
	endpoint *rig.Endpoint

	files [][]byte
	// answered lists the stems of the files that are owed an answer.
	answered []string
}

// accountNumber differs for each payer, since no two may share an account.
func (s *sender) accountNumber() string { return s.payer[6:12] + "-0" }

// addCustomers adds two branches of one company, whose files have the same names and batch ids.
func (r *run) addCustomers() {
	for i, name := range []string{"acme", "beta"} {
		s := &sender{name: splitter.CustomerName(name), payer: rig.Branch(1, 1+i), endpoint: rig.NewEndpoint(r.t)}
		s.token = s.endpoint.AddCustomer(r.nodes[0].Client, name, s.payer).Token
		s.site = r.site.Of(name).AwaitFolders()
		r.senders = append(r.senders, s)
	}
}

// clientFor returns a client with the token of a batch's own customer.
func (r *run) clientFor(b *view.Batch) rig.Client {
	client := r.nodes[0].Client
	client.Token = r.senders[slices.IndexFunc(r.senders, func(s *sender) bool { return s.name == b.Customer })].token
	return client
}

// checkWebhooks requires that each of a customer's batches was announced once as
// accepted, and as complete with its last counts, and that nothing else was.
func (r *run) checkWebhooks(s *sender, batches []view.Batch) (violations []string) {
	batches = slices.DeleteFunc(slices.Clone(batches), func(b view.Batch) bool { return b.Customer != s.name })
	if len(batches) != len(s.files) {
		violations = append(violations, fmt.Sprintf("%q gave %d batches, and the journal has %d", s.name, len(s.files), len(batches)))
	}
	if s.endpoint == nil {
		return violations
	}
	accepted := map[string][]int64{}
	rig.Await(r.t, "the webhooks of "+string(s.name), func() (int, bool) {
		clear(accepted)
		completed := map[string]bool{}
		for _, event := range s.endpoint.Events() {
			rig.Equal(r.t, "the customer of a webhook", event.Data.Customer, s.name)
			switch event.Type {
			case outbound.BatchAccepted:
				accepted[event.Data.BatchID] = append(accepted[event.Data.BatchID], event.Data.AmountCents)
			case outbound.BatchCompleted:
				completed[fmt.Sprint(event.Data.BatchID, event.Data.Counts)] = true
			default:
			}
		}
		missing := slices.ContainsFunc(batches, func(b view.Batch) bool {
			return accepted[b.BatchID] == nil || !completed[fmt.Sprint(b.BatchID, b.Counts)]
		})
		return len(completed), !missing
	})
	for _, b := range batches {
		if !slices.Equal(accepted[b.BatchID], []int64{b.AmountCents}) {
			violations = append(violations, fmt.Sprintf("batch %s of %s has %d cents, and was announced as %v", b.BatchID, s.name, b.AmountCents, accepted[b.BatchID]))
		}
	}
	if len(accepted) != len(batches) {
		violations = append(violations, fmt.Sprintf("%s has %d batches, and %d were announced", s.name, len(batches), len(accepted)))
	}
	return violations
}
