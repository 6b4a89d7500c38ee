package starkbank

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
)

// preference ranks what a search can find. Money that moved, or may yet, counts
// whichever attempt it belongs to; a failure counts only for the attempt that is asked about.
var preference = []settlement.Status{
	settlement.Unknown, settlement.Unfunded, settlement.Refused, settlement.Accepted, settlement.Returned, settlement.Settled,
}

func (r *Rail) search(ctx context.Context, request *settlement.Request, ownAttemptOnly bool) (best settlement.Response, found bool, _ *callError) {
	for _, res := range resourcesFor(&request.Payment) {
		for p, err := range r.pages(ctx, res.path(), url.Values{"tags": {request.PaymentID.String()}}) {
			if err != nil {
				return best, false, err
			}
			for _, e := range p.entities() {
				update, ours := e.update(res)
				ended, awaited := e.Status == "failed" || e.Status == "canceled", update.Attempt == request.Attempt || e.ID == request.RailID
				if !ours || update.PaymentID != request.PaymentID {
					continue
				}
				if update.Attempt == request.Attempt && !ended { // Its response may have been lost.
					r.funds.identify(request, res, &e)
				}
				// Perhaps only another process has seen that the attempt before lacked funds.
				if e.Status == "failed" && update.Attempt == request.Attempt-1 && !request.MayHaveBeenSent {
					if _, err := r.failureOf(ctx, res, &e); err != nil {
						return best, false, err
					}
				}
				if (ended || ownAttemptOnly) && !awaited {
					continue
				}
				attempt := update.Attempt
				switch {
				case e.Status == "failed":
					update.Response, err = r.failureOf(ctx, res, &e)
				case update.PartlyRefunded:
					r.readRefunds(ctx, &e, &update.Response)
				case update.Status == settlement.Settled && update.At.IsZero():
					update.At, err = r.paidAt(ctx, res, &e)
				}
				if err != nil {
					return best, false, err
				}
				if !found || slices.Index(preference, update.Status) > slices.Index(preference, best.Status) {
					best, found = update.Response, true
					best.Attempt = attempt
				}
			}
		}
	}
	return best, found, nil
}

// failureOf asks the logs why an entity failed, since it does not say itself.
func (r *Rail) failureOf(ctx context.Context, res resource, e *entity) (settlement.Response, *callError) {
	logs, err := r.logsOf(ctx, res, e, "failed")
	if err != nil {
		return settlement.Response{}, err
	}
	if len(logs) == 0 {
		return settlement.Response{RailID: e.ID}.WithReason(message.New("it failed, and Stark Bank does not say why yet")), nil
	}
	response := logs[0].response(res, e)
	if response.Status == settlement.Unfunded {
		r.funds.shortage.noteFailure(response.At)
	}
	return response, nil
}

// paidAt asks the logs when an entity was paid, since a boleto does not say
// itself. If the log is too new to be listed, it returns zero, which stands for now.
func (r *Rail) paidAt(ctx context.Context, res resource, e *entity) (time.Time, *callError) {
	logs, err := r.logsOf(ctx, res, e, "success")
	if len(logs) == 0 {
		return time.Time{}, err
	}
	return logs[0].Created, err
}

func (r *Rail) logsOf(ctx context.Context, res resource, e *entity, logType string) ([]log, *callError) {
	filter := url.Values{res.noun() + "Ids": {e.ID}, "types": {logType}}
	p, err := get[page](ctx, r, res.path()+"/log?"+filter.Encode())
	return p.Logs, err
}
