package bankdouble

import (
	"bytes"
	"slices"
	"time"
)

// An answer is what a retorno says of one order.
type answer struct {
	order *Order
	codes string
}

// groupBy keeps the order in which each key first appears.
func groupBy[Key comparable](answers []answer, keyOf func(*Order) Key) [][]answer {
	var groups [][]answer
	index := map[Key]int{}
	for _, a := range answers {
		i, seen := index[keyOf(a.order)]
		if !seen {
			i, index[keyOf(a.order)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], a)
	}
	return groups
}

// arrange divides answers into reports, and each report into lots.
func arrange(answers []answer, regroup bool) (reports [][][]answer) {
	// With a B and a Z, a payment has three records, and a lot has room for 99,999.
	const perLot = 30_000
	byReport := groupBy(answers, func(o *Order) *file { return o.lot.file })
	if regroup {
		slices.Reverse(answers)
		byReport = groupBy(answers, func(o *Order) string { return o.Account + o.lot.file.header.cut(33, 52) })
	}
	for _, inReport := range byReport {
		byLot := groupBy(inReport, func(o *Order) *lot { return o.lot })
		if regroup {
			byLot = groupBy(inReport, func(o *Order) string { return o.lot.header.cut(10, 13) })
		}
		var lots [][]answer
		for _, inLot := range byLot {
			lots = slices.AppendSeq(lots, slices.Chunk(inLot, perLot))
		}
		reports = append(reports, lots)
	}
	return reports
}

// acknowledgement echoes a remessa, with its own NSA, date and time.
func acknowledgement(f *file, answers []answer, refused bool) []byte {
	header, lotCodes := slices.Clone(f.header), ""
	if refused {
		lotCodes = f.codes.refusedLot
		if f.bank == santander {
			header.put(231, 240, "HI")
		}
	}
	return write(header, groupBy(answers, func(o *Order) *lot { return o.lot }), lotCodes)
}

// report has an NSA of the bank's own, which may well be that of some remessa.
func report(lots [][]answer, nsa int, now time.Time) []byte {
	header := slices.Clone(lots[0][0].order.lot.file.header)
	header.put(144, 157, now.In(time.FixedZone("Brasília", -3*60*60)).Format("02012006150405"))
	header.putNumber(158, 163, int64(nsa))
	return write(header, lots, "")
}

func write(header record, lots [][]answer, lotCodes string) []byte {
	header.put(143, 143, "2")
	if header.cut(1, 3) == bb {
		header.put(181, 191, "PROCESSAM")
	}
	records := []record{header}
	for i, answers := range lots {
		for _, r := range writeLot(answers, lotCodes) {
			r.putNumber(4, 7, int64(i+1))
			records = append(records, r)
		}
	}
	trailer := slices.Clone(lots[0][0].order.lot.file.trailer)
	trailer.putNumber(18, 23, int64(len(lots)))
	trailer.putNumber(24, 29, int64(len(records)+1))

	var retorno []byte
	for _, r := range append(records, trailer) {
		retorno = append(append(retorno, r...), "\r\n"...)
	}
	return retorno
}

func writeLot(answers []answer, codes string) []record {
	first := answers[0].order
	header, trailer := slices.Clone(first.lot.header), slices.Clone(first.lot.trailer)
	header.put(231, 240, codes)
	trailer.put(231, 240, codes)
	records := []record{header}
	var sequence, sum int64
	for _, a := range answers {
		for i, r := range a.records() {
			// At Itaú, a payment's other segments repeat its number.
			if i == 0 || first.lot.file.bank != itau {
				sequence++
			}
			r.putNumber(9, 13, sequence)
			records = append(records, r)
		}
		sum += a.order.AmountCents
	}
	at := sumOf(first.records[0])
	trailer.putNumber(18, 23, int64(len(records)+1))
	trailer.putNumber(at.from, at.to, sum)
	return append(records, trailer)
}

// records echoes the order as it stands now.
func (a answer) records() []record {
	o, bank := a.order, a.order.lot.file.bank
	var records []record
	for _, r := range o.records {
		records = append(records, slices.Clone(r))
	}
	head := records[0]
	c, _ := columnsOf(head)
	head.put(c.nossoNumero.from, c.nossoNumero.to, o.NossoNumero)
	head.put(231, 240, a.codes)
	// Banks fill in the real date and amount of unpaid orders too.
	if head.cut(14, 14) == "A" && o.State != Refused {
		head.put(155, 162, head.cut(c.date.from, c.date.to))
		head.putNumber(163, 177, o.AmountCents)
	}
	if o.State == Returned && bank != itau {
		head.put(15, 17, "333")
	}
	if o.State == Paid {
		records = append(records, authentication(o))
	}
	return records
}

func authentication(o *Order) record {
	z := record(bytes.Repeat([]byte(" "), 240))
	z.put(1, 14, o.records[0].cut(1, 13)+"Z")
	z.put(15, 78, o.Authentication)
	if o.lot.file.bank == itau {
		z.put(79, 98, o.SeuNumero)
		z.put(104, 118, o.NossoNumero)
	} else {
		z.put(79, 103, "P"+o.NossoNumero)
		z.put(231, 240, paid)
	}
	return z
}
