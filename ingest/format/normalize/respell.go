package normalize

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

// Years have four digits, so that no part can be taken for another.
var (
	dayFirst   = regexp.MustCompile(`^(\d\d?)[/.-](\d\d?)[/.-](\d{4})$`)
	yearFirst  = regexp.MustCompile(`^(\d{4})[/.-](\d\d?)[/.-](\d\d?)$`)
	monthFirst = regexp.MustCompile(`^(\d\d?)[/.-](\d{4})$`)
	monthLast  = regexp.MustCompile(`^(\d{4})[/.-](\d\d?)$`)
	// These are as CNAB has them. No month is 19 or 20, so the order is certain.
	bareDay   = regexp.MustCompile(`^(\d\d)(0[1-9]|1[0-2])((?:19|20)\d\d)$`)
	bareMonth = regexp.MustCompile(`^(0[1-9]|1[0-3])((?:19|20)\d\d)$`)
)

var (
	// checkLetter is Banco do Brasil's X or Bradesco's P, which can only be a check digit.
	checkLetter   = regexp.MustCompile(`^([\d.]+) ?([XxPp])$`)
	bareRandomKey = regexp.MustCompile(`^([[:xdigit:]]{8})([[:xdigit:]]{4})([[:xdigit:]]{4})([[:xdigit:]]{4})([[:xdigit:]]{12})$`)
)

// HyphenatedKey gives a random PIX key its hyphens, if it has none. Any other text is returned as it is.
func HyphenatedKey(key string) string { return bareRandomKey.ReplaceAllString(key, "$1-$2-$3-$4-$5") }

// respelled rewrites the spellings that normalize refuses and that have only one
// meaning. It runs after hashing, so new spellings can be added here without changing ids.
func respelled(p splitter.Payment) splitter.Payment {
	payee := &p.Payee
	payee.Branch, payee.Account = withoutLoneHyphen(payee.Branch), withoutLoneHyphen(payee.Account)
	payee.Account = checkLetter.ReplaceAllString(payee.Account, "$1-$2")
	payee.PixKey = HyphenatedKey(payee.PixKey)
	payee.TaxID = unpadded(payee.TaxID)
	payee.AccountType = splitter.AccountType(strings.ToLower(plainText(string(payee.AccountType))))
	p.Barcode = filledTypedLine(p.Barcode, p.AmountCents)
	if p.Tax != nil {
		p.Tax.Period = respelledPeriod(cnab.TaxKind(p.Tax.Kind), p.Tax.Period)
		if cnab.TaxKind(p.Tax.Kind) != cnab.GPS { // whose NIT or CEI may end in zeros of its own
			p.Tax.TaxpayerID = unpadded(p.Tax.TaxpayerID)
		}
	}
	return p
}

// withoutLoneHyphen drops a hyphen that stands for no check digit.
func withoutLoneHyphen(number string) string { return strings.TrimRight(number, "- \u00a0") }

func unpadded(taxID string) string {
	if bare, ok := cnab.ParsePaddedTaxID(taxID); ok {
		return bare
	}
	return taxID
}

// respelledPeriod gives a DARF's day or another tax's month. What it cannot
// read is returned as written, so that the refusal quotes the original text.
func respelledPeriod(kind cnab.TaxKind, written string) string {
	year, month, day := periodParts(plainText(written))
	if year == "" {
		return written
	}
	period := fmt.Sprintf("%s-%02s", year, month)
	first, err := time.Parse("2006-01", period)
	switch {
	case !isDARF(kind) && day == "" && monthPattern.MatchString(period):
		return period
	case err != nil:
		return written
	case day == "":
		return first.AddDate(0, 1, -1).Format(time.DateOnly) // A DARF names a month by its last day.
	}
	date := fmt.Sprintf("%s-%02s", period, day)
	_, err = time.Parse(time.DateOnly, date)
	switch {
	case err != nil:
		return written
	case isDARF(kind):
		return date
	case slices.Contains(vehicleTaxes, kind):
		return written // A day in January may be for the tax of either year.
	}
	return period
}

// periodParts reads the day before the month, as every Brazilian tax slip does.
func periodParts(s string) (year, month, day string) {
	for _, pattern := range []*regexp.Regexp{dayFirst, bareDay} {
		if m := pattern.FindStringSubmatch(s); m != nil {
			return m[3], m[2], m[1]
		}
	}
	for _, pattern := range []*regexp.Regexp{monthFirst, bareMonth} {
		if m := pattern.FindStringSubmatch(s); m != nil {
			return m[2], m[1], ""
		}
	}
	if m := yearFirst.FindStringSubmatch(s); m != nil {
		return m[1], m[2], m[3]
	}
	if m := monthLast.FindStringSubmatch(s); m != nil {
		return m[1], m[2], ""
	}
	return "", "", ""
}
