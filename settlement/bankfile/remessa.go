package bankfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/splitter"
)

type (
	// A Placement is the kind of file, and of lot, in which a payment goes.
	Placement = cnab.Placement
	// A Kind tells apart the payments that may not share a file.
	Kind = cnab.FileKind
)

// MaxTotalCents is the most that one remessa can add up to.
const MaxTotalCents = cnab.MaxTotalCents

// A Placer says where an account's bank wants an item. An error says why it cannot carry it.
type Placer func(*splitter.Item) (Placement, error)

// NewPlacer returns the placer of an account. It is not safe for concurrent use.
func NewPlacer(a *account.BankAccount) Placer {
	from := Account(a)
	place := from.Placer()
	return func(item *splitter.Item) (Placement, error) {
		o, err := convert(&from, item)
		if err != nil {
			return Placement{}, err
		}
		return place(o)
	}
}

// A Remessa is one file of an account.
type Remessa struct {
	Account *account.BankAccount
	Kind    Kind
	NSA     int
	// Created is on the bank's clock.
	Created time.Time
	// Sandbox makes a file that no bank takes. See [Unmask].
	Sandbox bool

	// written is a hash of the orders that Write was given.
	written hash.Hash
}

// Write writes items, which must be grouped by their [Placement]. Each one's reference is its seu número.
func (r *Remessa) Write(w io.Writer, items iter.Seq2[*splitter.Item, error]) error {
	if r.Sandbox {
		w = mask(w)
	}
	from := Account(r.Account)
	writer, err := from.NewWriter(w, cnab.Remessa{FileKind: r.Kind, NSA: r.NSA, Created: r.Created})
	if err != nil {
		return err
	}
	r.written = sha256.New()
	for item, err := range items {
		if err != nil {
			return err
		}
		o, err := convert(&from, item)
		if err != nil {
			return err
		}
		addOrder(r.written, o)
		if err := writer.Write(o); err != nil {
			return err
		}
	}
	return writer.Close()
}

// addOrder leaves out the destination, whose spelling a file changes. [cnab.Writer.Write] reads each one back itself.
func addOrder(h hash.Hash, o *cnab.Order) {
	_, _ = fmt.Fprintln(h, o.Reference, o.AmountCents, o.Date)
}

// Compare reads back what [Remessa.Write] wrote, and fails unless it is a whole remessa with the same orders.
func (r *Remessa) Compare(stored io.Reader) error {
	if r.Sandbox {
		stored = Unmask(stored, r.Account.Bank)
	}
	reader, read, faulty := cnab.NewReader(stored), sha256.New(), false
	for o, err := range reader.Orders() {
		if err != nil {
			return err
		}
		faulty = faulty || len(o.Problems) > 0
		addOrder(read, o)
	}
	if faulty || !reader.Summary().Accepted() || !slices.Equal(read.Sum(nil), r.written.Sum(nil)) {
		return errors.New("the remessa does not read back as it was written")
	}
	return nil
}
