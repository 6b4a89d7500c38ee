// Package bankdouble plays a bank that takes CNAB 240 remessas. It pays whatever it is given, twice if it is given twice.
//
// It cuts records by the columns in the banks' manuals and imports nothing of remessa's, so that a mistake in
// package cnab cannot hide by being made on both sides. It plays the bank that each file's header names.
//
//	bank := bankdouble.New(bankdouble.Switches{})
//	err := bank.Upload(remessa) // acknowledges it
//	bank.Pay()
//	for _, retorno := range bank.Retornos() { ... }
package bankdouble

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// Copies says what becomes of an order whose seu número the account has used before.
type Copies int

// What banks do with copies.
const (
	PayCopies    Copies = iota // as Itaú must be assumed to
	RefuseCopies               // as Santander did with boletos, by a code that reads like any refusal
	KeepCopies                 // as Santander did with transfers: a second live order, which nobody authorises
)

// Switches choose among the things that banks were seen to do. The zero value acknowledges and pays everything.
// A nil function chooses nothing.
type Switches struct {
	NoAcknowledgements bool
	// RegroupLots makes reports list the orders backwards, in lots of their own numbering, with the remessas mixed.
	// Otherwise each remessa has its own report, in its own order.
	RegroupLots bool
	Copies      Copies

	// RefuseFile, LoseRetorno and RepeatRetorno are given the count, from 1, of the upload or of the retorno.
	RefuseFile, LoseRetorno, RepeatRetorno func(n int) bool
	// Faulty orders are refused on arrival for their own data. NoFunds and Unauthorised ones are accepted,
	// and not paid. Returns are paid, and come back in a later report.
	Faulty, NoFunds, Unauthorised, Returns func(Order) bool

	// Now dates the retornos. It is [time.Now] if nil.
	Now func() time.Time
}

// A State is how far an order has come.
type State string

// The states.
const (
	Accepted  State = "accepted"
	Waiting   State = "waiting" // for an authorisation that has not come
	Paid      State = "paid"
	Returned  State = "returned"
	Refused   State = "refused"
	Cancelled State = "cancelled"
)

// An Order is one payment of one upload.
type Order struct {
	Upload, NSA            int
	Account                string // the debited one, as in the lot header
	SeuNumero, NossoNumero string
	Payee                  string // the name; "" for a tax
	Destination            string // the PIX key, the barcode, or else columns 21 to 43
	Date                   time.Time
	AmountCents            int64
	Copy                   bool // the account had used its seu número
	State                  State
	Authentication         string

	lot     *lot
	records []record
}

// A Bank is safe for concurrent use.
type Bank struct {
	mu       sync.Mutex
	switches Switches
	uploads  int
	orders   []*Order
	used     map[[2]string]bool // account and seu número
	written  int                // retornos, the lost ones too
	mailbox  [][]byte
}

// New returns a bank that has been given nothing.
func New(s Switches) *Bank { return &Bank{switches: s, used: map[[2]string]bool{}} }

// Switch changes the bank's behaviour from now on.
func (b *Bank) Switch(change func(*Switches)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.switches)
}

func chosen[T any](choose func(T) bool, v T) bool { return choose != nil && choose(v) }

// Upload takes a remessa and acknowledges it. It fails, and takes nothing, if the file is not a whole remessa.
func (b *Bank) Upload(remessa []byte) error {
	f, orders, err := parse(remessa)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.uploads++
	refused := chosen(b.switches.RefuseFile, b.uploads)
	var answers []answer
	for _, o := range orders {
		b.orders = append(b.orders, o)
		o.Upload = b.uploads
		if refused {
			o.State = Refused
			answers = append(answers, answer{o, f.codes.inRefusedFile})
		} else if code := b.admit(o); o.State == Refused || !b.switches.NoAcknowledgements {
			answers = append(answers, answer{o, code})
		}
	}
	if len(answers) > 0 {
		b.post(acknowledgement(f, answers, refused))
	}
	return nil
}

func (b *Bank) admit(o *Order) (code string) {
	codes, key := o.lot.file.codes, [2]string{o.Account, o.SeuNumero}
	o.Copy, b.used[key] = b.used[key], true
	o.NossoNumero = fmt.Sprintf("9%08d", len(b.orders))
	switch {
	case o.Copy && b.switches.Copies == RefuseCopies:
		o.State, o.NossoNumero = Refused, ""
		if o.lot.file.bank == santander {
			o.NossoNumero = fmt.Sprintf("1%06d%s", o.NSA, o.records[0].cut(4, 7)+o.records[0].cut(9, 13))
		}
		return codes.copy
	case chosen(b.switches.Faulty, *o):
		o.State = Refused
		return "AN" // the payee's account, at every bank
	}
	o.State = Accepted
	return "BD"
}

// Pay pays every accepted order, whatever its date, and reports on each. Returns follow in a report of their own.
func (b *Bank) Pay() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advance(Accepted, func(o *Order, c *codes) (State, string) {
		switch {
		case o.Copy && b.switches.Copies == KeepCopies, chosen(b.switches.Unauthorised, *o):
			return Waiting, c.unauthorised
		case chosen(b.switches.NoFunds, *o):
			return Refused, c.noFunds
		}
		o.Authentication = "AUT" + o.NossoNumero + o.Date.Format("20060102")
		return Paid, paid
	})
	if b.switches.Returns != nil {
		b.change(Paid, b.switches.Returns, Returned, func(c *codes) string { return c.returned })
	}
}

// Authorise lets the next [Bank.Pay] consider again the chosen orders that wait for an authorisation.
// A copy among them is then paid, unless copies are still kept.
func (b *Bank) Authorise(choose func(Order) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.change(Waiting, choose, Accepted, func(*codes) string { return "BD" })
}

// Return sends back the chosen orders that were paid.
func (b *Bank) Return(choose func(Order) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.change(Paid, choose, Returned, func(c *codes) string { return c.returned })
}

// Cancel stops the chosen orders that are still unpaid, as a person does in internet banking.
func (b *Bank) Cancel(choose func(Order) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, from := range []State{Accepted, Waiting} {
		b.change(from, choose, Cancelled, func(c *codes) string { return c.cancelled })
	}
}

func (b *Bank) change(from State, choose func(Order) bool, to State, code func(*codes) string) {
	b.advance(from, func(o *Order, c *codes) (State, string) {
		if !choose(*o) {
			return from, ""
		}
		return to, code(c)
	})
}

// advance gives each order in a state its next one, and reports those that changed.
func (b *Bank) advance(from State, next func(*Order, *codes) (State, string)) {
	var answers []answer
	for _, o := range b.orders {
		if o.State != from {
			continue
		}
		var code string
		if o.State, code = next(o, o.lot.file.codes); o.State != from {
			answers = append(answers, answer{o, code})
		}
	}
	now := time.Now
	if b.switches.Now != nil {
		now = b.switches.Now
	}
	for _, lots := range arrange(answers, b.switches.RegroupLots) {
		b.post(report(lots, b.written+1, now()))
	}
}

func (b *Bank) post(retorno []byte) {
	b.written++
	if chosen(b.switches.LoseRetorno, b.written) {
		return
	}
	b.mailbox = append(b.mailbox, retorno)
	if chosen(b.switches.RepeatRetorno, b.written) {
		b.mailbox = append(b.mailbox, slices.Clone(retorno))
	}
}

// Retornos returns the files that were written since the last call, oldest first.
func (b *Bank) Retornos() [][]byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	retornos := b.mailbox
	b.mailbox = nil
	return retornos
}

// Orders returns every order of every upload, in order of arrival.
func (b *Bank) Orders() []Order {
	b.mu.Lock()
	defer b.mu.Unlock()
	orders := make([]Order, len(b.orders))
	for i, o := range b.orders {
		orders[i] = *o
	}
	return orders
}

// Uploads counts the files that the bank was given.
func (b *Bank) Uploads() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.uploads
}
