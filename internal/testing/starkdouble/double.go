// Package starkdouble behaves as Stark Bank's API is documented, or reported,
// to behave, unkind habits included. It shares no code with the client.
package starkdouble

import (
	"crypto/sha256"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	"github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/testing/rig"
)

// AccessID is the one credential that the double knows.
const AccessID = "project/1"

// Duplicate is what a repeated externalId meets.
type Duplicate int

// The three behaviours that have been reported.
const (
	FailTheCopy Duplicate = iota
	AnswerBadRequest
	ReturnTheOriginal
)

// Switches turn on the unkind habits. A number n means "every nth time".
type Switches struct {
	Duplicate Duplicate
	// These strike a create.
	DropReply, FailBeforeCommit, FailAfterCommit int
	// ResetStream and GoAway strike a create over HTTP/2, after its commit.
	ResetStream, GoAway int
	// OutOfHours turns away every create but a transfer's.
	OutOfHours bool
	// Objection, if set, is the code of a 400 that every create gets.
	Objection string
	// TooManyRequests strikes any request.
	TooManyRequests int
	BadCredentials  bool
	// ListLag is how long a new entity or log stays out of lists.
	ListLag time.Duration
	// Reverse strikes a transfer or a BR Code payment, a minute after its success.
	Reverse int
	// FirstStatus, if set, replaces the status of a new order.
	FirstStatus string
	// HideStatement turns away a request for a transaction.
	HideStatement bool
	// DeleteProcessed strikes a paid boleto or bill, as a person's DELETE would.
	DeleteProcessed int
	// Blocked is a part of the balance that is reported, and cannot be spent.
	Blocked int64
	// CheckFundsAtOnce answers a lack of funds with a 400, instead of failing the order later.
	CheckFundsAtOnce bool
	// AllowChange lets a BR Code be paid for another amount than its own.
	AllowChange bool
	// SettleAfter is how long processing takes.
	SettleAfter time.Duration
}

// Double is one account.
type Double struct {
	URL    string
	t      testing.TB
	key    *secp256k1.PrivateKey
	public *secp256k1.PublicKey
	now    func() time.Time

	mu       sync.Mutex
	switches Switches
	counts   map[string]int
	ledger
}

// New starts a double with a balance of R$ 10 billion.
func New(t testing.TB, now func() time.Time) *Double {
	t.Helper()
	d := newDouble(t, now)
	server := httptest.NewServer(http.HandlerFunc(d.serve))
	t.Cleanup(server.Close)
	d.URL = server.URL + "/v2"
	return d
}

func newDouble(t testing.TB, now func() time.Time) *Double {
	t.Helper()
	key, err := secp256k1.GeneratePrivateKey()
	rig.Must(t, err)
	return &Double{t: t, key: key, public: key.PubKey(), now: now, counts: map[string]int{}, ledger: newLedger()}
}

// KeyPEM is the credential's key, as Stark's tools write it.
func (d *Double) KeyPEM() string {
	curve := asn1.ObjectIdentifier{1, 3, 132, 0, 10}
	parameters, _ := asn1.Marshal(curve)
	key, _ := asn1.Marshal(struct {
		Version int
		Secret  []byte
		Curve   asn1.ObjectIdentifier `asn1:"explicit,tag:0"`
	}{1, d.key.Serialize(), curve})
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PARAMETERS", Bytes: parameters})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key}))
}

// Env is the settings that point a daemon at the double, as production.
func (d *Double) Env() []string {
	return []string{
		"REMESSA_RAIL=starkbank", "REMESSA_RAIL_URL=" + d.URL, "REMESSA_STARKBANK_ENVIRONMENT=production",
		"REMESSA_STARKBANK_ACCESS_ID=" + AccessID, "REMESSA_STARKBANK_KEY=" + d.KeyPEM(), "REMESSA_RAIL_POLL=250ms",
	}
}

func (d *Double) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.process()
	do()
}

// Set replaces the switches.
func (d *Double) Set(s Switches) { d.locked(func() { d.switches = s }) }

// SetBalance replaces the balance.
func (d *Double) SetBalance(cents int64) { d.locked(func() { d.balance = cents }) }

// Deposit adds to the balance.
func (d *Double) Deposit(cents int64) { d.locked(func() { d.balance += cents }) }

// Balance returns the balance, which orders in flight have not touched yet.
func (d *Double) Balance() (cents int64) {
	d.locked(func() { cents = d.balance })
	return cents
}

// Moved returns, for each tag, the amounts that left and did not come back.
func (d *Double) Moved() (moved map[string][]int64) {
	d.locked(func() {
		moved = maps.Clone(d.moved)
		maps.DeleteFunc(moved, func(_ string, amounts []int64) bool { return len(amounts) == 0 })
	})
	return moved
}

// Refund gives back a part of the transfer or the BR Code payment that Stark knows by an id.
func (d *Double) Refund(id string, cents int64) { d.locked(func() { d.refund(d.byID[id], cents) }) }

// Alter changes a member that Stark shows for an id, as if the order had reached it damaged.
func (d *Double) Alter(id, member, value string) {
	d.locked(func() { d.byID[id].destination[member] = value })
}

// Count returns how often something happened: a request such as "POST
// /transfer", or a switch striking, by its name.
func (d *Double) Count(what string) (n int) {
	d.locked(func() { n = d.counts[what] })
	return n
}

func (d *Double) strikes(name string, every int) bool {
	d.counts["chances of "+name]++
	if every == 0 || d.counts["chances of "+name]%every != 0 {
		return false
	}
	d.counts[name]++
	return true
}

type object = map[string]any

// These stand in a reply's status for the ways in which it is never sent.
const (
	dropped = -iota
	streamReset
	goneAway
)

type reply struct {
	status int
	body   object
}

func ok(body object) reply { return reply{http.StatusOK, body} }

func badRequest(code, message string) reply {
	return reply{http.StatusBadRequest, object{"errors": []object{{"code": code, "message": message}}}}
}

// misuse fails the test: the client has broken the API's rules.
func (d *Double) misuse(message string) reply {
	d.t.Errorf("Stark Bank double: %s", message)
	return badRequest("invalidJson", message)
}

func (d *Double) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	status, encoded := d.answer(r, body)
	if status <= dropped {
		rig.DropReply()
	}
	w.WriteHeader(status)
	_, _ = w.Write(encoded)
}

func (d *Double) answer(r *http.Request, body []byte) (status int, encoded []byte) {
	signed := d.isSigned(r, body)
	var answer reply
	d.locked(func() {
		switch {
		case !signed:
			answer = d.misuse("the signature is wrong")
		case r.Header.Get("Idempotency-Key") != "" || r.Header.Get("Accept-Language") != "en-US":
			answer = d.misuse("send no Idempotency-Key, and ask for en-US")
		case d.switches.BadCredentials:
			answer = badRequest("invalidCredentials", "Invalid credentials")
		case d.strikes("TooManyRequests", d.switches.TooManyRequests):
			answer = reply{http.StatusTooManyRequests, nil}
		default:
			answer = d.route(r, body)
		}
		encoded, _ = json.Marshal(answer.body)
	})
	return answer.status, encoded
}

func (d *Double) isSigned(r *http.Request, body []byte) bool {
	der, _ := base64.StdEncoding.DecodeString(r.Header.Get("Access-Signature"))
	signature, err := ecdsa.ParseDERSignature(der)
	digest := sha256.Sum256([]byte(r.Header.Get("Access-Id") + ":" + r.Header.Get("Access-Time") + ":" + string(body)))
	return err == nil && r.Header.Get("Access-Id") == AccessID && signature.Verify(digest[:], d.public)
}

func (d *Double) route(r *http.Request, body []byte) reply {
	resource, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v2/"), "/")
	d.counts[r.Method+" /"+resource]++
	_, isPayment := required[resource]
	request := r.Method + " " + resource
	switch {
	case request == "GET balance":
		return ok(object{"balances": []object{{"amount": d.balance}}})
	case request == "GET transaction" && d.switches.HideStatement:
		return reply{http.StatusForbidden, nil}
	case request == "GET transaction":
		return ok(object{"transaction": object{"id": rest, "amount": d.statement[rest]}})
	case request == "GET institution":
		return institution(r.URL.Query().Get("strCodes"))
	case request == "GET dict-key":
		return lookUpKey(rest)
	case request == "POST payment-preview":
		return d.preview(body)
	case isPayment && r.Method == http.MethodPost:
		return d.create(resource, body)
	case isPayment && r.Method == http.MethodGet && rest == "":
		return d.list(resource, r.URL.Query())
	case isPayment && r.Method == http.MethodGet && rest == "log":
		return d.listLogs(resource, r.URL.Query())
	}
	return d.misuse("the client has no business with " + r.Method + " " + r.URL.Path)
}
