package cnab

import (
	"bufio"
	"errors"
	"io"
	"math"
)

// ErrFileFull means that one more order would overflow the file trailer's
// counts. The order was not written: close the file and start another.
var ErrFileFull = errors.New("cnab: the file is full")

var errNoOutput = errors.New("cnab: there is nothing to write to: give an io.Writer to the writer's constructor")

// A frame writes the structure around orders: lots, numbering and trailers.
type frame struct {
	*dialect
	out  *bufio.Writer
	bank string
	err  error
	// trailerPresets go in a lot's trailer, by its segment.
	trailerPresets map[byte][]preset

	records, lots int
	lot           *lotTotals
	lastNumber    int
}

type lotTotals struct {
	product                   product
	number                    int
	details, sequence         int
	sumCents                  int64
	principalCents, restCents int64
}

func newFrame(w io.Writer, bank string) frame {
	f := frame{dialect: dialectOf(bank), out: bufio.NewWriterSize(w, 64<<10), bank: bank}
	if w == nil {
		f.err = errNoOutput
	}
	return f
}

// failure returns what keeps anything more from being written, also for the zero frame.
func (f *frame) failure() error {
	if f.out == nil {
		return errNoOutput
	}
	return f.err
}

// room reports whether an order of n records needs a new lot, or cannot fit.
func (f *frame) room(n int, sameLot bool) (newLot bool, err error) {
	newLot = f.lot == nil || !sameLot || f.lot.details+n > maxLotDetails
	need := n + 2 // and the two trailers
	if newLot {
		need += 2
	}
	if f.records+need > MaxRecords || newLot && f.lots == maxLots {
		return false, ErrFileFull
	}
	return newLot, f.err
}

// canSum reports whether the open lot's trailer has the digits for one more amount.
func (f *frame) canSum(cents int64) bool {
	return f.lot != nil && f.lot.sumCents+cents < int64(math.Pow10(f.sumField(f.lot.product).width()))
}

func (f *frame) emit(d *draft, kind byte, lot int) {
	d.set(bankCode, f.bank)
	d.setNumber(lotNumber, int64(lot))
	d.columns[recordType.From-1] = kind
	if f.err == nil {
		f.err = d.err
	}
	if f.err == nil {
		_, _ = f.out.Write(d.columns[:]) // A bufio.Writer keeps its error for the next call.
		_, f.err = f.out.WriteString("\r\n")
	}
	f.records++
}

// openLot gives the lot the wanted number if that keeps the numbers rising.
func (f *frame) openLot(header *draft, p product, wanted int) {
	f.closeLot()
	f.lots++
	f.lastNumber = max(f.lastNumber+1, wanted)
	f.lot = &lotTotals{product: p, number: f.lastNumber}
	f.emit(header, typeLotHeader, f.lot.number)
}

func (f *frame) emitOrder(o *Order, drafts []draft) {
	lot := f.lot
	for i := range drafts {
		if i == 0 || !f.repeatsSequence {
			lot.sequence++
		}
		drafts[i].setNumber(lotSequence, int64(lot.sequence))
		f.emit(&drafts[i], typeDetail, lot.number)
	}
	lot.details += len(drafts)
	lot.sumCents += o.AmountCents
	if o.Tax != nil && o.Tax.PrincipalCents > 0 {
		lot.principalCents += o.Tax.PrincipalCents
		lot.restCents += o.Tax.OtherEntitiesCents
	} else {
		lot.principalCents += o.AmountCents
	}
}

func (f *frame) closeLot() {
	lot := f.lot
	if lot == nil {
		return
	}
	d := draftFrom(blankRecord)
	d.setNumber(f.lotTrailer.records, int64(lot.details+2))
	if t := f.taxTrailer; lot.product == productTax && t.total.exists() {
		d.setNumber(t.principal, lot.principalCents)
		d.setNumber(t.otherEntities, lot.restCents)
		d.setNumber(t.additions, max(0, lot.sumCents-lot.principalCents-lot.restCents))
	} else {
		d.zero(f.lotTrailer.quantity)
	}
	d.setNumber(f.sumField(lot.product), lot.sumCents)
	d.preset(f.trailerPresets[lot.product.segment()])
	f.emit(&d, typeLotTrailer, lot.number)
	f.lot = nil
}

func (f *frame) close() error {
	if err := f.failure(); err != nil {
		return err
	}
	f.closeLot()
	d := draftFrom(blankRecord)
	d.setNumber(f.fileTrailer.lots, int64(f.lots))
	d.setNumber(f.fileTrailer.records, int64(f.records+1))
	d.zero(f.fileTrailer.reconciliations)
	f.emit(&d, typeFileTrailer, 9999)
	if f.err != nil {
		return f.err
	}
	return f.out.Flush()
}
