package receipt

import (
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/splitter"
)

const cpfLength = 11

func documentField(taxID string) field {
	if len(taxID) == cpfLength {
		return field{"CPF", document(taxID)}
	}
	return field{"CNPJ", document(taxID)}
}

// document masks a CPF as banks do, since a receipt gets forwarded, and punctuates a CNPJ.
// Any other text, such as another kind of PIX key, comes back as it is.
func document(s string) string {
	if len(s) == cpfLength && strings.Trim(s, "0123456789") == "" {
		return "***." + s[3:6] + "." + s[6:9] + "-**"
	}
	return cnpj(s)
}

func cnpj(s string) string {
	if len(s) == cpfLength {
		return s
	}
	return cnab.FormatTaxID(s)
}

// typedLine groups the digits as the slip prints them.
func typedLine(code cnab.Barcode) string {
	s := code.TypedLine()
	if !code.IsBill() {
		return strings.Join([]string{s[:5] + "." + s[5:10], s[10:15] + "." + s[15:21], s[21:26] + "." + s[26:32], s[32:33], s[33:]}, " ")
	}
	var blocks []string
	for ; s != ""; s = s[12:] {
		blocks = append(blocks, s[:11]+"-"+s[11:12])
	}
	return strings.Join(blocks, " ")
}

// period writes a tax's day, month or year.
func period(l locale.Locale, s string) string {
	if parts := strings.Split(s, "-"); len(parts) == 2 {
		return parts[1] + "/" + parts[0]
	}
	return l.Date(splitter.Date(s))
}

// reais is empty for an amount that was not stated.
func reais(cents int64) string {
	if cents == 0 {
		return ""
	}
	return money.Reais(cents)
}
