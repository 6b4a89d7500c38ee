package cnab

import (
	"slices"
	"time"
)

// Method is how a payment is made.
type Method string

// The methods. An order whose forma is not understood has none.
const (
	MethodPix      Method = "pix"
	MethodTED      Method = "ted"
	MethodTransfer Method = "transfer" // within the payer's bank
	MethodBoleto   Method = "boleto"
	MethodBill     Method = "bill" // a utility or tax barcode
	MethodTax      Method = "tax"  // segment N
)

// Action is what an order asks for. Only [Include] asks for money to move.
type Action string

// The actions. All but the first two refer to an order in an earlier file.
const (
	Include        Action = "include"
	IncludeBlocked Action = "include-blocked" // not to be paid until released
	Cancel         Action = "cancel"
	ChangeDate     Action = "change-date"
	ChangeAmount   Action = "change-amount"
	Block          Action = "block"
	Release        Action = "release"
	Unsupported    Action = "unsupported"
)

// Includes reports whether the order brings a new payment.
func (a Action) Includes() bool { return a == Include || a == IncludeBlocked }

// AccountType is the kind of the payee's account. It is empty if not stated.
type AccountType string

// The account types.
const (
	Checking       AccountType = "checking"
	Savings        AccountType = "savings"
	PaymentAccount AccountType = "payment"
)

// TaxKind names a tax paid through segment N.
type TaxKind string

// The taxes.
const (
	DARF        TaxKind = "darf"
	DARFSimples TaxKind = "darf-simples"
	GPS         TaxKind = "gps"
	DARJ        TaxKind = "darj"
	GAREICMS    TaxKind = "gare-icms"
	GAREDR      TaxKind = "gare-dr"
	GAREITCMD   TaxKind = "gare-itcmd"
	IPVA        TaxKind = "ipva"
	DPVAT       TaxKind = "dpvat"
	Licensing   TaxKind = "licensing"
	FGTS        TaxKind = "fgts"
)

// Header describes a file.
type Header struct {
	Payer Payer
	// Created is on the writer's own clock; CNAB has no time zone.
	Created time.Time
	// NSA is the writer's number for the file, or zero.
	NSA int
	// Test is set where the dialect marks the file as not to be paid.
	Test bool

	record record
}

// Payer is the company that pays, and the account debited.
type Payer struct {
	TaxID, Name           string
	Bank, Branch, Account string
}

// A Lot is a run of orders with one payer and one forma de lançamento.
type Lot struct {
	Number         int
	Service, Forma string
	Payer          Payer

	record  record
	product product
}

// Payee is who receives a payment. Branch and Account have no leading zeros
// beyond the branch's four digits, and their check digits follow a hyphen.
type Payee struct {
	Name, TaxID                 string
	PixKey                      string
	Bank, ISPB, Branch, Account string
	AccountType                 AccountType
}

// Tax is the detail of segment N. Each kind fills only its own fields.
type Tax struct {
	Kind        TaxKind
	RevenueCode string
	// TaxpayerID is a CPF, a CNPJ, or for a GPS also a NIT or CEI.
	TaxpayerID string
	// Period is a day (2026-11-30), a month (2026-11) or a year, by kind.
	Period          string
	ReferenceNumber string

	PrincipalCents, FineCents, InterestCents int64
	OtherEntitiesCents, MonetaryUpdateCents  int64
	GrossRevenueCents, PercentageHundredths  int64

	StateRegistration, DebtNumber, Instalment string
	Renavam, Plate, State, Municipality       string
	PaymentOption                             string
}

// An Order is one payment, or one instruction about an earlier payment: an A,
// J, N or O record with the segments that follow it.
type Order struct {
	// Sequence counts the file's orders from 1. Line is where this one starts.
	Sequence, Line int
	Lot            *Lot

	Action        Action
	Method        Method
	AmountCents   int64
	Date, DueDate Date
	// Reference is the seu número, and BankReference the nosso número.
	Reference, BankReference string

	Payee Payee
	// Barcode has 44 digits, also where the file has the typed line.
	Barcode string
	// QRCode is the key of a static PIX QR code, or the URL of a dynamic one.
	QRCode  string
	TxID    string
	Purpose string
	Tax     *Tax
	// Payroll marks a salary, which goes in a lot of service 30.
	Payroll bool

	// Problems are the reasons to refuse this order.
	Problems []Problem

	records []record
}

// Clone returns a copy that stays valid after the reader has moved on.
func (o *Order) Clone() *Order {
	if o == nil {
		return nil
	}
	c := *o
	c.records, c.Problems = slices.Clone(o.records), slices.Clone(o.Problems)
	return &c
}
