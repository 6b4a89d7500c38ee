package cnab

import (
	"errors"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/remessa/remessa/message"
)

// An Account is a company's account at Itaú, Bradesco, Santander, Sicoob or
// Banco do Brasil, from which it pays by file.
type Account struct {
	Payer
	// Agreement is the convênio as the bank tells it to the company; Itaú has
	// none. PayrollAgreement is set if payroll has a convênio of its own.
	Agreement, PayrollAgreement string
}

// A FileKind tells apart the orders that may not share a file.
type FileKind struct {
	Agreement string
	// Pix is set where the bank wants PIX in files of its own.
	Pix bool
}

// A Placement is the kind of file, and of lot, in which an order goes.
type Placement struct {
	FileKind
	Service, Forma string
}

// A Remessa describes one of an account's files.
type Remessa struct {
	FileKind
	// NSA numbers the files of an agreement, from 1. Itaú's files have none.
	NSA int
	// Created is on the bank's clock. Bradesco takes two files of the same
	// second for one, sent twice.
	Created time.Time
	// Orders and AmountCents are filled in by [Account.WriteAll].
	Orders      int
	AmountCents int64
}

// Validate returns a [*Refusal] if no remessa can be written for the account.
func (a Account) Validate() error {
	d := dialectOf(a.Bank)
	if d.remessa == nil {
		return refusal(message.New("no remessa is written for bank %q, only for 001, 033, 237, 341 and 756", a.Bank))
	}
	if err := d.checkPayer(&a.Payer); err != nil {
		return err
	}
	if capitals(a.Name) == "" {
		return refusal(message.New("the payer has no name"))
	}
	_, err := d.remessa.agreement.columns(a.Agreement, a.Branch)
	if err == nil && a.PayrollAgreement != "" {
		_, err = d.remessa.agreement.columns(a.PayrollAgreement, a.Branch)
	}
	return err
}

// Place says where an order would go, or returns a [*Refusal] if the account's
// bank cannot carry it.
func (a Account) Place(o *Order) (Placement, error) { return a.Placer()(o) }

// Placer returns [Account.Place] for many orders: it checks the account once,
// and reuses its buffers. The function is not safe for concurrent use.
func (a Account) Placer() func(*Order) (Placement, error) {
	if err := a.Validate(); err != nil {
		return func(*Order) (Placement, error) { return Placement{}, err }
	}
	return a.encoder().check
}

func (a Account) encoder() *encoder {
	d := dialectOf(a.Bank)
	a.TaxID, _ = ParseTaxID(a.TaxID)
	a.Name = capitals(a.Name)
	return &encoder{dialect: d, rules: d.remessa, account: a}
}

// NewWriter starts one file, as the account's bank wants it. Give it orders of
// that kind of file, grouped by their [Placement].
func (a Account) NewWriter(w io.Writer, r Remessa) (*Writer, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	e := a.encoder()
	if r.Agreement == "" {
		r.Agreement = a.Agreement
	}
	switch {
	case r.Created.IsZero():
		return nil, errors.New("cnab: the file has no time of creation")
	case r.NSA < 1 && e.fileHeader.nsa.exists():
		return nil, errors.New("cnab: the file's NSA must be 1 or more")
	}
	agreement, err := e.rules.agreement.columns(r.Agreement, a.Branch)
	if err != nil {
		return nil, err
	}
	writer := &Writer{encoder: e, kind: r.FileKind, agreement: agreement}
	writer.start(w, Header{Created: r.Created, NSA: r.NSA})
	if err := writer.frame.err; err != nil {
		return nil, err
	}
	return writer, nil
}

// WriteAll sorts orders into lots, and writes as many files as the bank needs.
//
// It ranges over orders once to check them, and if any cannot be carried it
// returns [Refusals] and writes nothing. It then ranges over them again for
// each kind of lot, so it keeps none in memory: only, for Bradesco, their
// references, which must all differ.
//
// It calls create for each file, once the one before is complete. create sets
// the NSA and returns the destination. The first file is dated created, and
// each of the others a second later. After an error, discard every file.
func (a Account) WriteAll(orders iter.Seq2[*Order, error], created time.Time, create func(*Remessa) (io.Writer, error)) ([]Remessa, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	if orders == nil || create == nil {
		return nil, errors.New("cnab: WriteAll needs orders, and a way to create files")
	}
	lots, err := a.encoder().plan(orders)
	if err != nil {
		return nil, err
	}
	files := fileSeries{account: a, created: created, create: create}
	for _, lot := range lots {
		if err := files.writeLot(lot, orders); err != nil {
			return nil, err
		}
	}
	if err := files.close(); err != nil {
		return nil, err
	}
	return files.written, nil
}

// A plannedLot counts the orders that have one placement.
type plannedLot struct {
	Placement
	orders int
	// sumCents may wrap around: it only tells whether the orders have changed.
	sumCents int64
}

// plan checks every order, and lists the lots with those of a kind of file together.
func (e *encoder) plan(orders iter.Seq2[*Order, error]) ([]plannedLot, error) {
	var lots []plannedLot
	var refused Refusals
	references := map[[20]byte]bool{}
	sequence := 0
	for o, err := range orders {
		if err != nil {
			return nil, err
		}
		sequence++
		place, err := e.check(o)
		if err == nil && e.rules.needsReference {
			var reference [20]byte
			copy(reference[:], e.order.Reference)
			if references[reference] {
				err = refusal(message.New("%s needs each reference (seu número) to differ, and an earlier payment has %q", e.name, o.Reference))
			}
			references[reference] = true
		}
		if err != nil {
			refused.add(sequence, o, err)
			continue
		}
		i := slices.IndexFunc(lots, func(l plannedLot) bool { return l.Placement == place })
		if i < 0 {
			i = afterLastOf(lots, place.FileKind)
			lots = slices.Insert(lots, i, plannedLot{Placement: place})
		}
		lots[i].orders++
		lots[i].sumCents += o.AmountCents
	}
	switch {
	case len(refused) > 0:
		return nil, refused
	case len(lots) == 0:
		return nil, errNoPayments
	}
	return lots, nil
}

func afterLastOf(lots []plannedLot, kind FileKind) int {
	for i, lot := range slices.Backward(lots) {
		if lot.FileKind == kind {
			return i + 1
		}
	}
	return len(lots)
}

// A fileSeries writes one file after another.
type fileSeries struct {
	account Account
	created time.Time
	create  func(*Remessa) (io.Writer, error)
	writer  *Writer
	written []Remessa
}

func (s *fileSeries) writeLot(lot plannedLot, orders iter.Seq2[*Order, error]) error {
	e, found := s.account.encoder(), plannedLot{Placement: lot.Placement}
	for o, err := range orders {
		if err != nil {
			return err
		}
		place, err := e.place(o)
		if err != nil {
			return err
		}
		if place != lot.Placement {
			continue
		}
		if err := s.write(e, place); err != nil {
			return err
		}
		found.orders++
		found.sumCents += o.AmountCents
	}
	if found != lot {
		return errors.New("cnab: the orders were not the same when they were read again")
	}
	return nil
}

// write adds the order that e has placed.
func (s *fileSeries) write(e *encoder, place Placement) error {
	if err := e.encodeChecked(); err != nil {
		return err
	}
	err := ErrOtherFile
	if s.writer != nil {
		err = s.writer.add(e, place)
	}
	if errors.Is(err, ErrOtherFile) || errors.Is(err, ErrFileFull) {
		if err = s.open(place.FileKind); err == nil {
			err = s.writer.add(e, place)
		}
	}
	if err != nil {
		return err
	}
	file := &s.written[len(s.written)-1]
	file.Orders++
	file.AmountCents += e.order.AmountCents
	return nil
}

func (s *fileSeries) open(kind FileKind) error {
	if err := s.close(); err != nil {
		return err
	}
	r := Remessa{FileKind: kind, Created: s.created.Add(time.Duration(len(s.written)) * time.Second)}
	out, err := s.create(&r)
	if err != nil {
		return err
	}
	s.written = append(s.written, r)
	s.writer, err = s.account.NewWriter(out, r)
	return err
}

func (s *fileSeries) close() error {
	if s.writer == nil {
		return nil
	}
	return s.writer.Close()
}
