package crash

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// A fileRun is a run whose senders pay from their own bank accounts.
type fileRun struct {
	*run
	accounts []*bankAccount
	// clientsHeld keeps the transfer clients away from the folders.
	clientsHeld sync.RWMutex
	// voidStaged has a person void every staged file, at the first node.
	voidStaged bool
}

// A bankAccount has a bank to itself, which pays a copy like any other order.
type bankAccount struct {
	name    string
	channel account.Channel
	bank    *bankdouble.Bank

	// uploaded has the files that a person took to the bank, and retornos what they have yet to bring back.
	uploaded map[string]bool
	retornos [][]byte
}

// bankFile is a file as the API lists it.
type bankFile struct {
	FileID string            `json:"fileId"`
	State  payment.FileState `json:"state"`
}

func newFileRun(t *testing.T, binary string) *fileRun {
	t.Helper()
	f := &fileRun{}
	f.run = newRun(t, binary, func(*testing.T) bank {
		return bank{env: []string{"REMESSA_RAIL=bankfile"}, kinds: dueLater(rig.Kinds), closedCode: "AN", ledger: f.ledger, afterFeed: f.attend, inDrain: f.attend}
	})
	f.site.Env = append(f.site.Env, "REMESSA_BANK_FOLDERS="+f.folders())
	f.faults = f.handOverFaults()
	return f
}

// dueLater keeps a run on a weekend from having its taxes held as overdue.
func dueLater(kinds []rig.Kind) (later []rig.Kind) {
	for _, kind := range kinds {
		later = append(later, func(n int, date cnab.Date) cnab.Order {
			o := kind(n, date)
			if o.DueDate != "" {
				o.DueDate = cnab.DateOf(time.Now().AddDate(0, 0, 10))
			}
			return o
		})
	}
	return later
}

func (f *fileRun) folders() string { return f.site.Dir + "/banks" }

// openAccounts gives each sender an account. The third sender's is the only one that a person attends to.
func (f *fileRun) openAccounts() {
	for i, s := range f.senders {
		a := &bankAccount{name: fmt.Sprint("account-", i), channel: account.Folder, uploaded: map[string]bool{}}
		if i == 2 {
			a.channel = account.Download
		}
		a.bank = bankdouble.New(bankdouble.Switches{
			NoAcknowledgements: i == 1, RegroupLots: i != 1,
			RepeatRetorno: func(n int) bool { return n%5 == 0 },
			Faulty:        func(o bankdouble.Order) bool { return strings.Contains(o.Destination, "0000000999999") },
		})
		f.nodes[0].Do(http.StatusCreated, http.MethodPut, "/accounts/"+a.name, fmt.Appendf(nil,
			`{"customer": %q, "payer": %q, "payerName": "EMPRESA EXEMPLO LTDA", "bank": "237", "branch": "1234", "account": %q,
			"agreement": "12345%d", "nextNsa": 11, "channel": %q, "daysAhead": 5}`, s.name, s.payer, s.accountNumber(), i, a.channel))
		f.accounts = append(f.accounts, a)
		if a.channel == account.Folder {
			f.runClient(a, rand.New(rand.NewPCG(*seed, uint64(i+1))))
		}
	}
}

// runClient empties the account's folder until the test ends: mostly within a millisecond or two, so that
// a daemon which restarts finds its file gone, and now and then only after a while.
func (f *fileRun) runClient(a *bankAccount, random *rand.Rand) {
	client := bankdouble.Client{Bank: a.bank, Folder: filepath.Join(f.folders(), a.name)}
	rig.Await(f.t, "the folder of "+a.name, func() (int, bool) { return 0, rig.List(client.Folder, ".remessa-account", "") != nil })
	var running sync.WaitGroup
	f.t.Cleanup(running.Wait)
	running.Go(func() {
		for f.t.Context().Err() == nil {
			pause := 3 * time.Millisecond
			if random.IntN(1000) == 0 {
				pause = time.Second
			}
			time.Sleep(time.Duration(random.Int64N(int64(pause))))
			if random.IntN(100) == 0 {
				a.bank.Pay()
			}
			f.clientsHeld.RLock()
			err := errors.Join(client.Collect(), client.Deliver())
			f.clientsHeld.RUnlock()
			if err != nil {
				f.t.Error("the transfer client: ", err)
				return
			}
		}
	})
}

// attend is one round of the people who work the accounts. A daemon may die under any of their requests.
func (f *fileRun) attend(*run) {
	for _, a := range f.accounts {
		if a.channel == account.Download || f.random.IntN(4) == 0 {
			f.ask(f.anyNode(), "/accounts/"+a.name+"/close")
		}
		if f.voidStaged {
			f.void(f.nodes[0].Client, a, payment.FileStaged)
		} else if f.random.IntN(8) == 0 {
			f.void(f.anyNode(), a, payment.FileMade, payment.FileStaged) // It races the hand-over.
		}
		if a.channel == account.Download {
			f.takeToTheBank(a)
			f.bringRetornos(a)
		}
	}
}

func (f *fileRun) void(node rig.Client, a *bankAccount, states ...payment.FileState) {
	for _, file := range f.newestFiles(a) {
		if !slices.Contains(states, file.State) {
			continue
		}
		if _, ok := f.ask(node, "/bank-files/"+file.FileID+"/void"); ok {
			f.struck["files voided"]++
		}
	}
}

func (f *fileRun) anyNode() rig.Client { return f.nodes[f.random.IntN(len(f.nodes))].Client }

func (*fileRun) ask(node rig.Client, path string, members ...string) (body string, ok bool) {
	reply, err := node.Try(http.MethodPost, path, []byte("{"+strings.Join(append(members, `"reason": "a test"`), ",")+"}"))
	return reply.Body, err == nil && reply.Status == http.StatusOK
}

// newestFiles returns none if the node is down.
func (f *fileRun) newestFiles(a *bankAccount) []bankFile {
	reply, err := f.anyNode().Try(http.MethodGet, "/bank-files?limit=50&account="+a.name, nil)
	if err != nil || reply.Status != http.StatusOK {
		return nil
	}
	return rig.Decode[struct {
		Files []bankFile `json:"files"`
	}](f.t, reply.Body).Files
}

// takeToTheBank has two people download each new file at once, and each uploads whatever they get.
// Only if the bank then lacks the file does one of them ask for it again.
func (f *fileRun) takeToTheBank(a *bankAccount) {
	for _, file := range f.newestFiles(a) {
		if a.uploaded[file.FileID] || file.State == payment.FileVoided {
			continue
		}
		before := a.bank.Uploads()
		take := func(node rig.Client, members ...string) {
			if remessa, ok := f.ask(node, "/bank-files/"+file.FileID+"/download", members...); ok {
				if err := a.bank.Upload([]byte(remessa)); err != nil {
					f.t.Errorf("the download of %s: %v", file.FileID, err)
				}
			}
		}
		var people sync.WaitGroup
		for _, node := range []rig.Client{f.anyNode(), f.anyNode()} {
			people.Go(func() { take(node) })
		}
		people.Wait()
		if a.bank.Uploads() == before {
			take(f.anyNode(), `"again": true`)
		}
		a.uploaded[file.FileID] = a.bank.Uploads() > before
	}
}

// bringRetornos uploads them in any order, and keeps each until it has been answered.
func (f *fileRun) bringRetornos(a *bankAccount) {
	a.bank.Pay()
	a.retornos = append(a.retornos, a.bank.Retornos()...)
	f.random.Shuffle(len(a.retornos), func(i, j int) { a.retornos[i], a.retornos[j] = a.retornos[j], a.retornos[i] })
	a.retornos = slices.DeleteFunc(a.retornos, func(retorno []byte) bool {
		reply, err := f.anyNode().Try(http.MethodPost, "/accounts/"+a.name+"/retornos", retorno)
		return err == nil && reply.Status == http.StatusOK
	})
}

// arrivals returns the banks' orders for each payment of the input. It goes by the amount, which no two
// of them share, so that a payment which arrives again under another seu número is still known.
func (f *fileRun) arrivals() map[int64][]arrival {
	arrivals := map[int64][]arrival{}
	for i, a := range f.accounts {
		for _, o := range a.bank.Orders() {
			arrivals[o.AmountCents] = append(arrivals[o.AmountCents], arrival{o, f.senders[i]})
		}
	}
	return arrivals
}

type arrival struct {
	bankdouble.Order
	debited *sender
}

func (f *fileRun) ledger() (paidFor func(*view.Payment) []int64, total int) {
	paid := map[int64][]int64{}
	for cents, orders := range f.arrivals() {
		for _, o := range orders {
			if o.State == bankdouble.Paid {
				paid[cents] = append(paid[cents], cents)
			}
		}
	}
	return func(p *view.Payment) []int64 { return paid[p.AmountCents] }, len(paid)
}

// check adds to the common checks that each payment reached its own bank once, for its own payee,
// and that no agreement used an NSA twice.
func (f *fileRun) check() []string {
	defer f.logWhatIsStuck()
	violations := f.run.check()
	violate := func(format string, args ...any) { violations = append(violations, fmt.Sprintf(format, args...)) }
	arrivals := f.arrivals()
	for n, p := range f.payments {
		orders := arrivals[p.cents]
		if len(orders) != 1 {
			violate("R%d reached the bank %d times", n, len(orders))
		} else if o := orders[0]; o.debited != p.sender || !strings.Contains(o.Destination, p.destination) {
			violate("R%d is from %q to %s, and went from %q to %s", n, p.sender.name, p.destination, o.debited.name, o.Destination)
		}
	}
	files := 0
	for _, a := range f.accounts {
		uploadOf := map[int]int{}
		for _, o := range a.bank.Orders() {
			if earlier := uploadOf[o.NSA]; earlier != 0 && earlier != o.Upload {
				violate("%s sent NSA %d twice", a.name, o.NSA)
			}
			uploadOf[o.NSA] = o.Upload
		}
		files += a.bank.Uploads()
	}
	f.t.Logf("%d files reached the bank; %d violations in all", files, len(violations))
	return violations
}

// logWhatIsStuck explains a drain that gave up.
func (f *fileRun) logWhatIsStuck() {
	if !f.t.Failed() {
		return
	}
	arrivals := f.arrivals()
	for _, b := range f.nodes[0].Batches() {
		api := f.clientFor(&b)
		for _, p := range api.Payments(b.BatchID) {
			if p.State.Open() {
				f.t.Logf("%s reached the bank %d times: %s", p.Reference, len(arrivals[p.AmountCents]), api.Get("/payments/"+p.PaymentID.String()))
			}
		}
	}
}

// destinationOf returns what a bank's record of the order must have in it.
func destinationOf(o *cnab.Order) string {
	if o.QRCode != "" {
		return "" // The double does not read a J-52.
	}
	return cmp.Or(o.Payee.PixKey, o.Barcode, strings.ReplaceAll(o.Payee.Account, "-", ""))
}
