// Package splitter turns a batch into one item per payment, and publishes the
// items in order, each confirmed by the broker. [Payment] and [Item] are
// the wire contract: what is on the queue, and what the http rail receives.
package splitter

// Method is how a payment is made.
type Method string

// The methods.
const (
	Pix      Method = "pix"
	TED      Method = "ted"
	Transfer Method = "transfer" // within the payer's bank
	Boleto   Method = "boleto"
	Bill     Method = "bill" // a utility or tax barcode
	TaxSlip  Method = "tax"  // a tax with no barcode
)

// Date is a day in São Paulo as "2006-01-02", or empty. Dates compare as strings.
type Date string

// Code is a FEBRABAN occurrence code.
type Code string

// AccountType is "checking", "savings", "salary" or "payment".
type AccountType string

// TaxKind names a tax, such as "darf" or "gps".
type TaxKind string

// Payment says who gets how much, and when, whichever way it came in.
type Payment struct {
	Method      Method `json:"method"`
	AmountCents int64  `json:"amountCents"`
	Date        Date   `json:"date,omitzero"`
	DueDate     Date   `json:"dueDate,omitzero"`
	// Reference is the payer's own number, the seu número.
	Reference string `json:"reference,omitzero"`
	Payee     Payee  `json:"payee,omitzero"`
	// Barcode always has 44 digits.
	Barcode string `json:"barcode,omitzero"`
	// QRCode is a whole BR Code, the key of a static one or the URL of a dynamic one.
	QRCode  string `json:"qrCode,omitzero"`
	TxID    string `json:"txid,omitzero"`
	Purpose string `json:"purpose,omitzero"`
	Tax     *Tax   `json:"tax,omitzero"`
}

// Payee is who receives a payment. Check digits follow a hyphen.
type Payee struct {
	Name        string      `json:"name,omitzero"`
	TaxID       string      `json:"taxId,omitzero"`
	PixKey      string      `json:"pixKey,omitzero"`
	Bank        string      `json:"bank,omitzero"`
	ISPB        string      `json:"ispb,omitzero"`
	Branch      string      `json:"branch,omitzero"`
	Account     string      `json:"account,omitzero"`
	AccountType AccountType `json:"accountType,omitzero"`
}

// Tax details a payment of the method "tax". Each kind fills only its own fields.
type Tax struct {
	Kind        TaxKind `json:"kind"`
	RevenueCode string  `json:"revenueCode,omitzero"`
	TaxpayerID  string  `json:"taxpayerId,omitzero"`
	// Period is a day (2026-11-30), a month (2026-11) or a year, by kind.
	Period          string `json:"period,omitzero"`
	ReferenceNumber string `json:"referenceNumber,omitzero"`

	PrincipalCents       int64 `json:"principalCents,omitzero"`
	FineCents            int64 `json:"fineCents,omitzero"`
	InterestCents        int64 `json:"interestCents,omitzero"`
	OtherEntitiesCents   int64 `json:"otherEntitiesCents,omitzero"`
	MonetaryUpdateCents  int64 `json:"monetaryUpdateCents,omitzero"`
	GrossRevenueCents    int64 `json:"grossRevenueCents,omitzero"`
	PercentageHundredths int64 `json:"percentageHundredths,omitzero"`

	StateRegistration string `json:"stateRegistration,omitzero"`
	DebtNumber        string `json:"debtNumber,omitzero"`
	Instalment        string `json:"instalment,omitzero"`
	Renavam           string `json:"renavam,omitzero"`
	Plate             string `json:"plate,omitzero"`
	State             string `json:"state,omitzero"`
	Municipality      string `json:"municipality,omitzero"`
	PaymentOption     string `json:"paymentOption,omitzero"`
}

// A DebitAccount is the account that a batch is paid from.
type DebitAccount struct{ Bank, Branch, Account string }

// Of returns the payer that has the account.
func (a DebitAccount) Of(taxID string) Payer {
	return Payer{TaxID: taxID, Bank: a.Bank, Branch: a.Branch, Account: a.Account}
}

// Payer is who pays. A JSON batch need not name the account.
type Payer struct {
	TaxID   string `json:"taxId"`
	Bank    string `json:"bank,omitzero"`
	Branch  string `json:"branch,omitzero"`
	Account string `json:"account,omitzero"`
}
