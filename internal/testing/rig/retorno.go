package rig

import (
	"strconv"
	"strings"
	"testing"
)

// A RetornoOrder is one order in a retorno.
type RetornoOrder struct {
	Movement, Reference, BankReference, Date, Code string
	Cents                                          int64
}

// ParseRetorno reads a retorno in FEBRABAN's columns with no help from the
// code that wrote it, and fails unless its trailers add up.
func ParseRetorno(t testing.TB, content string) []RetornoOrder {
	t.Helper()
	lines := strings.Split(content, "\r\n")
	Equal(t, "what follows the last line end", lines[len(lines)-1], "")
	lines = lines[:len(lines)-1]
	var orders []RetornoOrder
	var lots, lotStart int
	var sum int64
	for i, line := range lines {
		if len(line) != 240 {
			t.Fatalf("line %d has %d columns", i+1, len(line))
		}
		at := func(from, to int) string { return strings.TrimSpace(line[from-1 : to]) }
		number := func(from, to int) int64 {
			n, err := strconv.ParseInt(line[from-1:to], 10, 64)
			Must(t, err)
			return n
		}
		order := func(reference, bankReference, date, amount int) {
			orders = append(orders, RetornoOrder{at(15, 17), at(reference, reference+19), at(bankReference, bankReference+19),
				at(date, date+7), at(231, 240), number(amount, amount+14)})
			sum += number(amount, amount+14)
		}
		kind := at(8, 8) + at(14, 14)
		switch {
		case kind[0] == '0':
			Equal(t, "remessa or retorno code", at(143, 143), "2")
		case kind[0] == '1':
			lots, lotStart, sum = lots+1, i, 0
		case kind == "3A":
			order(74, 135, 155, 120)
		case kind == "3J" && at(15, 15) != "":
			order(183, 203, 145, 153)
		case kind == "3O":
			order(123, 143, 100, 108)
		case kind == "3N":
			order(18, 38, 88, 96)
		case kind[0] == '5' && (number(18, 23) != int64(i-lotStart+1) || number(24, 41) != sum),
			kind[0] == '9' && (number(18, 23) != int64(lots) || number(24, 29) != int64(len(lines))):
			t.Fatalf("the trailer on line %d does not add up", i+1)
		}
	}
	Equal(t, "the last record's type", lines[len(lines)-1][7:8], "9")
	return orders
}

// Codes returns the orders' occurrence codes, separated by spaces.
func Codes(orders []RetornoOrder) string {
	var codes []string
	for _, o := range orders {
		codes = append(codes, o.Code)
	}
	return strings.Join(codes, " ")
}
