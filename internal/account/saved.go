package account

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// ErrNotOurFolder means that this node sees some other folder than the one the account's files were staged in,
// such as the empty mount point of a volume. A file that is missing from it may not have left.
var ErrNotOurFolder = errors.New("this is not the account's own folder")

// A Name tells one bank account from all the others, whichever customer's it is. The empty Name is no account.
type Name string

// Saved is a bank account that the daemon pays from. Its Customer is whoever has its payer now.
type Saved struct {
	Name Name
	BankAccount
	// Paused means that none of its files is made or handed over. Pause says who last paused or resumed it.
	Paused bool
	Pause  Pause
	// A restore sets both of these, and a person who saves the account confirms its next NSA.
	ArchiveUnread, NSAUnconfirmed bool
}

// Restoring reports whether a restore keeps the account's files from being made, voided or handed over.
func (s *Saved) Restoring() bool { return s.ArchiveUnread || s.NSAUnconfirmed }

// RestoreNotice says what the account waits for since a restore. It is zero if there is nothing.
func (s *Saved) RestoreNotice() message.Message {
	switch {
	case s.ArchiveUnread:
		return message.New("the journal was restored, and the account's archive folder is yet to be read. If the folder was lost, check the next NSA at the bank and save the account")
	case s.NSAUnconfirmed:
		return message.New("the journal was restored: check at the bank that the next NSA is %d, and save the account to confirm it", s.NextNSA)
	}
	return message.Message{}
}

// HoursOver returns the account's hours. Those that it does not set are the daemon's, which may be nil.
func (s *Saved) HoursOver(daemon *Hours) *Hours {
	endOfDay := calendar.TimeOfDay{Hour: 24}
	hours := *cmp.Or(daemon, &Hours{TED: endOfDay, Boleto: endOfDay, Bill: endOfDay, Tax: endOfDay})
	if own := s.Hours; own != nil {
		hours.Opens, hours.TED = *cmp.Or(own.Opens, &hours.Opens), *cmp.Or(own.CutOff, &hours.TED)
		hours.Boleto = *cmp.Or(own.BoletoCutOff, own.CutOff, &hours.Boleto)
		hours.Bill = *cmp.Or(own.BillCutOff, own.CutOff, &hours.Bill)
		hours.Tax = *cmp.Or(own.TaxCutOff, own.CutOff, &hours.Tax)
	}
	return &hours
}

// Debit returns the account's bank, branch and number.
func (a *BankAccount) Debit() splitter.DebitAccount {
	return splitter.DebitAccount{Bank: a.Bank, Branch: a.Branch, Account: a.Account}
}

// Fits reports whether this may be the account that a batch names, which may leave out any part or check digit.
func (a *BankAccount) Fits(named splitter.DebitAccount) bool {
	return fits(a.Bank, named.Bank) && fits(a.Branch, named.Branch) && fits(a.Account, named.Account)
}

// fits compares numbers such as "01234-5" and "1234". Check digits count if both have them.
func fits(own, named string) bool {
	number, digit, _ := strings.Cut(strings.TrimLeft(own, "0"), "-")
	namedNumber, namedDigit, _ := strings.Cut(strings.TrimLeft(named, "0"), "-")
	return named == "" || number == namedNumber && (digit == "" || namedDigit == "" || strings.EqualFold(digit, namedDigit))
}

// Accounts is a list of them, in order of name.
type Accounts []*Saved

// Where returns the accounts that meet a condition.
func (all Accounts) Where(meets func(*Saved) bool) Accounts {
	return slices.DeleteFunc(slices.Clone(all), func(s *Saved) bool { return !meets(s) })
}

// OfPayer returns one payer's accounts.
func (all Accounts) OfPayer(payer string) Accounts {
	return all.Where(func(s *Saved) bool { return s.Payer == payer })
}

// Named returns the account with a name, or nil.
func (all Accounts) Named(name Name) *Saved {
	if i := slices.IndexFunc(all, func(s *Saved) bool { return s.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Payers lists each payer that has an account, once.
func (all Accounts) Payers() (payers []string) {
	for _, s := range all {
		payers = append(payers, s.Payer)
	}
	slices.Sort(payers)
	return slices.Compact(payers)
}

// Choose returns which of one payer's accounts pays a batch: the one that is given, or else the one that
// fits all that the batch names, which may be nothing. An error lists the choices.
func (all Accounts) Choose(given Name, named []splitter.DebitAccount) (*Saved, error) {
	if given != "" {
		if chosen := all.Named(given); chosen != nil {
			return chosen, nil
		}
		return nil, message.Errorf("the payer has no account %q. Its accounts are: %s", given, all.choices())
	}
	fitting := all
	for _, debit := range named {
		isNamed := func(s *Saved) bool { return s.Fits(debit) }
		if !slices.ContainsFunc(all, isNamed) {
			return nil, message.Errorf("the batch is to be paid from %s, which is not one of the payer's accounts here. Add that account, or upload the batch with one of: %s",
				describe(debit), all.choices())
		}
		fitting = fitting.Where(isNamed)
	}
	switch len(fitting) {
	case 0:
		return nil, message.Errorf("the batch names several accounts. Send a batch for each, or upload it with one of: %s", all.choices())
	case 1:
		return fitting[0], nil
	}
	return nil, message.Errorf("the batch does not say which account pays it. Name the account in it, or upload it with one of: %s", fitting.choices())
}

func (all Accounts) choices() message.Message {
	var choices []message.Message
	for _, s := range all {
		choices = append(choices, message.New("%s (%s)", s.Name, describe(s.Debit())))
	}
	return message.Join("; ", choices...)
}

func describe(a splitter.DebitAccount) message.Message {
	return message.New("bank %s, branch %s, account %s", cmp.Or(a.Bank, "?"), cmp.Or(a.Branch, "?"), cmp.Or(a.Account, "?"))
}

// Through is the last date of the payments that go in the account's files today. daemon is as for [Saved.HoursOver].
func (s *Saved) Through(daemon *Hours, now time.Time) splitter.Date {
	day, banking := calendar.DateOf(now), s.HoursOver(daemon).Calendar
	for range *s.DaysAhead {
		day = banking.BusinessDayFrom(calendar.AddDays(day, 1))
	}
	return day
}
