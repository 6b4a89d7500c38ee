package ingest

import (
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

var batchIDPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// errEnough ends the walk with no syntax error to report.
var errEnough = errors.New("nothing more to read")

type jsonSource struct {
	*walker
	policy *Policy
	digest hash.Hash

	batchID, payer string
	total          int
	amountCents    int64
}

func newJSONSource(r io.Reader, policy *Policy) *jsonSource {
	return &jsonSource{walker: newWalker(r), policy: policy, digest: policy.newDigest()}
}

func (s *jsonSource) readings() iter.Seq2[*reading, error] {
	return func(yield func(*reading, error) bool) {
		given, ok := s.object(func(key string) bool {
			switch key {
			case "batchId":
				s.readBatchID()
			case "payer":
				s.readPayer()
			case "payments":
				s.readPayments(yield)
			default:
				return false
			}
			return true
		})
		if ok {
			s.require(given, "", "batchId", "payments")
			if !slices.Contains(given, "payer") {
				s.assumePayer()
			}
			if _, err := s.ReadToken(); !errors.Is(err, io.EOF) {
				s.fault("", cnab.CodeFile, "there is more after the batch's closing brace")
			}
		}
		if s.meter.err != nil && !errors.Is(s.broken, errEnough) {
			yield(nil, s.meter.err)
		}
	}
}

func (s *jsonSource) readBatchID() {
	faults := len(s.report.rejections)
	if s.text(&s.batchID); !s.sawNull && faults == len(s.report.rejections) && !batchIDPattern.MatchString(s.batchID) {
		s.fault("", cnab.CodeControl, fmt.Sprintf(
			"found %q, expected 1 to 64 letters, digits, dots, hyphens or underscores, starting with a letter or digit", s.batchID))
	}
}

func (s *jsonSource) readPayer() {
	var written string
	if s.text(&written); s.sawNull {
		return
	}
	var ok bool
	switch s.payer, ok = cnab.ParseTaxID(written); {
	case !ok:
		s.fault("", cnab.CodePayer, fmt.Sprintf("found %q, expected a CPF or CNPJ with valid check digits", written))
	case len(s.policy.Payers) > 0 && !slices.Contains(s.policy.Payers, s.payer):
		s.fault("", cnab.CodePayer, fmt.Sprintf("found %q, expected one of the payers that this service pays for", written))
	}
}

func (s *jsonSource) assumePayer() {
	switch len(s.policy.Payers) {
	case 0:
	case 1:
		s.payer = s.policy.Payers[0]
	default:
		s.fault("/payer", cnab.CodePayer, "the key is missing, and this service pays for several payers")
	}
}

func (s *jsonSource) readPayments(yield func(*reading, error) bool) {
	if s.null() || !s.enter('[', "an array of payments") {
		return
	}
	var one reading
	for s.more() {
		s.meter.stride = 0
		one = reading{}
		sound := s.readPayment(&one.Payment)
		if s.total++; s.total > splitter.MaxPayments || one.Payment.AmountCents > cnab.MaxTotalCents-s.amountCents {
			s.broken = errTooMany
			return
		}
		s.amountCents += one.Payment.AmountCents
		if !sound {
			continue
		}
		s.tidy(&one)
		if !yield(&one, nil) {
			s.broken = errEnough
			return
		}
	}
	if s.total == 0 {
		s.fault("", cnab.CodeFile, "the batch has no payments")
	}
}

func (s *jsonSource) tidy(one *reading) {
	t := tidier{payment: &one.Payment, refuse: func(key string, code cnab.Code, message string) {
		p := s.at(key)
		p.Code, p.Message = splitter.Code(code), message
		if one.problems = append(one.problems, p); one.Refusal == nil {
			one.Refusal = &splitter.Refusal{Code: p.Code, Reason: p.Pointer + ": " + message}
		}
	}}
	written := one.Payment
	if written.Tax != nil {
		written.Tax = new(*written.Tax)
	}
	t.tidy()
	if s.digest != nil {
		// Hashing the tidy form makes the order of keys, and spacing, mean nothing.
		_ = json.MarshalWrite(s.digest, &one.Payment) // A Payment always encodes, and a hash never fails.
	}
	if one.Refusal != nil {
		*one = reading{}
		one.Payment = respelled(written)
		t.tidy()
	}
	if one.Refusal == nil {
		t.refuseContradictions()
	}
	t.derive()
}

// readPayment reports whether the payment has the right shape.
func (s *jsonSource) readPayment(p *splitter.Payment) bool {
	faults := len(s.report.rejections) + s.report.MoreProblems
	var payee keys
	given, ok := s.object(func(key string) bool {
		switch key {
		case "amountCents":
			s.cents(&p.AmountCents, 1)
		case "payee":
			if !s.null() {
				payee, _ = s.object(func(key string) bool { return s.textInto(payeeField(p, key)) })
			}
		case "tax":
			if !s.null() {
				p.Tax = s.readTax()
			}
		default:
			return s.textInto(paymentField(p, key))
		}
		return true
	})
	if ok {
		s.require(given, "", "method", "amountCents")
		p.Method = splitter.Method(strings.ToLower(strings.TrimSpace(string(p.Method))))
		s.requireDestination(p.Method, given, payee)
	}
	return ok && faults == len(s.report.rejections)+s.report.MoreProblems
}

func (s *jsonSource) requireDestination(method splitter.Method, given, payee keys) {
	switch method {
	case splitter.Boleto, splitter.Bill:
		s.require(given, "", "barcode")
	case splitter.TaxSlip:
		s.require(given, "", "tax")
	case splitter.Pix, splitter.TED, splitter.Transfer:
		switch {
		case method == splitter.Pix && (slices.Contains(given, "qrCode") || slices.Contains(payee, "pixKey")):
		case !slices.Contains(given, "payee"):
			s.require(given, "", "payee")
		case method == splitter.Pix && !slices.Contains(payee, "account"):
			s.require(payee, "/payee", "pixKey")
		case method == splitter.Transfer:
			s.require(payee, "/payee", "branch", "account")
		case slices.Contains(payee, "ispb"):
			s.require(payee, "/payee", "name", "taxId", "branch", "account")
		default:
			s.require(payee, "/payee", "name", "taxId", "bank", "branch", "account")
		}
	}
}

func (s *jsonSource) readTax() *splitter.Tax {
	tax := &splitter.Tax{}
	given, ok := s.object(func(key string) bool {
		if amount := taxAmount(tax, key); amount != nil {
			s.cents(amount, 0)
			return true
		}
		return s.textInto(taxField(tax, key))
	})
	if ok {
		s.require(given, "", "kind", "taxpayerId")
	}
	return tax
}

func (s *jsonSource) textInto(field *string) bool {
	if field != nil {
		s.text(field)
	}
	return field != nil
}

func (s *jsonSource) place() Problem { return s.at("") }

func (s *jsonSource) conclude(r *Report) {
	r.Kind, r.Total, r.AmountCents = KindJSON, s.total, s.amountCents
	if s.digest != nil {
		s.digest.Sum(r.digest[:0])
	}
	r.rejections = s.report.rejections
	r.MoreProblems += s.report.MoreProblems
	if s.broken != nil && !errors.Is(s.broken, errEnough) {
		p, truncated := s.syntaxProblem()
		r.truncated = truncated && len(r.rejections) == 0
		p.Rejects = true
		r.rejections = append(r.rejections, p) // Why reading stopped is told however many came before.
	}
	if len(r.rejections) == 0 {
		r.BatchID, r.Payer = s.batchID, s.payer
	}
}
