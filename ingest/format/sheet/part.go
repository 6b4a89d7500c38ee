package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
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

// isHidden reports whether a row or a column is hidden, or has a size of zero.
func (e *element) isHidden(size string) bool {
	hidden := e.attribute("hidden")
	return hidden == "1" || hidden == "true" || e.number(size, 1) == 0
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

// texts are a workbook's shared strings, end to end.
type texts struct {
	all  []byte
	ends []int32
}

func (t *texts) read(part *zip.File) error {
	if part.UncompressedSize64 > maxTextsBytes || t.all != nil {
		return errUnpacked
	}
	t.all = make([]byte, 0, part.UncompressedSize64/2)
	phonetic := false
	return walk(part, func(e *element) error {
		switch {
		case len(t.ends) > maxTextsBytes/shortestText:
			return errUnpacked
		case e.name == "rPh":
			phonetic = !e.end
		case e.end && e.name == "t" && !phonetic:
			t.all = append(t.all, e.text...)
		case e.end && e.name == "si":
			t.ends = append(t.ends, int32(len(t.all))) //nolint:gosec // It is within maxTextsBytes.
		}
		return nil
	})
}

func (t *texts) at(index string) (string, bool) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(t.ends) {
		return "", false
	}
	var start int32
	if i > 0 {
		start = t.ends[i-1]
	}
	// One long text may be named by every cell, and no more than this is ever read.
	text := t.all[start:min(t.ends[i], start+2*maxCellBytes)]
	return strings.ToValidUTF8(string(text), ""), true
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
