// Package bacen knows the institutions that have a bank code, from the Banco Central do Brasil's
// public list of participants in the STR.
//
// participants.txt has each code and its ISPB, as github.com/guibranco/BancosBrasileiros (public
// domain) had compiled them on [ListDate]. The list is not for boletos, which may carry the code of
// a bank that was bought long ago.
package bacen

import (
	_ "embed"
	"slices"
	"strings"
)

// ListDate is the day of the list. To renew the list, rewrite participants.txt, with a code and an ISPB on
// each line, and set this date here and in the manual.
const ListDate = "2026-08-22"

//go:embed participants.txt
var participants string

var ispbsByCode, codesByISPB = index()

// cooperativeSystems share one code among cooperatives that each have an ISPB for PIX: Ailos,
// Credisis, Cresol, Unicred, Sicredi and Sicoob.
var cooperativeSystems = []string{"085", "097", "133", "136", "748", "756"}

func index() (ispbs, codes map[string]string) {
	ispbs, codes = map[string]string{}, map[string]string{}
	for line := range strings.Lines(participants) {
		code, ispb, _ := strings.Cut(strings.TrimSpace(line), " ")
		ispbs[code], codes[ispb] = ispb, code
	}
	return ispbs, codes
}

// ISPB returns the ISPB of the bank with a 3-digit code, or "" if the list has no such bank.
func ISPB(code string) string { return ispbsByCode[code] }

// Code returns the code of the bank with an 8-digit ISPB, or "" if the list has no such bank.
func Code(ispb string) string { return codesByISPB[ispb] }

// MayExist reports whether an ISPB is listed, or could be that of an institution that is newer
// than the list or has no code. An ISPB is the start of a CNPJ, and those below 00100000 were given
// out decades ago: 00000341 is a bank's code padded with zeros.
func MayExist(ispb string) bool { return Code(ispb) != "" || !strings.HasPrefix(ispb, "000") }

// Agree reports whether a code and an ISPB may be those of one institution.
func Agree(code, ispb string) bool {
	if listed := Code(ispb); listed != "" {
		return listed == code
	}
	return ISPB(code) == "" || slices.Contains(cooperativeSystems, code)
}
