// Package unusual compares a batch's payments with one another and with what their payer has paid
// before. It finds what an approver should look at first, and the known payees at new destinations
// that an approval policy may hold.
package unusual

import (
	"cmp"
	"iter"
	"strings"

	"github.com/remessa/remessa/bacen"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/splitter"
)

// ordersPerPage bounds memory: the history of one page's payees is dropped before the next is read.
const ordersPerPage = 20_000

const cpfLength = 11

// An order is a payment, reduced to what it is compared by.
type order struct {
	Line
	fingerprint fingerprint.Fingerprint
	// name is the hash of the payee's name, and isPerson means that its document is a CPF.
	name     fingerprint.Hash
	isPerson bool
	// destination is zero for a tax, and for a boleto or bill that does not say whose it is.
	destination fingerprint.Hash
}

func orderOf(e *payment.Entry, p *splitter.Payment) order {
	o := order{
		Line:        Line{Number: e.Number, Row: e.Line, AmountCents: e.AmountCents, Date: e.Date, body: e.Body},
		fingerprint: e.Fingerprint, name: nameHash(p.Payee.Name),
	}
	document := cmp.Or(p.Payee.TaxID, p.Payee.PixKey, brcode.Target(p.QRCode))
	o.isPerson = e.Fingerprint.Document != 0 && len(document) == cpfLength
	if p.Tax == nil && (!e.Fingerprint.Charge || e.Fingerprint.Document != 0 || o.name != 0) {
		o.destination = destinationOf(p)
	}
	return o
}

func nameHash(name string) fingerprint.Hash {
	letters := fingerprint.LettersOf(name)
	if letters == "" {
		return 0
	}
	return fingerprint.HashOf("name", letters)
}

// destinationOf hashes where the money really goes. A fingerprint will not do: it takes a key and the
// account written beside it for the same destination, so a known account would vouch for any key.
func destinationOf(p *splitter.Payment) fingerprint.Hash {
	key := payment.KeyOf(p)
	switch {
	case payment.PaysBarcode(p):
		// Each boleto has a barcode of its own. What stays is the bank, or the kind of bill.
		return fingerprint.HashOf("barcode", p.Barcode[:min(len(p.Barcode), 3)])
	case brcode.IsDynamic(key):
		host, _, _ := strings.Cut(key, "/")
		return fingerprint.HashOf("host", strings.ToLower(host))
	case key != "":
		return fingerprint.HashOf("key", strings.ToLower(key))
	}
	payee := &p.Payee
	branch, _, _ := strings.Cut(payee.Branch, "-")
	return fingerprint.HashOf("account", cmp.Or(payee.Bank, bacen.Code(payee.ISPB)), cmp.Or(payee.ISPB, bacen.ISPB(payee.Bank)),
		strings.TrimLeft(branch, "0"), strings.TrimLeft(strings.ReplaceAll(payee.Account, "-", ""), "0"))
}

// A payeeKey is one way to tell that two payments are for the same payee.
type payeeKey struct {
	hash fingerprint.Hash
	// isPerson keeps apart the names of those who have a CPF, since people have namesakes.
	isPerson bool
}

// sought returns the keys under which this payee's earlier payments may be. Some may be zero.
func (o *order) sought() [4]payeeKey {
	keys := [...]payeeKey{{hash: o.fingerprint.Document}, {hash: o.name}, {o.name, true}, {}}
	if o.fingerprint.Document == 0 {
		keys[3].hash = o.destination
	}
	return keys
}

// A pager gathers orders, and judges each page of them against its payees' history.
type pager struct {
	smallCents int64
	lookUp     LookUp
	judge      func(*order, verdict)
	page       []order
}

func (p *pager) add(o *order) error {
	if o.destination == 0 {
		return nil
	}
	if p.page = append(p.page, *o); len(p.page) < ordersPerPage {
		return nil
	}
	return p.flush()
}

func (p *pager) flush() error {
	if len(p.page) == 0 {
		return nil
	}
	history := newHistory(p.page)
	if err := p.lookUp(history); err != nil {
		return err
	}
	for i := range p.page {
		p.judge(&p.page[i], history.judge(&p.page[i], p.smallCents))
	}
	p.page = p.page[:0]
	return nil
}

// mayBePaid leaves out instructions, and the payments that have ended unpaid.
func mayBePaid(e *payment.Entry) bool { return !e.IsInstruction && e.State.Live() }

// MostToNewDestination returns the most that the payments give any one known payee at new destinations.
// A payee's rows are added up, with what earlier batches pay there unapproved, so that splitting an amount gains nothing.
// An earlier payment of at most smallCents that nobody approved does not make its destination known. No entry is kept.
func MostToNewDestination(entries iter.Seq2[*payment.Entry, error], smallCents int64, lookUp LookUp) (int64, error) {
	var most int64
	sums, counted := map[fingerprint.Hash]int64{}, map[[2]fingerprint.Hash]bool{}
	pages := pager{smallCents: smallCents, lookUp: lookUp, judge: func(o *order, v verdict) {
		if v.movedFrom.Number != 0 {
			if at := [2]fingerprint.Hash{v.movedFrom.payee, o.destination}; !counted[at] {
				counted[at] = true
				sums[v.movedFrom.payee] += v.unapprovedThere
			}
			sums[v.movedFrom.payee] += o.AmountCents
			most = max(most, sums[v.movedFrom.payee])
		}
	}}
	for e, err := range entries {
		if err != nil {
			return 0, err
		}
		if !mayBePaid(e) {
			continue
		}
		details, err := e.Details()
		if err != nil {
			return 0, err
		}
		o := orderOf(e, &details.Payment)
		o.body = ""
		if err := pages.add(&o); err != nil {
			return 0, err
		}
	}
	err := pages.flush()
	return most, err
}
