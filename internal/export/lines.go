package export

import (
	"context"
	"errors"
	"iter"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// A line is a payment in a CSV, with where its money came from and went, and who sent it there.
type line struct {
	*payment.Entry
	*batchPeople
	debit, destination string
	// seuNumero is empty unless the payment is in a bank file.
	seuNumero string
}

// lines adds to each payment what is in its details. Those that retention has removed, or that are damaged, leave blanks.
func (s *Exporter) lines(ctx context.Context, entries iter.Seq2[*payment.Entry, error]) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		accounts, accountsErr := s.Journal.BankAccounts(ctx)
		directory, directoryErr := s.Journal.Directory(ctx)
		if err := errors.Join(accountsErr, directoryErr); err != nil {
			yield(line{}, err)
			return
		}
		// A corrected run alternates between its batches, so a few are remembered.
		const remembered = 100
		people := map[payment.BatchNo]*batchPeople{}
		for e, err := range entries {
			if err == nil && people[e.Batch.No()] == nil {
				if len(people) == remembered {
					clear(people)
				}
				people[e.Batch.No()], err = s.peopleOf(ctx, e.Batch, directory)
			}
			if err != nil {
				yield(line{}, err)
				return
			}
			details, _ := e.Details()
			payer := s.payerOf(&details, accounts.Named(e.Batch.Account))
			l := line{Entry: e, debit: payment.AccountText(payer.Bank, payer.Branch, payer.Account), destination: payment.DestinationOf(&details.Payment)}
			l.batchPeople = people[e.Batch.No()]
			if e.InFile() {
				l.seuNumero = e.SeuNumero(s.Sandbox)
			}
			if !yield(l, nil) {
				return
			}
		}
	}
}

// payerOf returns the payer with the account that was debited, which need not be the one that its batch names. from is nil if a rail paid.
func (s *Exporter) payerOf(d *splitter.Details, from *account.Saved) splitter.Payer {
	switch {
	case from != nil:
		return from.Debit().Of(from.Payer)
	case s.PayingBank != "":
		return splitter.Payer{TaxID: d.Payer.TaxID, Bank: s.PayingBank}
	}
	return d.Payer
}
