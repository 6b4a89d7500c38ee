package crash

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/web/view"
)

const railTimeout = 3 * time.Second

// A run is daemons, what they depend on, and everything that was given to them.
type run struct {
	t      *testing.T
	random *rand.Rand
	binary string
	site   *rig.Site
	nodes  []*rig.Process
	bank   bank
	queues *rig.Queues // nil on the embedded queue

	faults []fault
	struck map[string]int
	kills  int
	// wipes are when the broker's messages were destroyed.
	wipes []time.Time

	// senders starts with the institution.
	senders  []*sender
	batches  int
	payments []given
}

// given is one payment of the input. The nth has the reference "R<n>".
type given struct {
	cents int64
	// destination is part of the key, barcode or account that it goes to.
	destination string
	closed      bool
	inCNAB      bool
	sender      *sender
	// cancelled means that a cancel of it has succeeded.
	cancelled bool
}

// A bank is a rail that counts, and now and then pays and drops the reply.
type bank struct {
	env   []string
	kinds []rig.Kind
	// ledger returns how to look up what was paid for a payment, and how many were paid in all.
	ledger  func() (paidFor func(*view.Payment) []int64, total int)
	keyless bool
	// closedCode is what the ERP is told of a payment to a closed account.
	closedCode string
	// afterFeed and inDrain, if set, are what people do for the payments to get on.
	afterFeed, inDrain func(*run)
}

func gateway(t *testing.T) bank {
	t.Helper()
	b := rig.NewBank(t)
	b.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
		hash := fnv.New32a()
		_, _ = fmt.Fprint(hash, *seed, call.Key, call.Nth)
		switch hash.Sum32() % 100 {
		case 0, 1:
			call.Pay()
			rig.DropReply()
		case 2:
			w.WriteHeader(http.StatusBadGateway)
			return true
		}
		return false
	})
	return counting(b)
}

func counting(b *rig.Bank) bank {
	return bank{env: b.Env(), kinds: rig.Kinds, closedCode: "PC", ledger: func() (func(*view.Payment) []int64, int) {
		paid := b.Paid()
		return func(p *view.Payment) []int64 { return paid[p.Reference] }, len(paid)
	}}
}

// keyless pays QR codes at Stark Bank, which would pay a repeated one again.
func keyless(t *testing.T) bank {
	t.Helper()
	double := starkdouble.New(t, time.Now)
	double.Set(starkdouble.Switches{DropReply: 7})
	ledger := func() (func(*view.Payment) []int64, int) {
		moved := double.Moved()
		return func(p *view.Payment) []int64 { return moved[p.PaymentID.String()] }, len(moved)
	}
	return bank{
		env: double.Env(), kinds: []rig.Kind{rig.PixQR, rig.PixQR, rig.Pix},
		keyless: true, closedCode: "PC", inDrain: (*run).recordFindings, ledger: ledger,
	}
}

func newRun(t *testing.T, binary string, newBank func(*testing.T) bank) *run {
	t.Helper()
	t.Logf("seed %d", *seed)
	r := &run{t: t, random: rand.New(rand.NewPCG(*seed, 0)), binary: binary, bank: newBank(t), struck: map[string]int{}}
	r.site = rig.NewSite(t, append(r.bank.env, "REMESSA_RAIL_TIMEOUT="+railTimeout.String())...)
	r.senders = []*sender{{payer: rig.Payer, token: rig.Token, site: r.site}}
	r.faults = killFaults(railSteps)
	return r
}

func (r *run) start(nodes int) {
	r.nodes = make([]*rig.Process, nodes)
	for i := range r.nodes {
		r.spawn(i)
	}
}

func (r *run) dataOf(node int) string { return fmt.Sprint(r.site.Data, "/", node) }

// spawn returns once the node is up, or has already died where it was told to.
func (r *run) spawn(node int, env ...string) {
	window := []string{"1", "256"}[r.random.IntN(2)]
	p := r.site.Spawn(r.binary, nil, append(env, "REMESSA_DATA="+r.dataOf(node), "REMESSA_CONFIRM_WINDOW="+window)...)
	r.nodes[node] = p
	if !p.AwaitUp() && !strings.Contains(p.Log.String(), "crashing at") {
		r.t.Fatalf("a node did not start:\n%s", &p.Log)
	}
}

// feed hands in about n new payments by one of the doors, and sometimes an old file too.
func (r *run) feed(n int) {
	n = 1 + r.random.IntN(2*n)
	s := r.senders[r.random.IntN(len(r.senders))]
	asJSON, posted := r.random.IntN(5) == 0, r.random.IntN(5) == 0
	file := r.compose(s, n, asJSON)

	// With no 202, a sender cannot know whether the batch is in, and sends it again.
	if reply, _ := r.post(s, posted, file); reply.Status != http.StatusAccepted {
		s.drop(file)
	}
	if r.random.IntN(8) == 0 {
		s.drop(s.files[r.random.IntN(len(s.files))])
	}
	if r.bank.afterFeed != nil {
		r.bank.afterFeed(r)
	}
}

// compose returns a file of n new payments, which the sender is then taken to have given.
func (r *run) compose(s *sender, n int, asJSON bool) []byte {
	first, id := len(r.payments), fmt.Sprint("json-", len(s.files))
	day := rig.Today()
	orders := slices.Collect(rig.Many(first, n, day, r.bank.kinds...))
	for i := range orders {
		closed := !asJSON && r.random.IntN(25) == 0
		if closed {
			orders[i] = rig.ToClosedAccount(first+i, day)
		} else if asJSON {
			orders[i] = rig.Pix(first+i, day) // As rig.JSONBatch has it.
		}
		r.payments = append(r.payments, given{cents: orders[i].AmountCents, destination: destinationOf(&orders[i]), closed: closed, inCNAB: !asJSON, sender: s})
	}
	file := rig.JSONBatch(id, first, n)
	if !asJSON {
		var remessa bytes.Buffer
		header := rig.Header("237", len(s.files)+1)
		header.Payer.TaxID, header.Payer.Account = s.payer, s.accountNumber()
		rig.WriteRemessa(r.t, &remessa, header, slices.Values(orders))
		file = remessa.Bytes()
	}
	s.files = append(s.files, file)
	r.batches++
	return file
}

func (r *run) post(s *sender, really bool, file []byte) (rig.Reply, error) {
	if !really {
		return rig.Reply{}, nil
	}
	client := r.nodes[len(r.nodes)-1].Client
	client.Token = s.token
	return client.Try(http.MethodPost, "/remittances", file)
}

func (s *sender) drop(file []byte) {
	stem := fmt.Sprintf("f%05d", len(s.answered))
	s.answered = append(s.answered, stem)
	s.site.Drop(stem+".rem", file)
}

// linger lets the daemons get on for a while that the seed decides. It is the
// length of a fault, or the moment of a kill, and nothing is waited for.
func (r *run) linger(upTo time.Duration) { time.Sleep(time.Duration(r.random.Int64N(int64(upTo)))) }

func (r *run) wipe(node int) { rig.Must(r.t, os.RemoveAll(r.dataOf(node))) }
