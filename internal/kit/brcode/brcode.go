// Package brcode builds and verifies the text inside a PIX QR code.
package brcode

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/message"
)

// MaxStaticTxID is the longest txid that a static code can carry.
const MaxStaticTxID = 25

// Start is how every code begins.
const Start = "000201"

// NoTxID is what a code has in place of a txid.
const NoTxID = "***"

const (
	checksumLength = 4
	pixScheme      = "br.gov.bcb.pix"
)

var (
	amountPattern = regexp.MustCompile(`^\d{0,13}(\.\d{0,2})?$`)
	errMalformed  = message.Errorf("the BR Code cannot be read to its end, so its amount is not known: ask the payee for another code, or for a key")
)

// Is reports whether s is meant as a whole BR Code.
func Is(s string) bool { return strings.HasPrefix(s, Start) && len(s) > 40 }

// Verify says why a BR Code cannot be paid. One that is read only in part could hide its amount.
func Verify(code string) error {
	if !Is(code) || !strings.EqualFold(code[len(code)-checksumLength:], checksum(code[:len(code)-checksumLength])) {
		return message.Errorf("the BR Code's checksum is wrong")
	}
	if !parsesToEnd(code) || valueOf(code, "63") != code[len(code)-checksumLength:] {
		return errMalformed
	}
	for id, value := range fields(code) {
		switch {
		case (isAccount(id) || id == "62") && !parsesToEnd(value):
			return errMalformed
		case id == "53" && value != "986", id == "54" && !amountPattern.MatchString(value):
			return message.Errorf("the BR Code's amount is not written in reais, as in 59.00: ask the payee for another code")
		}
	}
	if Target(code) == code {
		return message.Errorf("the BR Code has no PIX key or URL")
	}
	return nil
}

// parsesToEnd reports whether a text is nothing but fields, each with an id of its own.
func parsesToEnd(text string) bool {
	seen, left := map[string]bool{}, utf8.RuneCountInString(text)
	for id, value := range fields(text) {
		if seen[id] {
			return false
		}
		seen[id] = true
		left -= 4 + utf8.RuneCountInString(value)
	}
	return left == 0
}

// isAccount reports whether an id is one of those that EMV keeps for merchants' accounts.
func isAccount(id string) bool { return id >= "26" && id <= "51" }

// IsDynamic reports whether a code's target is a URL rather than a key.
func IsDynamic(target string) bool {
	return strings.Contains(target, "/") && !strings.Contains(target, "@")
}

// Target returns the key or the URL inside a whole BR Code. Anything else is returned as it is.
func Target(code string) string {
	if !Is(code) {
		return code
	}
	for id, account := range fields(code) {
		if !isAccount(id) {
			continue
		}
		parts := maps.Collect(fields(account))
		if strings.EqualFold(parts["00"], pixScheme) {
			return cmp.Or(parts["01"], strings.TrimPrefix(parts["25"], "https://"), code)
		}
	}
	return code
}

// AmountCents returns the amount that a whole BR Code states, or zero.
func AmountCents(code string) int64 {
	reais, cents, _ := strings.Cut(valueOf(code, "54"), ".")
	if len(cents) > 2 {
		return 0
	}
	amount, err := strconv.ParseUint(reais+(cents + "00")[:2], 10, 63)
	if err != nil {
		return 0
	}
	return int64(amount)
}

// TxID returns the txid that a whole BR Code states, or nothing.
func TxID(code string) string {
	if txid := valueOf(valueOf(code, "62"), "05"); txid != NoTxID {
		return txid
	}
	return ""
}

func valueOf(text, wanted string) string {
	for id, value := range fields(text) {
		if id == wanted {
			return value
		}
	}
	return ""
}

// fields yields the id and the value of each field, up to the first that is malformed.
func fields(text string) iter.Seq2[string, string] {
	return func(yield func(id, value string) bool) {
		for rest := []rune(text); len(rest) >= 4; {
			length, err := strconv.ParseUint(string(rest[2:4]), 10, 8)
			end := 4 + int(length)
			if err != nil || end > len(rest) || !yield(string(rest[:2]), string(rest[4:end])) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Build makes the code for a key or a dynamic code's URL. CNAB carries no city,
// and none is checked when paying.
func Build(target, txid, name string, amountCents int64) string {
	code, account, amount := field("00", "01"), field("01", target), ""
	if IsDynamic(target) {
		code, account, txid = code+field("01", "12"), field("25", target), ""
	} else if amountCents > 0 {
		amount = field("54", fmt.Sprintf("%d.%02d", amountCents/100, amountCents%100))
	}
	if txid == "" {
		txid = NoTxID
	}
	code += field("26", field("00", pixScheme)+account) + field("52", "0000") + field("53", "986") + amount +
		field("58", "BR") + field("59", plainName(name)) + field("60", "BRASILIA") + field("62", field("05", txid)) + "6304"
	return code + checksum(code)
}

func field(id, value string) string { return fmt.Sprintf("%s%02d%s", id, len(value), value) }

func plainName(name string) string {
	const limit = 25
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, norm.NFD.String(name))
	name = strings.TrimSpace(name[:min(len(name), limit)])
	if name == "" {
		return "N"
	}
	return name
}

// checksum is CRC-16/CCITT-FALSE.
func checksum(s string) string {
	crc := uint16(0xffff)
	for _, b := range []byte(s) {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
	}
	return fmt.Sprintf("%04X", crc)
}
