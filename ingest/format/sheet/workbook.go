package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// MaxWorkbookPayments is the most that an XLSX file may have.
const MaxWorkbookPayments = 100_000

const (
	maxWorkbookBytes = 16 << 20
	maxUnpackedBytes = 128 << 20
	// These parts are kept in memory: the texts as they are, the others at many times their size.
	maxTextsBytes   = 32 << 20
	maxOutlineBytes = 1 << 20
	maxParts        = 2000

	zipSignature, zipEntrySignature = "PK\x03\x04", "PK\x01\x02"
	oleSignature                    = "\xd0\xcf\x11\xe0"

	workbookPart, relationsPart, stylesPart = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"
)

var (
	errDamaged  = &unreadable{message: "the workbook is damaged: open it in a spreadsheet program, and save it again"}
	errUnpacked = &unreadable{message: "the workbook unpacks to more than the limit (128 MiB, with 32 MiB of text and 1 MiB of styles): copy the payments to a new one, or save it as CSV"}
)

// IsWorkbook reports whether a file that starts so may be a workbook, of a kind that is read or not.
func IsWorkbook(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipSignature)) || bytes.HasPrefix(head, []byte(oleSignature))
}

// A workbook is an open XLSX file. excelize reads its outline: the sheets, the styles and the
// date system. The cells are streamed apart, since excelize gives a cell's type, format and
// formula only with the whole sheet in memory, and its row iterator passes over damage.
type workbook struct {
	parts   map[string]*zip.File
	outline *excelize.File
	// sheets has each sheet's part, by the id of its relation.
	sheets   map[string]*zip.File
	texts    texts
	styles   map[int]style
	date1904 bool
}

func scanXLSX(file io.Reader, v visitor) error {
	content, err := io.ReadAll(io.LimitReader(file, maxWorkbookBytes+1))
	if err != nil {
		return err
	}
	w := &workbook{parts: map[string]*zip.File{}, sheets: map[string]*zip.File{}, styles: map[int]style{}}
	if err := w.unzip(content); err != nil {
		return err
	}
	if err := w.readOutline(); err != nil {
		return err
	}
	defer w.outline.Close()
	if err := w.readRelations(); err != nil {
		return err
	}
	part, err := w.onlySheet(v)
	if part == nil {
		return err
	}
	return w.scanSheet(part, v)
}

func (w *workbook) unzip(content []byte) error {
	switch {
	case bytes.HasPrefix(content, []byte(oleSignature)):
		return &unreadable{message: "this is an old Excel file (.xls), or one with a password: save it as XLSX, with no password"}
	case len(content) > maxWorkbookBytes:
		return &unreadable{message: "the workbook is larger than the limit of 16 MiB: save it as CSV, or send it in parts"}
	case bytes.Count(content, []byte(zipEntrySignature)) > maxParts:
		return errUnpacked
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return &unreadable{message: "the workbook stops short, or is damaged: send it again", short: true}
	}
	left := uint64(maxUnpackedBytes)
	for _, part := range archive.File {
		// Reading a part fails once it passes the size that it declares.
		if part.UncompressedSize64 > left {
			return errUnpacked
		}
		left -= part.UncompressedSize64
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	switch {
	case w.parts[workbookPart] != nil && w.parts[relationsPart] != nil:
		return nil
	case w.parts["content.xml"] != nil || w.parts["xl/workbook.bin"] != nil:
		return &unreadable{message: "this is an OpenDocument (.ods) or binary (.xlsb) file: save it as XLSX or CSV"}
	}
	return &unreadable{message: "this is a zip archive, not an XLSX workbook: send the file that is inside it"}
}

// readOutline gives excelize the small parts alone, since it unpacks all that it is given.
func (w *workbook) readOutline() error {
	var outline bytes.Buffer
	archive := zip.NewWriter(&outline)
	for _, name := range []string{"_rels/.rels", workbookPart, relationsPart, stylesPart} {
		switch part := w.parts[name]; {
		case part == nil:
		case part.UncompressedSize64 > maxOutlineBytes:
			return errUnpacked
		case archive.Copy(part) != nil:
			return errDamaged
		}
	}
	if archive.Close() != nil {
		return errDamaged
	}
	var err error
	if w.outline, err = excelize.OpenReader(&outline); err != nil {
		return errDamaged
	}
	properties, err := w.outline.GetWorkbookProps()
	if err != nil {
		return errDamaged
	}
	w.date1904 = properties.Date1904 != nil && *properties.Date1904
	return nil
}

func (w *workbook) readRelations() error {
	var relations struct {
		List []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	file, err := w.parts[relationsPart].Open()
	if err != nil || xml.NewDecoder(file).Decode(&relations) != nil {
		return errDamaged
	}
	for _, relation := range relations.List {
		name, absolute := strings.CutPrefix(strings.ToLower(relation.Target), "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		part, kind := w.parts[name], path.Base(relation.Type)
		if kind != "worksheet" && kind != "sharedStrings" {
			continue
		}
		if part == nil {
			return errDamaged
		}
		delete(w.parts, name) // A part that is named again would be unpacked again.
		if kind == "worksheet" {
			w.sheets[relation.ID] = part
		} else if err := w.texts.read(part); err != nil {
			return err
		}
	}
	return nil
}

// onlySheet returns the one sheet that is filled and in view, or nil if there is none.
func (w *workbook) onlySheet(v visitor) (only *zip.File, err error) {
	var name string
	for _, sheet := range w.outline.WorkBook.Sheets.Sheet {
		part := w.sheets[sheet.ID]
		if part == nil { // It is a chart.
			continue
		}
		delete(w.sheets, sheet.ID)
		switch err := w.scanSheet(part, firstRow{}); {
		case err == nil:
		case !errors.Is(err, errStopped):
			return nil, err
		case sheet.State != "" && sheet.State != "visible":
			v.visitHiddenSheet(sheet.Name)
		case only != nil:
			return nil, &unreadable{message: fmt.Sprintf(
				"the sheets %q and %q are both filled: keep only the one that is to be paid", name, sheet.Name)}
		default:
			only, name = part, sheet.Name
		}
	}
	return only, nil
}

// firstRow is a visitor that stops at the first row that is filled.
type firstRow struct{}

func (firstRow) visitRow(*line) error    { return errStopped }
func (firstRow) visitMerge(area)         {}
func (firstRow) visitHiddenSheet(string) {}
