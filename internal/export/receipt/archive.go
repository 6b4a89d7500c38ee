package receipt

import (
	"archive/zip"
	"io"
	"iter"

	"github.com/remessa/remessa/internal/payment/calendar"
)

// WriteArchive streams a zip with a PDF for each receipt. After an error the zip is left
// without its end, so that nothing opens it.
func WriteArchive(w io.Writer, receipts iter.Seq2[*Receipt, error]) error {
	archive := zip.NewWriter(w)
	for r, err := range receipts {
		if err != nil {
			return err
		}
		file, err := archive.CreateHeader(&zip.FileHeader{Name: r.FileName(), Method: zip.Deflate, Modified: r.At.In(calendar.SaoPaulo)})
		if err != nil {
			return err
		}
		if err := r.WritePDF(file); err != nil {
			return err
		}
	}
	return archive.Close()
}
