package sheet

import (
	"archive/zip"
	"errors"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/message"
)

// contents is how near a sheet comes to being the one that is paid.
type contents int

const (
	nothing contents = iota
	otherContents
	headingsAlone
	headingsAndRows
)

// paymentSheet returns the one sheet in view that has payments. Failing that, it returns the
// likeliest, so that its faults are reported, or nil if all are empty.
func (w *workbook) paymentSheet(v visitor) (chosen *zip.File, err error) {
	var best contents
	var name string
	var inView []string
	for _, sheet := range w.outline.Sheets {
		part := w.sheets[sheet.ID]
		if part == nil { // It is a chart.
			continue
		}
		delete(w.sheets, sheet.ID)
		switch found, err := w.contentsOf(part); {
		case err != nil:
			return nil, err
		case found == nothing:
		case sheet.State != "" && sheet.State != "visible":
			v.visitUnreadSheet(message.New("the hidden sheet %q is not read", sheet.Name))
		case found == headingsAndRows && best == headingsAndRows:
			return nil, &unreadable{why: message.New("the sheets %q and %q both have payments: keep only the one that is to be paid", name, sheet.Name)}
		default:
			inView = append(inView, sheet.Name)
			if found > best {
				chosen, best, name = part, found, sheet.Name
			}
		}
	}
	for _, other := range inView {
		if other != name {
			v.visitUnreadSheet(message.New("the sheet %q is not read, since it has no rows under headings of payments", other))
		}
	}
	return chosen, nil
}

// contentsOf reads a sheet as far as its first payment.
func (w *workbook) contentsOf(part *zip.File) (contents, error) {
	trial := &Reader{maxPayments: 1, yield: func(*format.Row, error) bool { return false }}
	err := w.newScanner(trial).scan(part)
	var fault *unreadable
	switch {
	case errors.As(err, &fault) && fault.row == 0:
		return nothing, err
	case trial.columns == nil && len(trial.titles) == 0 && err == nil:
		return nothing, nil
	case trial.columns == nil:
		return otherContents, nil
	case err == nil && len(trial.summary.Rejections) == 0:
		return headingsAlone, nil
	}
	return headingsAndRows, nil
}
