// Package receipt writes the PDF that says a payment was made. It states only what the
// journal knows, and in the institution's name: the bank's own receipt is the bank's to give.
package receipt

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// An Issuer is what is the same on every receipt of one download.
type Issuer struct {
	// Institution is the name of whoever runs the daemon, or empty.
	Institution string
	// PayingBank is set on a rail that pays from its own account, whatever account a batch names.
	PayingBank string
	Sandbox    bool
	Locale     locale.Locale
	At         time.Time
}

// A Receipt is what is known of one settled payment.
type Receipt struct {
	Issuer
	Entry   *payment.Entry
	Details splitter.Details
	// PayerName is empty unless the batch's account or its file has it.
	PayerName string
	// DayOnly means that a person or a retorno gave the date, so the time in the entry's SettledAt is a guess.
	DayOnly bool
}

// maxNameLetters keeps a path short enough for Windows, once the archive is unpacked.
const maxNameLetters = 40

// FileName names the payee and the nosso número, which no other payment has.
func (r *Receipt) FileName() string {
	words := []string{r.Locale.Text("receipt")}
	if payee := plainName(cmp.Or(r.Details.Payment.Payee.Name, r.Entry.Reference)); payee != "" {
		words = append(words, payee)
	}
	name := fmt.Sprint(strings.Join(words, "-"), "-", r.Entry.BankReference())
	if r.Sandbox {
		name += ".sandbox"
	}
	return name + ".pdf"
}

// plainName keeps what every file system and mail program takes: "João D'Ávila" is Joao-D-Avila.
func plainName(name string) string {
	words := strings.FieldsFunc(withoutAccents(name), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	name = strings.Join(words, "-")
	return strings.TrimSuffix(name[:min(len(name), maxNameLetters)], "-")
}

func withoutAccents(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(s))
}
