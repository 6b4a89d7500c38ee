package bankdouble

import (
	"fmt"
	"strconv"
	"strings"
)

// A record is 240 bytes. Positions count from 1 and include both ends, as in the manuals.
type record []byte

func (r record) cut(from, to int) string  { return string(r[from-1 : to]) }
func (r record) text(from, to int) string { return strings.TrimSpace(r.cut(from, to)) }

// number returns -1 for what is not one, which no count or sum then agrees with.
func (r record) number(from, to int) int64 {
	n, err := strconv.ParseInt(r.cut(from, to), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

func (r record) put(from, to int, s string) { copy(r[from-1:to], fmt.Sprintf("%-*s", to-from+1, s)) }

func (r record) putNumber(from, to int, n int64) { r.put(from, to, fmt.Sprintf("%0*d", to-from+1, n)) }

const (
	bb        = "001"
	santander = "033"
	bradesco  = "237"
	itau      = "341"
	sicoob    = "756"
)

const paid = "00"

// codes are the occurrences that differ by bank.
type codes struct {
	copy, unauthorised, noFunds, cancelled, returned string
	// refusedLot goes on each lot of a refused file, and inRefusedFile on each of its payments.
	// Santander has neither, since its file header has room for codes.
	refusedLot, inRefusedFile string
}

var codesByBank = map[string]*codes{
	bb:        {copy: "BB", unauthorised: "BD", noFunds: "01", cancelled: "BF", returned: "H4", refusedLot: "HI", inRefusedFile: "HI"},
	santander: {copy: "AJ", unauthorised: "B1", noFunds: "01", cancelled: "BF", returned: "ZAZ7"},
	bradesco:  {copy: "BB", unauthorised: "BD", noFunds: "01", cancelled: "BF", returned: "H4", refusedLot: "HI", inRefusedFile: "HI"},
	itau:      {copy: "NI", unauthorised: "BD", noFunds: "SS", cancelled: "CE", returned: "DV", refusedLot: "HM", inRefusedFile: "HM"},
	sicoob:    {copy: "BS", unauthorised: "PD", noFunds: "01", cancelled: "BF", returned: paid, refusedLot: "AJ", inRefusedFile: "AJ"},
}

type span struct{ from, to int }

// columns say where a payment's first record has what the bank needs.
type columns struct{ seuNumero, nossoNumero, date, amount, payee, destination span }

var (
	febraban = map[string]columns{
		"A": {span{74, 93}, span{135, 154}, span{94, 101}, span{120, 134}, span{44, 73}, span{21, 43}},
		"J": {span{183, 202}, span{203, 222}, span{145, 152}, span{153, 167}, span{62, 91}, span{18, 61}},
		"O": {span{123, 142}, span{143, 162}, span{100, 107}, span{108, 122}, span{62, 91}, span{18, 61}},
		"N": {span{18, 37}, span{38, 57}, span{88, 95}, span{96, 110}, span{1, 0}, span{111, 132}},
	}
	sispag = map[string]columns{
		"A": {span{74, 93}, span{135, 149}, span{94, 101}, span{120, 134}, span{44, 73}, span{21, 43}},
		"J": {span{183, 202}, span{216, 230}, span{145, 152}, span{153, 167}, span{62, 91}, span{18, 61}},
		"O": {span{175, 194}, span{216, 230}, span{137, 144}, span{122, 136}, span{66, 95}, span{18, 65}},
	}
	// sispagTaxes has the amount and the date of Itaú's segment N, by the kind of tax at 18-19.
	sispagTaxes = map[string][2]span{
		"01": {{86, 99}, {100, 107}}, "02": {{106, 119}, {128, 135}}, "03": {{106, 119}, {128, 135}},
		"05": {{125, 138}, {147, 154}}, "07": {{95, 108}, {117, 124}}, "08": {{95, 108}, {117, 124}},
		"11": {{152, 165}, {144, 151}},
	}
)

// columnsOf reports false for a segment that only adds to the payment before it.
func columnsOf(r record) (columns, bool) {
	segment := r.cut(14, 14)
	if segment == "J" && r.cut(18, 19) == "52" && strings.Trim(r.cut(18, 61), "0123456789") != "" {
		return columns{}, false
	}
	if r.cut(1, 3) != itau {
		c, ok := febraban[segment]
		return c, ok
	}
	if tax, ok := sispagTaxes[r.cut(18, 19)]; ok && segment == "N" {
		return columns{span{196, 215}, span{216, 230}, tax[1], tax[0], span{1, 0}, span{18, 39}}, true
	}
	c, ok := sispag[segment]
	return c, ok
}

// sumOf says where a lot's trailer has its total, given one of its payments.
func sumOf(payment record) span {
	if payment.cut(1, 3) == itau && payment.cut(14, 14) == "N" {
		return span{66, 79}
	}
	return span{24, 41}
}
