package console

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// A bank is one that remessas can be written for, with what it tells a company about an account's fields.
type bank struct {
	Code, Name string
	// Agreement is empty for a bank that has no convênio, and NSA for one that does not number files.
	Account, Agreement, NSA string
}

var banks = []bank{
	{
		Code: "001", Name: "Banco do Brasil",
		Account:   "The conta corrente with its check digit, which may be an X: 12345-X.",
		Agreement: "The number of the convênio for payments, of up to 9 digits. It is not the one for cobrança.",
		NSA:       "Banco do Brasil does not check it. Go on from the last file that was sent, or begin at 1.",
	},
	{
		Code: "237", Name: "Bradesco",
		Account:   "The conta with its check digit: 1234567-8.",
		Agreement: "The código do convênio for Multipag, of up to 6 digits.",
		NSA:       "Bradesco expects one more than the last file that it took. For a new convênio, 1.",
	},
	{
		Code: "341", Name: "Itaú",
		Account: "The conta with its DAC, the check digit: 12345-6. SISPAG knows the company by its account, so there is no convênio to give.",
	},
	{
		Code: "033", Name: "Santander",
		Account:   "The conta corrente with its check digit: 13000123-4.",
		Agreement: "The número do convênio for Pagamento a Fornecedores, of up to 12 digits.",
		NSA:       "One more than the last file that was sent. For a new convênio, 11: under some contracts Santander takes 1 to 10 for tests, and pays nothing.",
	},
	{
		Code: "756", Name: "Sicoob",
		Account:   "The conta corrente with its check digit: 12345-6. The branch is the number of the cooperativa.",
		Agreement: "The código do convênio, exactly as Sicoob showed it when the company enrolled for payments by file.",
		NSA:       "Sicoob expects a higher number than the last file's. For a new convênio, 1.",
	},
}

func bankOf(code string) (bank, bool) {
	if i := slices.IndexFunc(banks, func(b bank) bool { return b.Code == code }); i >= 0 {
		return banks[i], true
	}
	return bank{Code: code, Name: code}, false
}

func bankName(code string) string {
	b, _ := bankOf(code)
	return b.Name
}

// accountLabels has the form's label for each member of an account.
var accountLabels = map[string]string{
	"name":             "Short name",
	"customer":         "Customer",
	"payer":            "The company's CNPJ or CPF",
	"payerName":        "The company's name",
	"branch":           "Branch (agência)",
	"account":          "Account (conta)",
	"agreement":        "Agreement (convênio)",
	"nextNsa":          "Number of the next file (NSA)",
	"payrollAgreement": "Agreement for salaries",
	"nextPayrollNsa":   "Number of the next file of salaries",
	"daysAhead":        "Business days ahead",
	"fileName":         "Pattern of the file's name",
	"hours":            "The bank's hours",
	"opens":            "Opens at",
	"cutOff":           "Cut-off for TEDs",
	"boletoCutOff":     "Cut-off for boletos",
	"billCutOff":       "Cut-off for utility bills",
	"taxCutOff":        "Cut-off for taxes",
}

// An accountForm is an account as it is typed, by the names of its members, so that a refusal can show it again.
type accountForm url.Values

// Get returns what a field has.
func (f accountForm) Get(name string) string { return strings.TrimSpace(url.Values(f).Get(name)) }

// A field is one input of a form.
type field struct {
	Name, Label, Value, Hint string
	Required                 bool
}

// Optional returns an input. Its hint is already in the reader's language.
func (f accountForm) Optional(name, hint string) field {
	return field{Name: name, Label: accountLabels[name], Value: f.Get(name), Hint: hint}
}

// Required returns an input that may not be left empty.
func (f accountForm) Required(name, hint string) field {
	input := f.Optional(name, hint)
	input.Required = true
	return input
}

func hoursByName(h *account.BankHours) map[string]**calendar.TimeOfDay {
	return map[string]**calendar.TimeOfDay{
		"opens": &h.Opens, "cutOff": &h.CutOff, "boletoCutOff": &h.BoletoCutOff, "billCutOff": &h.BillCutOff, "taxCutOff": &h.TaxCutOff,
	}
}

func formOfAccount(a *account.Saved) accountForm {
	f := url.Values{
		"name": {string(a.Name)}, "customer": {string(a.Customer)}, "payer": {locale.Document(a.Payer)}, "payerName": {a.PayerName},
		"bank": {a.Bank}, "branch": {a.Branch}, "account": {a.Account}, "agreement": {a.Agreement}, "nextNsa": {strconv.Itoa(a.NextNSA)},
		"payrollAgreement": {a.PayrollAgreement}, "channel": {string(a.Channel)}, "fileName": {a.FileName},
	}
	if a.PayrollAgreement != "" {
		f.Set("nextPayrollNsa", strconv.Itoa(a.NextPayrollNSA))
	}
	if a.DaysAhead != nil {
		f.Set("daysAhead", strconv.Itoa(*a.DaysAhead))
	}
	if a.Hours != nil {
		for name, at := range hoursByName(a.Hours) {
			if *at != nil {
				text, _ := (*at).MarshalText() // It cannot fail.
				f.Set(name, string(text))
			}
		}
	}
	return accountForm(f)
}

func (f accountForm) account() (account.BankAccount, error) {
	var faults []error
	number := func(name string) int {
		n, err := strconv.Atoi("0" + f.Get(name))
		if err != nil {
			faults = append(faults, operator.Invalid(name, "expected a whole number"))
		}
		return n
	}
	a := account.BankAccount{
		Customer: splitter.CustomerName(f.Get("customer")), Payer: f.Get("payer"), PayerName: f.Get("payerName"),
		Bank: f.Get("bank"), Branch: f.Get("branch"), Account: f.Get("account"),
		Agreement: f.Get("agreement"), NextNSA: number("nextNsa"),
		PayrollAgreement: f.Get("payrollAgreement"), NextPayrollNSA: number("nextPayrollNsa"),
		Channel: account.Channel(f.Get("channel")), FileName: f.Get("fileName"),
	}
	if f.Get("daysAhead") != "" {
		a.DaysAhead = new(number("daysAhead"))
	}
	var hours account.BankHours
	for name, at := range hoursByName(&hours) {
		if f.Get(name) == "" {
			continue
		}
		a.Hours, *at = &hours, new(calendar.TimeOfDay)
		if (*at).UnmarshalText([]byte(f.Get(name))) != nil {
			faults = append(faults, operator.Invalid(name, "expected a time such as 16:30"))
		}
	}
	return a, errors.Join(faults...)
}
