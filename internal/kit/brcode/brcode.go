// Package brcode builds and verifies the text inside a PIX QR code.
package brcode

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// MaxStaticTxID is the longest txid that a static code can carry.
const MaxStaticTxID = 25

// NoTxID is what a code has in place of a txid.
const NoTxID = "***"

const (
	checksumLength = 4
	pixScheme      = "br.gov.bcb.pix"
)

// Is reports whether s is meant as a whole BR Code.
func Is(s string) bool { return strings.HasPrefix(s, "000201") && len(s) > 40 }

// Valid reports whether code is a whole BR Code with the right checksum.
func Valid(code string) bool {
	if !Is(code) {
		return false
	}
	body, sum := code[:len(code)-checksumLength], code[len(code)-checksumLength:]
	return strings.HasSuffix(body, "6304") && strings.EqualFold(sum, checksum(body))
}

// IsDynamic reports whether a code's target is a URL rather than a key.
func IsDynamic(target string) bool {
	return strings.Contains(target, "/") && !strings.Contains(target, "@")
}

// Target returns the key or the URL inside a whole BR Code. Anything else is returned as it is.
func Target(code string) string {
	if !Is(code) {
		return code
	}
	// A PIX account may be under any of the ids that EMV keeps for merchants' accounts.
	for id, account := range fields(code) {
		if id < "26" || id > "51" {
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
