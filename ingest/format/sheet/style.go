package sheet

// A style says how a cell is shown.
type style struct {
	numberFormat
	struck bool
}

// A stylesheet is the styles part of a workbook.
type stylesheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Fonts []font        `xml:"fonts>font"`
	Named []storedStyle `xml:"cellStyleXfs>xf"`
	Cells []storedStyle `xml:"cellXfs>xf"`
	// Conditional are what the rules of conditional formatting apply.
	Conditional []struct {
		Font font `xml:"font"`
	} `xml:"dxfs>dxf"`
}

type storedStyle struct {
	Format  int  `xml:"numFmtId,attr"`
	Font    int  `xml:"fontId,attr"`
	Named   int  `xml:"xfId,attr"`
	OwnFont bool `xml:"applyFont,attr"`
}

type font struct {
	Strike *struct {
		Value string `xml:"val,attr"`
	} `xml:"strike"`
}

func (f font) isStruck() bool { return f.Strike != nil && !isFalse(f.Strike.Value) }

// cellStyles returns the styles that cells name by their index.
func (s *stylesheet) cellStyles() []style {
	// A workbook's own formats come first: Apple Numbers gives them ids that are built into Excel.
	own := map[int]numberFormat{}
	for _, format := range s.Formats {
		own[format.ID] = parseFormat(format.Code)
	}
	styles := make([]style, len(s.Cells))
	for i, stored := range s.Cells {
		format, isOwn := own[stored.Format]
		if !isOwn {
			format = builtInFormat(stored.Format)
		}
		named := itemAt(s.Named, stored.Named)
		struck := itemAt(s.Fonts, stored.Font).isStruck() || !stored.OwnFont && itemAt(s.Fonts, named.Font).isStruck()
		styles[i] = style{format, struck}
	}
	return styles
}

func (w *workbook) styleOf(index int) style {
	if index < 0 || index >= len(w.styles) {
		return style{numberFormat: builtInFormat(0)}
	}
	return w.styles[index]
}

// itemAt returns the zero value for an index that the list does not have.
func itemAt[T any](list []T, index int) (item T) {
	if index >= 0 && index < len(list) {
		item = list[index]
	}
	return item
}
