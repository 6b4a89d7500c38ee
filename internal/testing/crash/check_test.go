package crash

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// notCompleted is the code of a person's finding that an attempt never arrived.
const notCompleted = "PA"

// drain waits until nothing is left to do. Patience runs from the last progress.
func (r *run) drain() []view.Batch {
	api, loggedAt := r.nodes[0], time.Now()
	for last := ""; ; {
		var batches []view.Batch
		progress := rig.Await(r.t, "progress", func() (string, bool) {
			api.AwaitStatus("/status", http.StatusOK)
			if r.bank.inDrain != nil {
				r.bank.inDrain(r)
			}
			metrics, waiting := api.Get("/metrics"), 0
			for _, s := range r.senders {
				claims, _ := filepath.Glob(s.site.Inbox + "/.claimed-*/*")
				waiting += len(rig.List(s.site.Inbox, "f", "")) + len(claims)
			}
			batches = api.Batches()
			open := 0
			for _, b := range batches {
				open += b.Total - b.Published + b.Counts[payment.Pending] + b.Counts[payment.Held]
			}
			// A refusal in a retorno is recorded first, and its message is published later.
			idle := strings.Contains(metrics, "remessa_queue_depth 0\n") && strings.Contains(metrics, "remessa_dead_letters_owed 0\n")
			now := fmt.Sprintf("%d files, %d steps, idle %v", waiting, open, idle)
			return now, now != last
		})
		last = progress
		if progress == "0 files, 0 steps, idle true" {
			return batches
		}
		if time.Since(loggedAt) > time.Minute {
			loggedAt = time.Now()
			r.t.Log("left to do: ", progress)
		}
		time.Sleep(time.Duration(len(batches)) * time.Millisecond) // Polling harder would only slow the daemons.
	}
}

// recordFindings does what an operator would about a payment that was marked
// sent and that the bank never received.
func (r *run) recordFindings() {
	api := r.nodes[0]
	for _, d := range rig.Decode[operator.Reconciliation](r.t, api.Get("/reconciliation")).Differences {
		if strings.Contains(d.Detail.String(), "twice") {
			r.t.Errorf("%s: %s", d.PaymentID, d.Detail)
		}
	}
	for _, b := range api.Batches() {
		for _, p := range api.Payments(b.BatchID) {
			if !p.State.Open() || !p.Sent || time.Since(p.SentAt) < 5*time.Second {
				continue
			}
			// The bank is read last. A call that pays after this keeps the finding out until its deadline.
			if paidFor, _ := r.bank.ledger(); len(paidFor(&p)) > 0 {
				continue
			}
			path := "/payments/" + p.PaymentID.String()
			reply, _ := api.Try(http.MethodPost, path+"/resolve", []byte(`{"reason": "not at the bank", "paid": false}`))
			// A finding asks the rail first. If the rail has refused the payment, its own code is recorded, and nobody would retry that.
			if reply.Status == http.StatusOK && rig.Decode[view.Payment](r.t, reply.Body).Code == notCompleted {
				api.Act(http.StatusOK, path+"/retry")
				r.struck["findings by a person"]++
			}
		}
	}
}

// check holds the bank's ledger, the journal, the dead letters and the outbox
// against the input, and returns what does not agree.
func (r *run) check() (violations []string) {
	start := time.Now()
	batches := r.drain()
	violate := func(format string, args ...any) { violations = append(violations, fmt.Sprintf(format, args...)) }
	paidFor, paidInAll := r.bank.ledger()
	outcomes, settled := make([][]string, len(r.payments)), 0
	refused := map[string]time.Time{}
	retried := map[string]bool{}
	for _, b := range batches {
		api := r.clientFor(&b)
		api.Batch(b.BatchID)                             // It requires that the tallies add up.
		api.Get("/remittances/" + b.BatchID + "/report") // It waits for the last outcomes to be reported.
		tallies := map[payment.State]payment.Tally{}
		for _, p := range api.Payments(b.BatchID) {
			n := numberOf(p.Reference)
			if p.Customer != r.payments[n].sender.name {
				violate("%s was sent by %q, and belongs to %q", p.Reference, r.payments[n].sender.name, p.Customer)
			}
			tallies[p.State] = tallies[p.State].Plus(payment.Tally{Count: 1, Cents: p.AmountCents})
			outcomes[n] = append(outcomes[n], fmt.Sprint(p.State, " ", p.AmountCents))
			paid := paidFor(&p)
			switch {
			case len(paid) > 1:
				violate("%s was paid %d times", p.Reference, len(paid))
			case len(paid) == 1 != (p.State == payment.Settled) || len(paid) == 1 && paid[0] != r.payments[n].cents:
				violate("%s is %s, and the bank paid %v", p.Reference, p.State, paid)
			}
			retried[p.PaymentID.String()] = p.Attempt > 1
			switch p.State {
			case payment.Refused:
				history := rig.Decode[view.Payment](r.t, api.Get("/payments/"+p.PaymentID.String())).History
				refused[p.PaymentID.String()] = history[len(history)-1].At
			case payment.Settled:
				settled++
			}
		}
		for _, state := range payment.States {
			if kept := (payment.Tally{Count: b.Counts[state], Cents: b.Cents[state]}); kept != tallies[state] {
				violate("batch %s tallies %v %s, and its payments add up to %v", b.BatchID, kept, state, tallies[state])
			}
		}
	}
	if paidInAll != settled {
		violate("the bank made %d payments, and the journal has %d settled", paidInAll, settled)
	}

	reported := r.reported()
	for n, p := range r.payments {
		state, code := "settled", "00"
		if p.cancelled {
			state, code = "cancelled", "02" // Bradesco's code.
		} else if p.closed {
			state, code = "refused", r.bank.closedCode
		}
		if want := fmt.Sprint(state, " ", p.cents); !slices.Equal(outcomes[n], []string{want}) {
			violate("R%d should be once %s, and is %q", n, want, outcomes[n])
		}
		if want := fmt.Sprint(code, " ", p.cents); p.inCNAB && !slices.Equal(reported[n], []string{want}) {
			violate("R%d should be reported once as %s, and is %q", n, want, reported[n])
		}
	}
	for _, s := range r.senders {
		violations = slices.Concat(violations, s.checkAnswers(), r.checkWebhooks(s, batches))
	}

	letters, copies, wiped := r.deadLetters(), 0, 0
	for id, refusedAt := range refused {
		// A message that is destroyed between its call and its dead-lettering leaves no dead letter.
		destroyed := slices.ContainsFunc(r.wipes, func(at time.Time) bool {
			return at.After(refusedAt.Add(-railTimeout)) && at.Before(refusedAt.Add(time.Minute))
		})
		switch {
		case letters[id] > 0:
			copies += letters[id] - 1
		case destroyed:
			wiped++
		default:
			violate("%s is refused, and is not in the dead-letter queue", id)
		}
		delete(letters, id)
	}
	for id := range letters {
		if !retried[id] {
			violate("%s is in the dead-letter queue, and is not refused", id)
		}
	}
	r.t.Logf("checked in %s: %d settled, %d refused, %d violations; %d extra copies in the DLQ, %d letters destroyed with their queue, %d findings by a person",
		time.Since(start).Round(time.Second), settled, len(refused), len(violations), copies, wiped, r.struck["findings by a person"])
	return violations
}

func numberOf(reference string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(reference, "R"))
	return n
}

// reported returns the final outcomes in the outbox's retornos, for each payment.
func (r *run) reported() [][]string {
	rig.Await(r.t, "the outbox to be written", func() (bool, bool) {
		return false, strings.Contains(r.nodes[0].Get("/metrics"), "remessa_oldest_undelivered_answer_age_seconds 0\n")
	})
	reported := make([][]string, len(r.payments))
	for _, s := range r.senders {
		for _, name := range s.site.Answers("", ".ret") {
			for _, order := range rig.ParseRetorno(r.t, string(rig.Read(r.t, s.site.Outbox, name))) {
				rig.Equal(r.t, "whose outbox has "+order.Reference, s.name, r.payments[numberOf(order.Reference)].sender.name)
				if order.Code != "BD" && (order.Code != notCompleted || !r.bank.keyless) {
					n := numberOf(order.Reference)
					reported[n] = append(reported[n], fmt.Sprint(order.Code, " ", order.Cents))
				}
			}
		}
	}
	return reported
}

func (s *sender) checkAnswers() (violations []string) {
	kinds := map[string]map[string]bool{}
	for _, name := range s.site.Answers("f", "") {
		parts := strings.Split(name, ".")
		if kinds[parts[0]] == nil {
			kinds[parts[0]] = map[string]bool{}
		}
		kinds[parts[0]][parts[len(parts)-2]] = true
	}
	for _, stem := range s.answered {
		if k := kinds[stem]; k["report"] == k["duplicate"] || k["rejected"] {
			violations = append(violations, fmt.Sprintf("%s should be answered by a report or as a duplicate, and has %v", stem, k))
		}
	}
	return violations
}

// deadLetters stops the daemons, and counts each payment's letters.
func (r *run) deadLetters() map[string]int {
	for _, node := range r.nodes {
		node.Stop()
	}
	letters := map[string]int{}
	if r.queues != nil {
		for _, m := range r.queues.Drain("dlq") {
			letters[m.MessageId]++
		}
		return letters
	}
	queue, err := embedded.Open(filepath.Join(r.dataOf(0), rig.List(r.dataOf(0), "queue-", ".db")[0]))
	rig.Must(r.t, err)
	rig.Must(r.t, queue.DropDeadLetters(r.t.Context(), time.Now().Add(time.Hour), func(m broker.Message) { letters[m.ID]++ }))
	rig.Must(r.t, queue.Close())
	return letters
}
