package starkdouble

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/testing/rig"
)

const plenty = 1_000_000_000_000

// The fees are made up. Each is charged when its order is processed, and is not given back.
const (
	PixFee   = 50
	OtherFee = 120
)

var brasilia = time.FixedZone("BRT", -3*60*60)

var required = map[string][]string{
	"transfer":        {"amount", "name", "taxId", "bankCode", "branchCode", "accountNumber", "externalId"},
	"boleto-payment":  {"description", "barCode", "taxId", "amount"},
	"utility-payment": {"description", "barCode"},
	"tax-payment":     {"description", "barCode"},
	"brcode-payment":  {"description", "brcode", "taxId", "amount"},
	"darf-payment":    {"description", "revenueCode", "taxId", "competence", "due", "nominalAmount", "fineAmount", "interestAmount"},
}

func nounOf(resource string) string {
	if resource == "transfer" {
		return resource
	}
	return "payment"
}

type entity struct {
	resource, id, status string
	tags, transactions   []string
	cents, fee           int64
	bankCode             string
	created, updated     time.Time
	// destination has the members that Stark repeats from the order.
	destination object
	refunded    int64
	// failure is why it will fail, if it will.
	failure string
	deleted bool
}

func (e *entity) json() object {
	o := object{"id": e.id, "status": e.status, "amount": e.cents, "tags": e.tags, "transactionIds": e.transactions, "created": stamp(e.created), "fee": e.fee}
	maps.Copy(o, e.destination)
	if e.resource != "boleto-payment" {
		o["updated"] = stamp(e.updated)
	}
	if e.resource == "brcode-payment" && e.status == "creating" {
		o["amount"] = 0
	}
	return o
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000+00:00") }

type logEntry struct {
	kind    string
	errors  []string
	created time.Time
	entity  entity // as it was then
}

type task struct {
	at time.Time
	do func()
}

type ledger struct {
	balance    int64
	entities   map[string][]*entity // by resource, and by resource and tag
	byExternal map[string]*entity
	byID       map[string]*entity
	statement  map[string]int64       // amounts by transaction id
	logs       map[string][]*logEntry // by resource, and by entity
	tasks      []task
	moved      map[string][]int64
}

func newLedger() ledger {
	return ledger{
		balance: plenty, entities: map[string][]*entity{}, byExternal: map[string]*entity{},
		logs: map[string][]*logEntry{}, moved: map[string][]int64{}, byID: map[string]*entity{}, statement: map[string]int64{},
	}
}

func (d *Double) schedule(at time.Time, do func()) {
	i, _ := slices.BinarySearchFunc(d.tasks, at, func(t task, at time.Time) int { return cmp.Or(t.at.Compare(at), -1) })
	d.tasks = slices.Insert(d.tasks, i, task{at, do})
}

// process catches up with the clock.
func (d *Double) process() {
	for len(d.tasks) > 0 && !d.tasks[0].at.After(d.now()) {
		next := d.tasks[0]
		d.tasks = d.tasks[1:]
		next.do()
	}
}

func (d *Double) log(e *entity, kind string, errors ...string) {
	e.updated = d.now()
	entry := &logEntry{kind: kind, errors: errors, created: e.updated, entity: *e}
	d.logs[e.resource], d.logs[e.id] = append(d.logs[e.resource], entry), append(d.logs[e.id], entry)
}

func (d *Double) create(resource string, body []byte) reply {
	var envelope map[string][]object
	plural := nounOf(resource) + "s"
	if json.Unmarshal(body, &envelope) != nil || len(envelope[plural]) != 1 {
		return d.misuse("expected one element in " + plural)
	}
	fields := envelope[plural][0]
	e, complaint := d.entityOf(resource, fields)
	externalID, _ := fields["externalId"].(string)
	original := d.byExternal[externalID]
	switch {
	case complaint != "":
		return d.misuse(resource + ": " + complaint)
	case d.switches.Objection != "":
		return badRequest(d.switches.Objection, "Not possible for Pessoa Exemplo")
	case d.switches.OutOfHours && resource != "transfer":
		return badRequest("immediatePaymentOutOfTime", "Payments cannot be made at this time")
	case d.switches.CheckFundsAtOnce && !d.affords(e):
		d.counts["lack of funds"]++
		return badRequest("invalidBalance", "The order cannot be paid")
	case d.strikes("FailBeforeCommit", d.switches.FailBeforeCommit):
		return reply{http.StatusInternalServerError, nil}
	case original != nil && d.strikes("Duplicate", 1) && d.switches.Duplicate == AnswerBadRequest:
		return reply{http.StatusBadRequest, object{"errors": []string{"Duplicated transfer"}}}
	case original != nil && d.switches.Duplicate == ReturnTheOriginal:
		return ok(object{plural: []object{original.json()}})
	case original != nil:
		e.failure = "Duplicated transfer"
	case externalID != "":
		d.byExternal[externalID] = e
	}

	// With no key, a repeat is simply paid again.
	d.counts["entities"]++
	e.id = strconv.Itoa(5_000_000_000 + d.counts["entities"])
	d.byID[e.id] = e
	d.entities[resource] = append(d.entities[resource], e)
	for _, tag := range e.tags {
		d.entities[resource+" "+tag] = append(d.entities[resource+" "+tag], e)
	}
	d.log(e, "created")
	d.schedule(startOf(e.created, len(e.bankCode) == 3).Add(d.switches.SettleAfter), func() { d.settle(e) })

	switch {
	case d.strikes("DropReply", d.switches.DropReply):
		return reply{status: dropped}
	case d.strikes("ResetStream", d.switches.ResetStream):
		return reply{status: streamReset}
	case d.strikes("GoAway", d.switches.GoAway):
		return reply{status: goneAway}
	case d.strikes("FailAfterCommit", d.switches.FailAfterCommit):
		return reply{http.StatusInternalServerError, nil}
	}
	return ok(object{plural: []object{e.json()}, "message": "created"})
}

// startOf rolls a TED that comes after 16:00 to 08:00 of the next weekday.
func startOf(t time.Time, isTED bool) time.Time {
	t = t.In(brasilia)
	for isTED && (t.Hour() >= 16 || t.Weekday() == time.Saturday || t.Weekday() == time.Sunday) {
		t = time.Date(t.Year(), t.Month(), t.Day()+1, 8, 0, 0, 0, brasilia)
	}
	return t
}

func (d *Double) entityOf(resource string, fields object) (e *entity, complaint string) {
	for _, name := range required[resource] {
		if fields[name] == nil || fields[name] == "" {
			return nil, name + " is missing"
		}
	}
	text := func(name string) string { s, _ := fields[name].(string); return s }
	cents := func(name string) int64 { n, _ := fields[name].(float64); return int64(n) }
	e = &entity{resource: resource, status: "created", created: d.now(), cents: cents("amount"), fee: OtherFee, bankCode: text("bankCode")}
	if resource == "brcode-payment" || len(e.bankCode) == 8 {
		e.fee = PixFee
	}
	if resource == "brcode-payment" {
		e.status = "creating"
	}
	e.status, e.destination = cmp.Or(d.switches.FirstStatus, e.status), object{}
	for _, name := range []string{"taxId", "bankCode", "branchCode", "accountNumber", "barCode"} {
		if fields[name] != nil {
			e.destination[name] = fields[name]
		}
	}
	tags, _ := fields["tags"].([]any)
	for _, tag := range tags {
		s, _ := tag.(string)
		e.tags = append(e.tags, strings.ToLower(s))
	}
	switch resource {
	case "transfer":
		if strings.Contains(text("taxId"), "*") && !strings.HasPrefix(text("accountNumber"), "*") {
			return nil, "a masked CPF goes only with the DICT's encrypted account"
		}
		if text("accountNumber") == rig.Closed {
			e.failure = "Target account is closed"
		}
		return e, ""
	case "utility-payment", "tax-payment":
		kind, amount := previewBill(text("barCode"))
		e.cents = amount
		if kind != resource || fields["amount"] != nil {
			return nil, "the barcode is of another kind, or an amount was set"
		}
	case "brcode-payment":
		if own := amountOf(text("brcode")); own != 0 && own != e.cents && !d.switches.AllowChange {
			return nil, "the code takes no other amount"
		}
	case "darf-payment":
		e.cents = cents("nominalAmount") + cents("fineAmount") + cents("interestAmount")
	}
	if len(text("description")) < 10 {
		return nil, "the description is shorter than 10 characters"
	}
	return e, ""
}

func (d *Double) affords(e *entity) bool { return e.cents+e.fee <= d.balance-d.switches.Blocked }

func (d *Double) settle(e *entity) {
	e.status = "processing"
	d.log(e, "sending")
	if e.failure == "" && !d.affords(e) {
		d.counts["lack of funds"]++
		e.failure = "invalidbalance"
	}
	if e.failure != "" {
		e.status = "failed"
		d.log(e, "failed", e.failure)
		return
	}
	d.balance -= e.cents + e.fee
	e.status, e.transactions = "success", []string{e.id + "1"}
	d.statement[e.transactions[0]] = -e.cents
	tag := e.tags[0]
	d.moved[tag] = append(d.moved[tag], e.cents)
	d.log(e, "success")

	switch e.resource {
	case "transfer", "brcode-payment":
		if d.strikes("Reverse", d.switches.Reverse) {
			d.schedule(d.now().Add(time.Minute), func() { d.refund(e, e.cents) })
		}
	case "boleto-payment", "utility-payment", "tax-payment":
		e.deleted = d.strikes("DeleteProcessed", d.switches.DeleteProcessed)
	}
}

// refund adds a transaction, and leaves the entity's status and amount as they were.
func (d *Double) refund(e *entity, cents int64) {
	id := e.id + strconv.Itoa(len(e.transactions)+1)
	e.transactions, d.statement[id] = append(slices.Clone(e.transactions), id), cents
	d.balance += cents
	if e.refunded += cents; e.refunded == e.cents {
		d.moved[e.tags[0]] = d.moved[e.tags[0]][1:]
	}
	if e.resource == "transfer" {
		d.log(e, "reversed")
	} else {
		d.log(e, "someTypeThatIsNotDocumented")
	}
}
