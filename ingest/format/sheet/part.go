package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxTokenBytes has room for the longest text that Excel allows in a cell.
	maxTokenBytes = 256 << 10
	maxDepth      = 100
	// shortestText is what an empty text takes in a part, and so bounds how many there can be.
	shortestText = len("<si><t></t></si>")
)

// An element is the start or the end of an XML element. At its end, it has the text that came last in it.
type element struct {
	name       string
	end        bool
	attributes []xml.Attr
	text       []byte
}

func (e *element) attribute(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// number returns an attribute, or otherwise if there is no such number.
func (e *element) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(e.attribute(name)); err == nil {
		return n
	}
	return otherwise
}

// isBelow reports whether an attribute is a size, and less than least.
func (e *element) isBelow(name string, least float64) bool {
	size, err := strconv.ParseFloat(e.attribute(name), 64)
	return err == nil && size < least
}

// isTrue and isFalse read a boolean attribute. One that is missing is neither.
func isTrue(attribute string) bool  { return attribute == "1" || attribute == "true" }
func isFalse(attribute string) bool { return attribute == "0" || attribute == "false" }

// decode reads a small part whole.
func decode(part *zip.File, into any) error {
	if part.UncompressedSize64 > maxOutlineBytes {
		return errUnpacked
	}
	file, err := part.Open()
	if err != nil {
		return errDamaged
	}
	defer file.Close()
	content, err := io.ReadAll(file) // The checksum is verified at the end.
	if err != nil || xml.Unmarshal(content, into) != nil {
		return errDamaged
	}
	return nil
}

// mayHave reports whether a part may have one of these elements, in a fraction of the time of a walk.
func mayHave(part *zip.File, names ...string) bool {
	file, err := part.Open()
	if err != nil {
		return true
	}
	defer file.Close()
	for input := bufio.NewReader(file); ; {
		tag, err := input.ReadSlice('<')
		if slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(tag, []byte(name)) }) {
			return true
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
	}
}

// walk streams a part to its end, at which its checksum is verified.
func walk(part *zip.File, visit func(*element) error) error {
	file, err := part.Open()
	if err != nil {
		return errDamaged
	}
	defer file.Close()
	input := &stepReader{Reader: file, limit: maxTokenBytes}
	decoder := xml.NewDecoder(input)
	var e element
	for depth := 0; ; {
		token, err := decoder.RawToken() // It is quicker than Token, and the checksum finds damage.
		if errors.Is(err, io.EOF) && depth == 0 {
			return nil
		}
		if err != nil || depth > maxDepth {
			return errDamaged
		}
		switch token := token.(type) {
		case xml.CharData:
			e.text = append(e.text, token...)
			continue
		case xml.StartElement:
			depth++
			e.name, e.end, e.attributes = token.Name.Local, false, token.Attr
		case xml.EndElement:
			depth--
			e.name, e.end, e.attributes = token.Name.Local, true, nil
		default:
			continue
		}
		if err := visit(&e); err != nil {
			return err
		}
		e.text = e.text[:0]
		input.step()
	}
}

// A richText follows the runs of a text, each of which may have a font of its own.
type richText struct {
	phonetic, inStruckRun bool
	// struck means that some of the text so far is struck through.
	struck bool
}

// visit returns the text that an element adds.
func (r *richText) visit(e *element) []byte {
	switch {
	case e.name == "rPh":
		r.phonetic = !e.end
	case e.name == "r":
		r.inStruckRun = false
	case e.name == "strike" && !e.end:
		r.inStruckRun = !isFalse(e.attribute("val"))
	case e.name == "t" && e.end && !r.phonetic:
		r.struck = r.struck || r.inStruckRun && len(bytes.TrimSpace(e.text)) > 0
		return e.text
	}
	return nil
}

// texts are a workbook's shared strings, end to end.
type texts struct {
	all    []byte
	ends   []int32
	struck []bool
}

func (t *texts) read(part *zip.File) error {
	if part.UncompressedSize64 > maxTextsBytes || t.all != nil {
		return errUnpacked
	}
	t.all = make([]byte, 0, part.UncompressedSize64/2)
	var text richText
	return walk(part, func(e *element) error {
		switch {
		case len(t.ends) > maxTextsBytes/shortestText:
			return errUnpacked
		case e.end && e.name == "si":
			t.ends = append(t.ends, int32(len(t.all))) //nolint:gosec // It is within maxTextsBytes.
			t.struck, text = append(t.struck, text.struck), richText{}
		default:
			t.all = append(t.all, text.visit(e)...)
		}
		return nil
	})
}

func (t *texts) at(index string) (c cell, ok bool) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(t.ends) {
		return c, false
	}
	var start int32
	if i > 0 {
		start = t.ends[i-1]
	}
	// One long text may be named by every cell, and no more than this is ever read.
	text := t.all[start:min(t.ends[i], start+2*maxCellBytes)]
	return cell{text: strings.ToValidUTF8(string(text), ""), struck: t.struck[i]}, true
}

// escape is how XLSX writes a character that XML cannot hold, such as _x000D_.
var escape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseInt(code[2:6], 16, 32)
		return string(rune(r))
	})
}
