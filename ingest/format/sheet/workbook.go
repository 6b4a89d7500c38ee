package sheet

import (
	"archive/zip"
	"bytes"
	"io"
	"path"
	"strings"

	"github.com/remessa/remessa/message"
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
	errDamaged  = &unreadable{why: message.New("the workbook is damaged: open it in a spreadsheet program, and save it again")}
	errUnpacked = &unreadable{why: message.New("the workbook unpacks to more than the limit (128 MiB, with 32 MiB of text and 1 MiB of styles): copy the payments to a new one, or save it as CSV")}
)

// IsWorkbook reports whether a file that starts so may be a workbook, of a kind that is read or not.
func IsWorkbook(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipSignature)) || bytes.HasPrefix(head, []byte(oleSignature))
}

// A workbook is an open XLSX file. Its cells are streamed here, since excelize gives a cell's type,
// format and formula only with the whole sheet in memory, and its row iterator passes over damage.
type workbook struct {
	parts   map[string]*zip.File
	outline outline
	// sheets has each sheet's part, by the id of its relation.
	sheets     map[string]*zip.File
	texts      texts
	stylesheet stylesheet
	styles     []style
}

// An outline is the part that lists the sheets.
type outline struct {
	Sheets []struct {
		Name  string `xml:"name,attr"`
		ID    string `xml:"id,attr"`
		State string `xml:"state,attr"`
	} `xml:"sheets>sheet"`
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation calculation `xml:"calcPr"`
}

// A calculation says when a workbook's formulas are worked out.
type calculation struct {
	Engine    string `xml:"calcId,attr"`
	Mode      string `xml:"calcMode,attr"`
	OnLoad    string `xml:"fullCalcOnLoad,attr"`
	OnSave    string `xml:"calcOnSave,attr"`
	Completed string `xml:"calcCompleted,attr"`
}

// isStale reports whether the values saved with the formulas may be out of date. A library that
// cannot calculate saves any value, and asks for a calculation on opening or names no engine.
func (c calculation) isStale() bool {
	return isTrue(c.OnLoad) || c.Engine == "0" || isFalse(c.Completed) || c.Mode == "manual" && isFalse(c.OnSave)
}

func scanXLSX(file io.Reader, v visitor) error {
	content, err := io.ReadAll(io.LimitReader(file, maxWorkbookBytes+1))
	if err != nil {
		return err
	}
	w := &workbook{parts: map[string]*zip.File{}, sheets: map[string]*zip.File{}}
	if err := w.unzip(content); err != nil {
		return err
	}
	if err := w.readOutline(); err != nil {
		return err
	}
	if err := w.readRelations(); err != nil {
		return err
	}
	part, err := w.paymentSheet(v)
	if part == nil {
		return err
	}
	s := w.newScanner(v)
	if err := s.readAhead(part); err != nil {
		return err
	}
	return s.scan(part)
}

func (w *workbook) unzip(content []byte) error {
	switch {
	case bytes.HasPrefix(content, []byte(oleSignature)):
		return &unreadable{why: message.New("this is an old Excel file (.xls), or one with a password: save it as XLSX, with no password")}
	case len(content) > maxWorkbookBytes:
		return &unreadable{why: message.New("the workbook is larger than the limit of 16 MiB: save it as CSV, or send it in parts")}
	case bytes.Count(content, []byte(zipEntrySignature)) > maxParts:
		return errUnpacked
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return &unreadable{why: message.New("the workbook stops short, or is damaged: send it again"), short: true}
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
		return &unreadable{why: message.New("this is an OpenDocument (.ods) or binary (.xlsb) file: save it as XLSX or CSV")}
	}
	return &unreadable{why: message.New("this is a zip archive, not an XLSX workbook: send the file that is inside it")}
}

func (w *workbook) readOutline() error {
	if part := w.parts[stylesPart]; part != nil {
		if err := decode(part, &w.stylesheet); err != nil {
			return err
		}
		w.styles = w.stylesheet.cellStyles()
	}
	return decode(w.parts[workbookPart], &w.outline)
}

func (w *workbook) readRelations() error {
	var relations struct {
		List []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	if err := decode(w.parts[relationsPart], &relations); err != nil {
		return err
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
