package starkbank

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// A createBody is the body that creates any of the resources.
type createBody struct {
	resource resource

	Tags        []string `json:"tags"`
	Description string   `json:"description,omitzero"`
	Amount      int64    `json:"amount,omitzero"`
	TaxID       string   `json:"taxId,omitzero"`

	ExternalID    string `json:"externalId,omitzero"`
	Name          string `json:"name,omitzero"`
	BankCode      string `json:"bankCode,omitzero"`
	BranchCode    string `json:"branchCode,omitzero"`
	AccountNumber string `json:"accountNumber,omitzero"`
	AccountType   string `json:"accountType,omitzero"`

	BarCode string `json:"barCode,omitzero"`
	BRCode  string `json:"brcode,omitzero"`

	RevenueCode     string `json:"revenueCode,omitzero"`
	Competence      string `json:"competence,omitzero"`
	Due             string `json:"due,omitzero"`
	ReferenceNumber string `json:"referenceNumber,omitzero"`
	NominalAmount   *int64 `json:"nominalAmount,omitzero"`
	FineAmount      *int64 `json:"fineAmount,omitzero"`
	InterestAmount  *int64 `json:"interestAmount,omitzero"`
}

func (r *Rail) send(ctx context.Context, request *settlement.Request) settlement.Response {
	// Funds come first: a key should be looked up only when about to be paid.
	if err := r.reserve(ctx, request); err != nil {
		return settlement.Response{PausesSending: err.halts, NothingSent: true}.WithCallError(err.trouble)
	}
	response := r.create(ctx, request)
	if response.NothingSent && !request.MayHaveBeenSent {
		r.funds.release(request)
	}
	return response
}

func (r *Rail) create(ctx context.Context, request *settlement.Request) settlement.Response {
	body, stop := r.prepare(ctx, request)
	if stop != nil {
		stop.NothingSent = true
		return *stop
	}
	body.Tags = tagsOf(request)
	if body.resource == transfers {
		// Without it, Stark blocks even an intended second transfer of the same amount that day.
		body.ExternalID = request.Key()
	} else {
		body.Description = "remessa " + request.Key() // It must have ten characters.
	}

	decoded, err := post[page](ctx, r, body.resource.path(), body.resource.noun()+"s", body)
	created := decoded.entities()
	// What a second try creates may be a copy, whose failure says nothing of the original.
	if len(created) == 1 && !request.MayHaveBeenSent {
		r.funds.identify(request, body.resource, &created[0])
	}
	switch {
	case err == errNoFunds:
		r.funds.shortage.noteFailure(r.config.Now())
		return *err.response()
	case err != nil && isDuplicate(err.objections):
		return settlement.Response{}.WithReason(message.New("looking for the original of a duplicated transfer"))
	case err != nil:
		return *err.response()
	case len(created) != 1 || created[0].ID == "":
		return settlement.Response{}.WithCallError(message.New("Stark Bank's reply is not understood"))
	case created[0].Status == "failed" || created[0].Status == "canceled":
		return settlement.Response{RailID: created[0].ID} // The next search brings the reason.
	default:
		return created[0].response(body.resource, nil)
	}
}

// refusalCodes are the objections that are known to be the payment's own fault.
// A key's form is checked when its batch is accepted, so an invalid one is not registered.
var refusalCodes = map[string]splitter.Code{"invalidPixKey": "PJ", "invalidAmount": "AR"}

const (
	// Stark does not say when it opens again.
	retryOutOfHoursAfter = 15 * time.Minute
	// retryObjectionAfter gives other payments time to show whether they meet it too.
	retryObjectionAfter = 10 * time.Second
)

// plainCode matches a code that can be logged. A message may name the payee.
var plainCode = regexp.MustCompile(`^[A-Za-z]{1,60}$`)

// response converts the error. It does not refuse a payment for an objection
// that is not known: a 400 is not always the payment's fault.
func (e *callError) response() *settlement.Response {
	if len(e.objections) == 0 {
		return new(settlement.Response{PausesSending: e.halts, NothingSent: e.notTaken}.WithCallError(e.trouble))
	}
	if slices.ContainsFunc(e.objections, func(o objection) bool { return o.Code == "immediatePaymentOutOfTime" }) {
		return new(settlement.Response{NothingSent: true, AskAfter: retryOutOfHoursAfter}.WithReason(message.New("it is outside Stark Bank's hours for this payment")))
	}
	first, reason := e.objections[0].Code, message.New("Stark Bank: %s", objectionText(e.objections))
	if code, known := refusalCodes[first]; known {
		return new(refused(code, reason))
	}
	response := held(settlement.HoldUnclear, reason)
	response.AskAfter = retryObjectionAfter
	if plainCode.MatchString(first) {
		return new(response.WithCallError(message.New("%s: %s", e.trouble, first)))
	}
	return new(response.WithCallError(e.trouble))
}

func refused(code splitter.Code, reason message.Message) settlement.Response {
	return settlement.Response{Status: settlement.Refused, Code: code, NothingSent: true}.WithReason(reason)
}

func held(why settlement.Hold, reason message.Message) *settlement.Response {
	return new(settlement.Response{Status: settlement.Held, Hold: why, NothingSent: true}.WithReason(reason))
}
