package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/cnabfile"
	"github.com/remessa/remessa/ingest/format/jsonbatch"
	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// FormatOf tells how a file is written, and consumes none of it. It goes by content, since extensions mislead.
func FormatOf(r *bufio.Reader) payment.Format {
	const marksAndSpace = "\ufeff\xff\xfe\x00 \t\r\n"
	head, _ := r.Peek(r.Size()) // A read error is returned again by the next read.
	switch text := bytes.TrimLeft(head, marksAndSpace); {
	case len(text) > 0 && (text[0] == '{' || text[0] == '['):
		return payment.JSON
	case sheet.IsWorkbook(head):
		return payment.XLSX
	case sheet.IsCSV(head):
		return payment.CSV
	}
	return payment.CNAB
}

func newReader(r io.Reader, f payment.Format, options format.Options) format.Reader {
	switch f {
	case payment.JSON:
		return jsonbatch.NewReader(r, options)
	case payment.CSV:
		return sheet.NewCSVReader(r, options)
	case payment.XLSX:
		return sheet.NewXLSXReader(r, options)
	default:
		return cnabfile.NewReader(r, options)
	}
}

// ErrReadDifferently means that a stored spreadsheet is now rejected, or has another count or sum than it was accepted with.
var ErrReadDifferently = message.Errorf("this release reads its spreadsheet differently from the one that accepted it: cancel the batch, and send the file again")

// Items streams a stored batch's items, as they are read today.
func Items(file io.Reader, b *payment.Batch) iter.Seq2[splitter.Item, error] {
	return func(yield func(splitter.Item, error) bool) {
		for item, err := range splitter.Split(b.Batch, inputs(file, b)) {
			// A rail may compare a request with the first under its key, which an earlier release sent without this mark.
			item.Payroll = item.Payroll && b.Account != ""
			if !yield(item, err) {
				return
			}
		}
	}
}

func inputs(file io.Reader, b *payment.Batch) iter.Seq2[splitter.Input, error] {
	return func(yield func(splitter.Input, error) bool) {
		answers, err := url.ParseQuery(b.GivenAnswers)
		if err != nil {
			yield(splitter.Input{}, fmt.Errorf("read the batch's answers: %w", err))
			return
		}
		given := format.Given{Date: b.GivenDate, Answers: format.AnswersOf(answers)}
		reader := newReader(file, b.Format, format.Options{TakeTests: true, Given: given})
		rows := 0
		for row, err := range reader.Rows() {
			if rows++; err == nil && rows > b.Total && b.Format.IsSheet() {
				err = ErrReadDifferently
			}
			if err != nil {
				yield(splitter.Input{}, err)
				return
			}
			// A file may name its payer only after the payments, or not at all.
			switch b.Format {
			case payment.JSON:
				row.Payer = b.Debit.Of(b.Payer)
			case payment.CSV, payment.XLSX:
				row.Payer.TaxID = b.Payer
			}
			row.Payroll = row.Payroll || b.GivenPayroll
			if !yield(row.Input, nil) {
				return
			}
		}
		switch read := reader.Summary(); {
		case b.Format.IsSheet() && (len(read.Rejections) > 0 || read.Total != b.Total || read.AmountCents != b.AmountCents):
			yield(splitter.Input{}, ErrReadDifferently)
		case len(read.Rejections) > 0:
			yield(splitter.Input{}, errors.New("the file is no longer the one that was verified"))
		}
	}
}
