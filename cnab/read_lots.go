package cnab

import "github.com/remessa/remessa/message"

// openLot is a lot whose trailer has not come yet.
type openLot struct {
	*Lot
	records, orders int
	sequence        int64
	// Itaú sums only the inclusions, and the others everything.
	sumCents, includedCents int64
	// unsummed is set once an amount could not be read.
	unsummed bool
	// oddLine is a payment's line of the wrong length, which may explain a wrong sum.
	oddLine int
}

func (l *openLot) header() *Lot {
	if l == nil {
		return nil
	}
	return l.Lot
}

func (r *Reader) opensOrder(rec *record) bool {
	switch rec.segment() {
	case 'A', 'N', 'O':
		return true
	case 'J':
		return !r.dialect.isJ52(rec)
	}
	return false
}

func (r *Reader) continuesOrder(rec *record) bool {
	return rec.kind() == typeDetail && !r.opensOrder(rec)
}

func (r *Reader) inLot(rec *record) bool {
	if r.lot == nil {
		r.reject(rec.mismatch(recordType, CodeLot, message.New("a lot header (type 1) before this record")))
		return false
	}
	if rec.raw(lotNumber) != r.lot.record.raw(lotNumber) {
		r.reject(rec.mismatch(lotNumber, CodeLotSequence, message.New("the lot header's number, %s", r.lot.record.raw(lotNumber))))
	}
	r.lot.records++
	return true
}

func (r *Reader) takeDetail(rec *record) {
	if !r.inLot(rec) {
		return
	}
	opens := r.opensOrder(rec)
	sequence, _ := rec.number(lotSequence)
	inTurn := sequence == r.lot.sequence+1 || sequence == r.lot.sequence && !opens
	if !inTurn && r.firstTime(oddSequence) {
		r.note(rec.mismatch(lotSequence, "", message.New("%05d; payments are told apart by line", r.lot.sequence+1)))
	}
	r.lot.sequence = sequence

	switch {
	case !opens && len(r.order.records) == 0:
		r.reject(rec.mismatch(segmentCode, CodeSegment, message.New("A, J, N or O: this segment follows no payment")))
	case len(r.order.records) == maxRecordsPerOrder:
		r.stop(rec.problem(segmentCode, CodeSegment, message.New("the payment has more than 1,000 segments")))
	default:
		r.order.records = append(r.order.records, *rec)
	}
}

// closeOrder decodes the records gathered, and adds them to the sums. It
// reports false if they make no order.
func (r *Reader) closeOrder() bool {
	o, lot := &r.order, r.lot
	head := &o.records[0]
	r.summary.Orders++
	lot.orders++
	*o = Order{Sequence: r.summary.Orders, Line: head.line, Lot: lot.Lot, records: o.records}
	if head.saved != RecordLength && lot.oddLine == 0 {
		lot.oddLine = head.line
	}

	if p, ok := r.decoder.decode(r.dialect, o); !ok {
		r.reject(p)
		lot.unsummed = true
		return false
	}
	if o.AmountCents > MaxTotalCents-r.summary.AmountCents {
		r.stop(head.problem(Field{}, CodeAmount, message.New("the file's amounts add up to more than 18 digits")))
		return false
	}
	r.summary.AmountCents += o.AmountCents
	lot.sumCents += o.AmountCents
	if o.Action.Includes() {
		lot.includedCents += o.AmountCents
	}
	return true
}

func (r *Reader) takeLotTrailer(rec *record) {
	if !r.inLot(rec) {
		return
	}
	lot := r.lot
	r.lot = nil
	if r.answers != nil {
		r.answers.takeLotTrailer(rec)
	}
	r.verifyCount(rec, r.dialect.lotTrailer.records, lot.records, message.New("records, its header and trailer included"))

	field := r.dialect.sumField(lot.product)
	sum, ok := rec.number(field)
	if !ok || !lot.unsummed && sum != lot.sumCents && sum != lot.includedCents {
		expected := message.New("%0*d, the sum in cents of the lot's payments", field.width(), lot.sumCents)
		if lot.oddLine > 0 {
			expected = message.New("%s (line %d does not have 240 columns, so its amount may be shifted)", expected, lot.oddLine)
		}
		r.reject(rec.mismatch(field, CodeTotals, expected))
	}
	if lot.orders == 0 {
		r.note(rec.problem(Field{}, "", message.New("lot %d has no payments", lot.Number)))
	}
}

func (r *Reader) takeFileTrailer(rec *record) {
	r.ended = true
	if r.retorno {
		return
	}
	l := &r.dialect.fileTrailer
	if r.lot != nil {
		r.reject(rec.mismatch(recordType, CodeLot, message.New("the trailer of lot %d", r.lot.Number)))
	}
	if rec.raw(lotNumber) != "9999" {
		r.note(rec.mismatch(lotNumber, "", message.New("9999")))
	}
	// Some writers number lots from above 1, and give the last number as the count.
	if declared, _ := rec.number(l.lots); int(declared) == r.lastLot && r.lastLot > r.lots {
		r.note(rec.mismatch(l.lots, "", message.New("%06d; read as the last lot's number", r.lots)))
	} else {
		r.verifyCount(rec, l.lots, r.lots, message.New("lots"))
	}
	r.verifyCount(rec, l.records, r.records, message.New("records, headers and trailers included"))
	if r.summary.Orders == 0 && r.summary.soundSoFar() && r.answers == nil {
		r.reject(rec.problem(Field{}, CodeFile, message.New("the file has no payments")))
	}
}

func (r *Reader) verifyCount(rec *record, f Field, counted int, of message.Message) {
	if declared, ok := rec.number(f); !ok || int(declared) != counted {
		r.reject(rec.mismatch(f, CodeTotals, message.New("%06d: there are %d %s", counted, counted, of)))
	}
}
