package bankfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A BadRetorno says why a file is not a whole retorno of an account.
type BadRetorno struct {
	Why message.Message
	// NotCNAB marks a file such as a printed listing, which banks deliver beside their retornos.
	NotCNAB bool
	// Truncated marks a file that stops short, and may still be arriving.
	Truncated bool
}

func (b *BadRetorno) Error() string { return b.Why.String() }

// Message implements [message.Carrier].
func (b *BadRetorno) Message() message.Message { return b.Why }

// startBytes reaches well past a file's first lot header, which tells its kind.
const startBytes = 32 << 10

// CheckRetorno reads a file to its end, and counts its records. Unless it is a whole retorno of
// the account, the error is a [*BadRetorno]. Only a sandbox takes a retorno of the pretend bank.
func CheckRetorno(file io.Reader, a *account.BankAccount, sandbox bool) (records int, err error) {
	buffered := bufio.NewReaderSize(file, startBytes)
	start, err := buffered.Peek(startBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if bad := checkStart(start, sandbox); bad != nil {
		return 0, bad
	}
	reader := cnab.NewRetornoReader(buffered)
	for _, err := range reader.Answers() {
		if err != nil {
			return 0, err
		}
		records++
	}
	switch s := reader.Summary(); {
	case s.Truncated:
		return 0, truncated()
	case s.Kind == cnab.Unknown:
		return 0, &BadRetorno{Why: message.New("this is not a CNAB 240 file"), NotCNAB: true}
	case s.Kind != cnab.PaymentRetorno:
		return 0, &BadRetorno{Why: message.New("this is not a retorno of payments in CNAB 240")}
	case !s.Accepted():
		return 0, &BadRetorno{Why: message.New("the retorno is damaged, so download it again: line %d: %s", s.Problems.List[0].Line, s.Problems.List[0].Why)}
	default:
		return records, checkOwner(s, a)
	}
}

func truncated() *BadRetorno {
	return &BadRetorno{Why: message.New("the file stops before its trailer: it is cut short, or is still being written"), Truncated: true}
}

func checkStart(start []byte, sandbox bool) *BadRetorno {
	switch {
	case len(start) == 0:
		return truncated()
	case cnab.KindOf(start) == cnab.PaymentRemessa:
		return &BadRetorno{Why: message.New("this is a remessa, which goes to the bank: upload the retorno that the bank made of it")}
	case !sandbox && bytes.Contains(start[:min(len(start), cnab.RecordLength)], []byte(pretendBankName)):
		return &BadRetorno{Why: message.New("this retorno is from a sandbox's pretend bank, and no money moved")}
	}
	return nil
}

func checkOwner(s *cnab.RetornoSummary, a *account.BankAccount) error {
	another := func(what message.Message, found, ours string) error {
		return &BadRetorno{Why: message.New("this is another account's retorno: it has the %s %s, and this account has %s", what, found, ours)}
	}
	switch payer := s.Header.Payer; {
	case payer.Bank != a.Bank:
		return another(message.New("bank"), payer.Bank, a.Bank)
	case payer.TaxID != a.Payer:
		return another(message.New("payer"), payer.TaxID, a.Payer)
	case bankrecord.NumbersDiffer(payer.Branch, a.Branch):
		return another(message.New("branch"), payer.Branch, a.Branch)
	case bankrecord.NumbersDiffer(payer.Account, a.Account):
		return another(message.New("account"), payer.Account, a.Account)
	case !hasAgreement(s.Agreement, a.Agreement) && (a.PayrollAgreement == "" || !hasAgreement(s.Agreement, a.PayrollAgreement)):
		return another(message.New("agreement"), s.Agreement, a.Agreement)
	}
	return nil
}

// hasAgreement looks for the convênio inside the header's field, since banks put a branch or a product beside it. Itaú leaves it blank.
func hasAgreement(field, agreement string) bool {
	agreement = strings.NewReplacer(" ", "", ".", "", "-", "", "/", "").Replace(strings.ToUpper(agreement))
	field = strings.ReplaceAll(strings.ToUpper(field), " ", "")
	return strings.Trim(field, "0") == "" || strings.Contains(field, strings.TrimLeft(agreement, "0"))
}

// ReadRetorno hands each record of a file that [CheckRetorno] has passed to a function. It reports
// whether the file's header refuses a whole remessa.
func ReadRetorno(file io.Reader, each func(bankrecord.Record) error) (refusesFile bool, err error) {
	reader := cnab.NewRetornoReader(file)
	for answer, err := range reader.Answers() {
		if err == nil {
			err = each(recordOf(answer, reader.Summary()))
		}
		if err != nil {
			return false, err
		}
	}
	return slices.ContainsFunc(reader.Summary().Occurrences, func(o cnab.Occurrence) bool { return o.Class.Outcome() == cnab.OutcomeRefused }), nil
}

func recordOf(a *cnab.Answer, s *cnab.RetornoSummary) bankrecord.Record {
	news := bankrecord.News{
		Class: a.Class, Preview: s.Preview, AmountCents: cmp.Or(a.ActualAmountCents, a.AmountCents),
		Destination: bankrecord.DestinationOf(a.Order), PaidOn: splitter.Date(a.ActualDate), Authentication: a.Authentication,
	}
	// Bradesco repeats the seu número where it has no nosso número to give.
	if strings.Trim(a.BankReference, "0") != "" && !strings.HasPrefix(a.Reference, a.BankReference) {
		news.NossoNumero = a.BankReference
	}
	occurrences := a.Occurrences
	if len(occurrences) == 0 || a.Class == cnab.ClassFileRefused {
		occurrences = slices.Concat(occurrences, a.LotOccurrences, s.Occurrences)
	}
	for _, o := range occurrences {
		news.Codes += string(o.Code + "  ")[:2]
	}
	if len(occurrences) > 0 {
		deciding := occurrences[max(0, slices.IndexFunc(occurrences, func(o cnab.Occurrence) bool { return o.Class == a.Class }))]
		news.Code, news.Meaning = codeForERP(deciding), deciding.Meaning
	}
	return bankrecord.Record{Line: a.Line, SeuNumero: strings.ToUpper(a.Reference), News: news}
}

// codeForERP keeps a bank's code, unless FEBRABAN's table gives it another kind of meaning: Itaú's CE is a cancellation.
func codeForERP(o cnab.Occurrence) splitter.Code {
	const noFunds, notCompleted = "01", "PA"
	switch standard := cnab.OccurrenceAt("", o.Code).Class; {
	case standard == o.Class:
	case o.Class == cnab.ClassNoFunds:
		return noFunds
	case o.Class == cnab.ClassCancelled:
		return splitter.Code(cnab.CodeCancelled)
	case standard != cnab.ClassUnknown:
		return notCompleted
	}
	return splitter.Code(o.Code)
}
