package receipt

import (
	"archive/zip"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
)

// perArchive is the most receipts in one zip, whose list of files stays in memory until its end.
const perArchive = 10_000

// WriteArchive streams a zip with a PDF for each receipt. If count, which is how many are
// expected, is above 10,000, it holds zips of 10,000 instead. After an error the zip is left
// without its end, so that nothing opens it.
func WriteArchive(w io.Writer, receipts iter.Seq2[*Receipt, error], count int) error {
	if count > perArchive {
		return writeParts(w, receipts, perArchive)
	}
	archive := zip.NewWriter(w)
	for r, err := range receipts {
		if err == nil {
			err = r.addTo(archive, zip.Deflate)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeParts compresses the parts, and not the receipts in them. That is smaller, and in a download
// that is cut off, the end of a part cannot be taken for the end of the whole.
func writeParts(w io.Writer, receipts iter.Seq2[*Receipt, error], perPart int) error {
	archive, written := zip.NewWriter(w), 0
	var part *zip.Writer
	for r, err := range receipts {
		if err != nil {
			return err
		}
		if part == nil {
			file, err := create(archive, fmt.Sprintf("%s-%03d.zip", r.Locale.Text("receipts"), written/perPart+1), zip.Deflate, r.At)
			if err != nil {
				return err
			}
			part = zip.NewWriter(file)
		}
		if err := r.addTo(part, zip.Store); err != nil {
			return err
		}
		if written++; written%perPart == 0 {
			if err := part.Close(); err != nil {
				return err
			}
			part = nil
		}
	}
	if part != nil {
		if err := part.Close(); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (r *Receipt) addTo(archive *zip.Writer, method uint16) error {
	file, err := create(archive, r.FileName(), method, r.At)
	if err != nil {
		return err
	}
	return r.WritePDF(file)
}

func create(archive *zip.Writer, name string, method uint16, at time.Time) (io.Writer, error) {
	return archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: at.In(calendar.SaoPaulo)})
}
