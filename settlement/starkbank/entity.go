package starkbank

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/message"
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
	BranchCode     string    `json:"branchCode"`
	AccountNumber  string    `json:"accountNumber"`
	TaxID          string    `json:"taxId"`
	BarCode        string    `json:"barCode"`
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
func tagsOf(request *settlement.Request) []string {
	tags := []string{request.PaymentID.String(), attemptTag + strconv.Itoa(request.Attempt)}
	if request.Payment.QRCode != "" { // Stark lists it with no amount at first, and other processes must count it.
		tags = append(tags, amountTag+strconv.FormatInt(request.Payment.AmountCents, 10))
	}
	return tags
}

// update converts an entity to a status update. It reports false
// for an entity that we did not create.
func (e *entity) update(r resource) (settlement.Update, bool) {
	update := settlement.Update{Response: e.response(r, nil)}
	for _, tag := range e.Tags {
		if number, ok := strings.CutPrefix(tag, attemptTag); ok {
			update.Attempt, _ = strconv.Atoi(number)
		} else if id, err := splitter.ParsePaymentID(tag); err == nil {
			update.PaymentID = id
		}
	}
	return update, update.Attempt > 0 && update.PaymentID != splitter.PaymentID{}
}

// lookAgainAfter is a safety net: the watcher normally brings the outcome first.
const lookAgainAfter = 10 * time.Minute

// ispbDigits is the length of a bank code that makes a transfer a PIX.
const ispbDigits = 8

// order returns what Stark has as the amount and the destination.
func (e *entity) order() *splitter.Payment {
	payee := splitter.Payee{TaxID: e.TaxID, Bank: e.BankCode, Branch: e.BranchCode, Account: e.AccountNumber}
	if len(e.BankCode) == ispbDigits {
		payee.Bank, payee.ISPB = "", e.BankCode
	}
	return &splitter.Payment{AmountCents: e.Amount, Payee: payee, Barcode: e.BarCode}
}

func (e *entity) response(r resource, errors []objection) settlement.Response {
	response := settlement.Response{RailID: e.ID, At: e.Updated, Order: e.order()}
	words := objectionText(errors)
	switch {
	case e.Status == "reversed", e.Status == "success" && (r == transfers || r == brcodePayments) && len(e.TransactionIDs) > 1:
		response = e.refundResponse(r)
	case e.Status == "success":
		response.Status = settlement.Settled
	case e.Status == "canceled":
		response.Status, response.Code = settlement.Refused, "02"
		response = response.WithReason(message.New("it was cancelled at Stark Bank"))
	case e.Status != "failed":
		response.Status, response.AskAfter = settlement.Accepted, lookAgainAfter
	case isDuplicate(errors):
		// Another copy exists. This says nothing of whether the payee was paid.
		response = response.WithReason(message.New("looking for the original of a duplicated transfer"))
	case noFundsPattern.MatchString(words):
		response.Status = settlement.Unfunded
		response = response.WithReason(message.New("Stark Bank: %s", words))
	default:
		response.Status, response.Code = settlement.Refused, codeOf(words)
		response = response.WithReason(message.New("Stark Bank: %s", message.Or(words, message.New("failed, with no reason given"))))
	}
	return response
}

// response converts an entity, with the errors, time and type of this log.
func (l *log) response(r resource, e *entity) settlement.Response {
	response := e.response(r, l.Errors)
	// What is reversed after a failure was never paid, and may be a mere copy.
	if l.Type == "reversed" && e.Status != "failed" {
		response = e.refundResponse(r)
	}
	response.At = l.Created
	return response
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
