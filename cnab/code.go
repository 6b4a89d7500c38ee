package cnab

// Code is an occurrence code from FEBRABAN's table G059. A [RetornoWriter]
// turns it into the bank's own.
type Code string

// The codes that this package gives or treats specially.
const (
	CodePaid             Code = "00"
	CodeCancelled        Code = "02"
	CodeScheduled        Code = "BD"
	CodeChanged          Code = "BE"
	CodeDeleted          Code = "BF"
	CodeReturned         Code = "H4"
	CodeControl          Code = "AA"
	CodeOperation        Code = "AB"
	CodeForma            Code = "AD"
	CodePayer            Code = "AE"
	CodeSegment          Code = "AI"
	CodeMovement         Code = "AJ"
	CodeBank             Code = "AL"
	CodeBranch           Code = "AM"
	CodeAccount          Code = "AN"
	CodeName             Code = "AO"
	CodeDate             Code = "AP"
	CodeCurrency         Code = "AQ"
	CodeAmount           Code = "AR"
	CodePayeeDocument    Code = "AT"
	CodeBankReference    Code = "BC"
	CodeBarcodeBank      Code = "CA"
	CodeBarcodeDigit     Code = "CC"
	CodeTaxDetail        Code = "CF"
	CodeNoTrailer        Code = "H1"
	CodeLotSequence      Code = "HG"
	CodeLot              Code = "HH"
	CodeFile             Code = "HI"
	CodeRecordType       Code = "HJ"
	CodeDirection        Code = "HK"
	CodeTotals           Code = "TA"
	CodeAccountType      Code = "PD"
	CodeQRCode           Code = "PK"
	CodeKeyType          Code = "PL"
	CodeKey              Code = "PM"
	CodeKeyMissing       Code = "PN"
	CodeOptionalRecordID Code = "YB"
)

var meanings = map[Code]string{
	"00": "paid", "01": "no funds", "02": "cancelled",
	"AA": "invalid control fields", "AB": "invalid operation", "AC": "invalid service",
	"AD": "unsupported kind of payment", "AE": "invalid payer", "AF": "invalid convênio",
	"AG": "invalid payer's account", "AH": "invalid sequence in lot", "AI": "invalid segment",
	"AJ": "unsupported movement", "AK": "invalid câmara", "AL": "invalid payee's bank",
	"AM": "invalid payee's branch", "AN": "invalid payee's account", "AO": "payee's name missing",
	"AP": "invalid date", "AQ": "invalid currency", "AR": "invalid amount",
	"AT": "invalid payee's CPF or CNPJ", "BB": "repeats an earlier payment",
	"BC": "no such payment", "BD": "accepted, not yet paid", "BE": "changed", "BF": "deleted",
	"BG": "account blocked", "CA": "wrong kind of barcode", "CB": "invalid barcode currency",
	"CC": "invalid barcode", "CD": "amount differs from the barcode's",
	"CE": "invalid barcode free field", "CF": "invalid document value",
	"H1": "no file trailer", "H4": "returned by the payee's bank", "HA": "lot refused",
	"HF": "insufficient balance", "HG": "lot out of sequence", "HH": "invalid lot",
	"HI": "file refused", "HJ": "invalid record type", "HK": "not a remessa",
	"PA": "not completed", "PB": "fault at the payee's bank", "PC": "account closed",
	"PD": "wrong account type", "PE": "the account does not take this kind of payment",
	"PF": "the CPF or CNPJ is not the holder's", "PG": "wrong payee's CPF or CNPJ",
	"PH": "refused by the payee's bank", "PI": "invalid payer's ISPB",
	"PJ": "PIX key not registered", "PK": "QR code invalid or expired",
	"PL": "invalid forma de iniciação", "PM": "invalid PIX key", "PN": "PIX key missing",
	"TA": "totals differ", "YA": "boleto not found", "YB": "J-52 missing or invalid",
	"ZI": "beneficiary differs", "ZK": "already paid",
}

// Meaning says in a few words what a code stands for, or nothing if unknown.
func (c Code) Meaning() string { return meanings[c] }

// Codes for a payment that contradicts itself.
const (
	CodeNotHolder     Code = "PF"
	CodeAmountDiffers Code = "CD"
)
