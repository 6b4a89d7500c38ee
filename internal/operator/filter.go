package operator

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// ParseFilter reads the parameters by which a list of payments is filtered.
func ParseFilter(query map[string]string) (payment.Filter, error) {
	f := payment.Filter{
		State: payment.State(query["state"]), Kind: payment.Kind(query["kind"]), Code: splitter.Code(strings.ToUpper(query["code"])),
		Hold: payment.HoldNamed(query["hold"]), Attention: payment.Attention(query["attention"]),
	}
	faults := []error{
		checkOneOf("state", f.State, payment.States),
		checkOneOf("kind", f.Kind, payment.Kinds),
		checkOneOf("hold", query["hold"], payment.AllHolds.Names()),
		checkOneOf("attention", f.Attention, payment.Attentions),
		checkOneOf("unpaid", query["unpaid"], []string{"true"}),
	}
	if f.Code != "" && !payment.IsCode(f.Code) {
		faults = append(faults, Invalid("code", "expected an occurrence code of two characters, such as AN"))
	}
	f.Unpaid = query["unpaid"] != ""
	// These imply a state, by which the journal finds them quickly.
	switch {
	case f.Hold != 0:
		f.State = cmp.Or(f.State, payment.Held)
	case f.Kind == payment.KindCopy:
		f.State = cmp.Or(f.State, payment.Refused)
	case f.Kind == payment.KindRepeat, f.Kind == payment.KindReplaced, f.Kind == payment.KindLeftOut, f.Kind == payment.KindDeclined:
		f.State = cmp.Or(f.State, payment.Cancelled)
	}
	return f, errors.Join(faults...)
}

// QueryOf returns the parameters that [ParseFilter] reads as a filter.
func QueryOf(f payment.Filter) url.Values {
	query := url.Values{}
	for name, value := range map[string]string{
		"state": string(f.State), "kind": string(f.Kind), "code": string(f.Code),
		"hold": strings.Join(f.Hold.Names(), ""), "attention": string(f.Attention),
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if f.Unpaid {
		query.Set("unpaid", strconv.FormatBool(f.Unpaid))
	}
	return query
}

func checkOneOf[T ~string](field string, value T, known []T) error {
	if value != "" && !slices.Contains(known, value) {
		return Invalid(field, "expected one of %v", known)
	}
	return nil
}
