package cnab

import (
	"strings"

	"github.com/remessa/remessa/message"
)

// Kind is what a file turned out to be.
type Kind string

// The kinds of file. Only [PaymentRemessa] holds anything to pay.
const (
	PaymentRemessa Kind = "payment-remessa"
	PaymentRetorno Kind = "payment-retorno"
	Cobranca       Kind = "cobranca"
	Extrato        Kind = "extrato"
	CNAB400        Kind = "cnab400"
	PagFor500      Kind = "pagfor500"
	Unknown        Kind = "unknown"
)

// An otherFile is a file that is not a payment remessa.
type otherFile struct {
	kind Kind
	name string // empty if it is nothing that has a name
}

var aRetorno = otherFile{PaymentRetorno, "a retorno (the bank's answer)"}

var signatures = []struct{ prefix, name string }{
	{"%PDF", "a PDF"},
	{"\xd0\xcf\x11\xe0", "a spreadsheet or other Office document"},
	{"\x1f\x8b", "a gzip archive"},
	{"Rar!", "a RAR archive"},
	{"7z\xbc\xaf", "a 7z archive"},
	{"<", "an XML or HTML document"},
	{"{", "a JSON document"},
	{"OFXHEADER", "an OFX statement"},
}

// recognize names a file that is not CNAB 240 from its first bytes.
func recognize(start string) (otherFile, bool) {
	line := start
	if end := lineEnd(start); end >= 0 {
		line = start[:end]
	}
	if strings.HasPrefix(start, "PK\x03\x04") {
		if strings.Contains(start, "[Content_Types].xml") || strings.Contains(start, "xl/") ||
			strings.Contains(start, "spreadsheet") {
			return otherFile{Unknown, "a spreadsheet or other Office document"}, true
		}
		return otherFile{Unknown, "a zip archive"}, true
	}
	for _, s := range signatures {
		if strings.HasPrefix(start, s.prefix) {
			return otherFile{Unknown, s.name}, true
		}
	}
	isTable := strings.ContainsAny(line[:min(len(line), febrabanPayer.taxID.To)], ";,\t")
	upper := strings.ToUpper(line)
	switch {
	case strings.HasPrefix(upper, "01REMESSA"), strings.HasPrefix(upper, "02RETORNO"):
		return otherFile{CNAB400, "a CNAB 400 file"}, true
	case len(line) >= 500 && line[0] == '0' && line[65:67] == "20" && line[494:500] == "000001":
		return otherFile{PagFor500, "a Pag-For 500 file"}, true
	case isDigits(line[:min(len(line), recordType.To)]) && !isTable:
		return otherFile{}, false
	case strings.IndexByte(start, 0) >= 0:
		return otherFile{Unknown, "a binary file, or UTF-16 with no byte order mark"}, true
	case isTable:
		return otherFile{Unknown, "a spreadsheet saved as text (CSV)"}, true
	}
	return otherFile{Unknown, ""}, true
}

// recognizeLot names a lot that holds something other than payments. Direct
// debit matters most: it uses segment A too, with the money going the other way.
func (d *dialect) recognizeLot(r *record) (otherFile, bool) {
	operation, service, forma := r.raw(d.lotHeader.operation), r.raw(d.lotHeader.service), r.raw(d.lotHeader.forma)
	switch {
	case operation == "R" || operation == "T" || service == "01":
		return otherFile{Cobranca, "a cobrança file"}, true
	case operation == "E" || operation == "G" || service == "04":
		return otherFile{Extrato, "an extrato (account statement)"}, true
	case operation == "D" || service == "05" || forma == "50":
		return otherFile{Unknown, "a direct debit file"}, true
	case operation == "I" || service == "03":
		return otherFile{Unknown, "a DDA file"}, true
	}
	return otherFile{}, false
}

// whyNot says that a file is not of the kind being read.
func (r *Reader) whyNot(s otherFile) message.Message {
	if r.answers != nil && s.name != "" {
		return message.New("this is %s, not a CNAB 240 payment retorno", message.Term(s.name))
	}
	return s.why()
}

func (s otherFile) why() message.Message {
	if s.name == "" {
		return message.New("this is not CNAB 240: it does not start with a bank code and a file header")
	}
	return message.New("this is %s, not a CNAB 240 payment remessa", message.Term(s.name))
}
