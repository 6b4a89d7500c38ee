package bankdouble

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"
)

type file struct {
	bank            string
	codes           *codes
	header, trailer record
}

type lot struct {
	file            *file
	header, trailer record
}

// parse reads a remessa, and checks its counts and sums as a bank does.
func parse(remessa []byte) (*file, []*Order, error) {
	var records []record
	for line := range bytes.Lines(slices.Clone(remessa)) {
		if len(line) != 242 || !bytes.HasSuffix(line, []byte("\r\n")) {
			return nil, nil, fmt.Errorf("line %d is not 240 bytes and CRLF", len(records)+1)
		}
		records = append(records, line[:240])
	}
	if len(records) < 2 || records[0].cut(4, 8) != "00000" || records[0].cut(143, 143) != "1" {
		return nil, nil, errors.New("not a remessa")
	}
	f := &file{bank: records[0].cut(1, 3), header: records[0], trailer: records[len(records)-1]}
	if f.codes = codesByBank[f.bank]; f.codes == nil {
		return nil, nil, fmt.Errorf("the double does not play bank %s", f.bank)
	}
	var orders []*Order
	var lots int64
	for rest := records[1 : len(records)-1]; len(rest) > 0; {
		lots++
		end := slices.IndexFunc(rest, func(r record) bool { return r.cut(8, 8) == "5" })
		if end < 2 || rest[0].cut(8, 9) != "1C" || rest[0].number(4, 7) != lots {
			return nil, nil, fmt.Errorf("lot %d lacks its header, its payments or its trailer", lots)
		}
		inLot, err := parseLot(&lot{f, rest[0], rest[end]}, rest[1:end])
		if err != nil {
			return nil, nil, fmt.Errorf("lot %d: %w", lots, err)
		}
		orders, rest = append(orders, inLot...), rest[end+1:]
	}
	if f.trailer.cut(4, 8) != "99999" || f.trailer.number(18, 23) != lots || f.trailer.number(24, 29) != int64(len(records)) {
		return nil, nil, errors.New("the file's trailer is missing, or its counts are wrong")
	}
	return f, orders, nil
}

func parseLot(l *lot, details []record) ([]*Order, error) {
	var orders []*Order
	var sum int64
	for _, r := range details {
		c, opens := columnsOf(r)
		if r.cut(8, 8) != "3" || !opens && len(orders) == 0 {
			return nil, errors.New("a record belongs to no payment")
		}
		if !opens {
			o := orders[len(orders)-1]
			o.records = append(o.records, r)
			if key := r.text(128, 226); l.header.cut(12, 13) == "45" && r.cut(14, 14) == "B" && r.cut(15, 16) != "05" && key != "" {
				o.Destination = key
			}
			continue
		}
		date, err := time.Parse("02012006", r.cut(c.date.from, c.date.to))
		o := &Order{
			NSA: int(l.file.header.number(158, 163)), Account: l.file.bank + " " + l.header.cut(53, 72),
			SeuNumero: r.text(c.seuNumero.from, c.seuNumero.to), Payee: r.text(c.payee.from, c.payee.to),
			Destination: r.text(c.destination.from, c.destination.to), Date: date, AmountCents: r.number(c.amount.from, c.amount.to),
			lot: l, records: []record{r},
		}
		if err != nil || o.AmountCents <= 0 || r.cut(15, 15) != "0" {
			return nil, fmt.Errorf("record %s is no inclusion with a date and an amount", r.cut(9, 13))
		}
		orders, sum = append(orders, o), sum+o.AmountCents
	}
	if at := sumOf(details[0]); l.trailer.number(18, 23) != int64(len(details)+2) || l.trailer.number(at.from, at.to) != sum {
		return nil, errors.New("the trailer's count or sum is wrong")
	}
	return orders, nil
}
