package starkbank

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// A resource is one of Stark's kinds of payment.
type resource string

const (
	transfers       resource = "transfer"
	boletoPayments  resource = "boleto-payment"
	utilityPayments resource = "utility-payment"
	taxPayments     resource = "tax-payment"
	brcodePayments  resource = "brcode-payment"
	darfPayments    resource = "darf-payment"
)

var resources = []resource{transfers, boletoPayments, utilityPayments, taxPayments, brcodePayments, darfPayments}

func (r resource) path() string { return "/" + string(r) }

// noun is what the resource's envelopes and filters are named after.
func (r resource) noun() string {
	if r == transfers {
		return "transfer"
	}
	return "payment"
}

// resourcesFor lists where a payment may have been created.
func resourcesFor(p *splitter.Payment) []resource {
	switch {
	case p.Method == splitter.Boleto:
		return []resource{boletoPayments}
	case p.Method == splitter.Bill:
		return []resource{utilityPayments, taxPayments}
	case p.Method == splitter.TaxSlip:
		return []resource{darfPayments}
	case p.QRCode != "":
		return []resource{brcodePayments}
	}
	return []resource{transfers}
}

// An entity is a transfer or a payment, as Stark reports it.
type entity struct {
	ID             string    `json:"id"`
	Status         string    `json:"status"`
	Amount         int64     `json:"amount"`
	Fee            int64     `json:"fee"`
	BankCode       string    `json:"bankCode"`
	Scheduled      string    `json:"scheduled"`
	Tags           []string  `json:"tags"`
	TransactionIDs []string  `json:"transactionIds"`
	Updated        time.Time `json:"updated"`
}

// A log is one change to an entity.
type log struct {
	Type     string      `json:"type"`
	Errors   []objection `json:"errors"`
	Created  time.Time   `json:"created"`
	Transfer *entity     `json:"transfer"`
	Payment  *entity     `json:"payment"`
}

const (
	attemptTag = "attempt-"
	amountTag  = "cents-"
)

// tagsOf marks every attempt with the payment's id, so that one search finds them all.
func tagsOf(order *settlement.Request) []string {
	tags := []string{order.PaymentID.String(), attemptTag + strconv.Itoa(order.Attempt)}
	if order.Payment.QRCode != "" { // Stark lists it with no amount at first, and other processes must count it.
		tags = append(tags, amountTag+strconv.FormatInt(order.Payment.AmountCents, 10))
	}
	return tags
}

// record reports false for an entity that we did not create.
func (e *entity) record(r resource) (settlement.Update, bool) {
	record := settlement.Update{Response: e.outcome(r, nil), AmountCents: e.Amount}
	for _, tag := range e.Tags {
		if number, ok := strings.CutPrefix(tag, attemptTag); ok {
			record.Attempt, _ = strconv.Atoi(number)
		} else if id, err := splitter.ParsePaymentID(tag); err == nil {
			record.PaymentID = id
		}
	}
	return record, record.Attempt > 0 && record.PaymentID != splitter.PaymentID{}
}

// lookAgainAfter is a safety net: the watcher normally brings the outcome first.
const lookAgainAfter = 10 * time.Minute

const cameBack = "the money came back; a PIX may be refunded in part, so check the amount at the bank"

func (e *entity) outcome(r resource, errors []objection) settlement.Response {
	o := settlement.Response{RailID: e.ID, At: e.Updated}
	switch words := wordsOf(errors); {
	case e.Status == "reversed", e.Status == "success" && (r == transfers || r == brcodePayments) && len(e.TransactionIDs) > 1:
		o.Status, o.Reason = settlement.Returned, cameBack
	case e.Status == "success":
		o.Status = settlement.Settled
	case e.Status == "canceled":
		o.Status, o.Code, o.Reason = settlement.Refused, "02", "it was cancelled at Stark Bank"
	case e.Status != "failed":
		o.Status, o.AskAfter = settlement.Accepted, lookAgainAfter
	case isDuplicate(errors):
		// Another copy exists. This says nothing of whether the payee was paid.
		o.Reason = "looking for the original of a duplicated transfer"
	case fundsWords.MatchString(words):
		o.Status, o.Reason = settlement.Unfunded, "Stark Bank: "+words
	default:
		o.Status, o.Code, o.Reason = settlement.Refused, codeOf(words), "Stark Bank: "+cmp.Or(words, "failed, with no reason given")
	}
	return o
}

// outcome reads an entity in the light of this log.
func (l *log) outcome(r resource, e *entity) settlement.Response {
	o := e.outcome(r, l.Errors)
	// What is reversed after a failure was never paid, and may be a mere copy.
	if o.At = l.Created; l.Type == "reversed" && e.Status != "failed" {
		o.Status, o.Code, o.Reason, o.AskAfter = settlement.Returned, "", cameBack, 0
	}
	return o
}

// Stark gives prose, not codes. The first row whose words all appear decides.
var reasons = []struct {
	words []string
	code  splitter.Code
}{
	{[]string{"account", "blocked"}, "BG"},
	{[]string{"account", "closed"}, "PC"},
	{[]string{"account", "type"}, "PD"},
	{[]string{"tax id"}, "PF"},
	{[]string{"taxid"}, "PF"},
	{[]string{"account", "invalid"}, "AN"},
	{[]string{"account", "not found"}, "AN"},
	{[]string{"already", "paid"}, "ZK"},
	{[]string{"expired"}, "PK"},
}

func codeOf(prose string) splitter.Code {
	prose = strings.ToLower(prose)
	for _, r := range reasons {
		if !slices.ContainsFunc(r.words, func(word string) bool { return !strings.Contains(prose, word) }) {
			return r.code
		}
	}
	return "PA"
}
