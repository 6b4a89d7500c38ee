package account

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Channel is how an account's remessas reach its bank.
type Channel string

// The channels.
const (
	Download Channel = "download" // a person takes each file to internet banking
	Folder   Channel = "folder"   // the bank's transfer client empties a folder
)

// MaxNSA is the last number that a file's header has room for.
const MaxNSA = 999_999

// A BankAccount is a payer's account at a bank that takes remessas. Call [BankAccount.Normalize] on one that a person wrote.
type BankAccount struct {
	Customer  splitter.CustomerName `json:"customer,omitzero"`
	Payer     string                `json:"payer"`
	PayerName string                `json:"payerName"`
	Bank      string                `json:"bank"`
	Branch    string                `json:"branch"`
	Account   string                `json:"account"`

	// Agreement is the convênio, as the bank tells it to the company. NextNSA numbers its next file.
	Agreement string `json:"agreement,omitzero"`
	NextNSA   int    `json:"nextNsa"`
	// PayrollAgreement is set if salaries go under a convênio of their own, which counts its own files.
	PayrollAgreement string `json:"payrollAgreement,omitzero"`
	NextPayrollNSA   int    `json:"nextPayrollNsa,omitzero"`

	Channel Channel `json:"channel"`
	// DaysAhead is how many business days before its date a payment goes to the bank. Zero is a choice, so nil means unset.
	DaysAhead *int `json:"daysAhead,omitzero"`
	// FileName is a pattern, such as "PAG{nsa}.REM". See [BankAccount.NameFile].
	FileName string     `json:"fileName,omitzero"`
	Hours    *BankHours `json:"hours,omitzero"`
}

// BankHours are the times between which a bank takes files for the same day. Those that are nil are the daemon's.
type BankHours struct {
	Opens        *calendar.TimeOfDay `json:"opens,omitzero"`
	CutOff       *calendar.TimeOfDay `json:"cutOff,omitzero"`
	BoletoCutOff *calendar.TimeOfDay `json:"boletoCutOff,omitzero"`
	BillCutOff   *calendar.TimeOfDay `json:"billCutOff,omitzero"`
	TaxCutOff    *calendar.TimeOfDay `json:"taxCutOff,omitzero"`
}

var (
	bankPattern     = regexp.MustCompile(`^\d{3}$`)
	branchPattern   = regexp.MustCompile(`^\d{1,5}(-[\dA-Z])?$`)
	accountPattern  = regexp.MustCompile(`^\d{1,12}-[\dA-Z]{1,2}$`)
	fileNamePattern = regexp.MustCompile(`^[A-Za-z\d][\w.-]{0,99}$`)
)

// A MemberError says what one member of an account should have been.
type MemberError struct {
	Member   string
	Expected message.Message
}

// Message implements [message.Carrier].
func (e *MemberError) Message() message.Message {
	return message.New("%s: expected %s", e.Member, e.Expected)
}

func (e *MemberError) Error() string { return e.Message().String() }

// Normalize fills in the defaults, and returns an error that names every member that is wrong.
// Whether the bank's layout can carry the account is for package bankfile to say.
func (a *BankAccount) Normalize() error {
	const maxDaysAhead = 30
	a.PayerName, a.Branch, a.Account = strings.TrimSpace(a.PayerName), strings.ToUpper(a.Branch), strings.ToUpper(a.Account)
	a.Channel, a.DaysAhead = cmp.Or(a.Channel, Download), cmp.Or(a.DaysAhead, new(1))
	payer, validPayer := cnab.ParseTaxID(a.Payer)
	a.Payer = payer

	var faults []error
	require := func(ok bool, member string, expected message.Message) {
		if !ok {
			faults = append(faults, &MemberError{member, expected})
		}
	}
	nsa := message.New("the number of the agreement's next file, from 1 to 999999")
	require(validPayer, "payer", message.New("a CPF or CNPJ with valid check digits"))
	require(a.PayerName != "", "payerName", message.New("the payer's name"))
	require(bankPattern.MatchString(a.Bank), "bank", message.New("a bank's code of 3 digits, such as 033"))
	require(branchPattern.MatchString(a.Branch), "branch", message.New("a branch such as 1234 or 1234-5"))
	require(accountPattern.MatchString(a.Account), "account", message.New("an account with its check digit, such as 13000123-4"))
	require(a.NextNSA >= 1 && a.NextNSA <= MaxNSA, "nextNsa", nsa)
	if a.PayrollAgreement != "" {
		require(a.PayrollAgreement != a.Agreement, "payrollAgreement", message.New("another agreement than the account's own, or none"))
		a.NextPayrollNSA = cmp.Or(a.NextPayrollNSA, 1)
		require(a.NextPayrollNSA >= 1 && a.NextPayrollNSA <= MaxNSA, "nextPayrollNsa", nsa)
	} else {
		require(a.NextPayrollNSA == 0, "nextPayrollNsa", message.New("a payrollAgreement beside it"))
	}
	require(a.Channel == Download || a.Channel == Folder, "channel", message.New("download or folder"))
	require(*a.DaysAhead >= 0 && *a.DaysAhead <= maxDaysAhead, "daysAhead", message.New("0 to 30 business days"))
	require(fileNamePattern.MatchString(a.NameFile(false, 1, time.Time{})), "fileName",
		message.New("letters, digits, dots, hyphens and underscores, with {nsa}, {date}, {time}, {bank}, {account} or {agreement}"))
	require(a.namesFilesApart(), "fileName", message.New("a pattern that tells files apart: {nsa}, with {agreement} if there are two, or {date} and {time}"))
	require(a.Hours.opensFirst(), "hours", message.New("every cut-off to come after the opening"))
	return errors.Join(faults...)
}

func (a *BankAccount) namesFilesApart() bool {
	has := func(part string) bool { return strings.Contains(a.FileName, part) }
	return a.FileName == "" || has("{date}") && has("{time}") || has("{nsa}") && (a.PayrollAgreement == "" || has("{agreement}"))
}

func (h *BankHours) opensFirst() bool {
	if h == nil || h.Opens == nil {
		return true
	}
	for _, t := range []*calendar.TimeOfDay{h.CutOff, h.BoletoCutOff, h.BillCutOff, h.TaxCutOff} {
		if t != nil && cmp.Or(t.Hour-h.Opens.Hour, t.Minute-h.Opens.Minute) <= 0 {
			return false
		}
	}
	return true
}

// NameFile names a remessa of the account's agreement, or of its payroll agreement. The default has no time in it,
// so a file that is made twice collides with itself: PAG033_13000123_000011.REM, or the same with FOL.
func (a *BankAccount) NameFile(payrollAgreement bool, nsa int, created time.Time) string {
	// This keeps the default within the 26 characters that banks' transfer clients allow.
	const maxAccountDigits = 8
	number, _, _ := strings.Cut(strings.TrimLeft(a.Account, "0"), "-")
	number = number[max(0, len(number)-maxAccountDigits):]

	pattern, agreement := "PAG{bank}_{account}_{nsa}.REM", a.Agreement
	if payrollAgreement {
		pattern, agreement = "FOL{bank}_{account}_{nsa}.REM", a.PayrollAgreement
	}
	return strings.NewReplacer(
		"{nsa}", fmt.Sprintf("%06d", nsa), "{bank}", a.Bank, "{account}", number, "{agreement}", agreement,
		"{date}", created.Format("20060102"), "{time}", created.Format("150405"),
	).Replace(cmp.Or(a.FileName, pattern))
}

// SharesAgreement reports whether two accounts at one bank have an agreement in common. At Itaú, which has none, all do.
func (a *BankAccount) SharesAgreement(other *BankAccount) bool {
	has := func(agreement string) bool {
		same := func(own string) bool { return strings.TrimLeft(own, "0") == strings.TrimLeft(agreement, "0") }
		return same(a.Agreement) || a.PayrollAgreement != "" && same(a.PayrollAgreement)
	}
	return has(other.Agreement) || other.PayrollAgreement != "" && has(other.PayrollAgreement)
}
