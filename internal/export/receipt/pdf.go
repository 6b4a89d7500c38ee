package receipt

import (
	"io"
	"slices"

	"codeberg.org/go-pdf/fpdf"

	"github.com/remessa/remessa/internal/kit/money"
)

// The page is A4, and is measured in millimetres.
const (
	pageWidth, pageHeight = 210.0, 297.0

	margin     = 22.0
	textWidth  = pageWidth - 2*margin
	labelWidth = 44.0
	padding    = 6.0
)

var (
	ink   = colour{24, 32, 44}
	grey  = colour{88, 98, 112}
	navy  = colour{22, 62, 104}
	rule  = colour{208, 215, 224}
	tint  = colour{240, 244, 249}
	red   = colour{176, 32, 32}
	blush = colour{250, 226, 226}
	white = colour{255, 255, 255}

	titleStyle     = style{points: 19, bold: true, colour: navy, leading: 9}
	amountStyle    = style{points: 21, bold: true, colour: ink, leading: 10}
	headingStyle   = style{points: 10.5, bold: true, colour: navy, leading: 6.5}
	labelStyle     = style{points: 9.5, colour: grey, leading: 5.6}
	valueStyle     = style{points: 10, colour: ink, leading: 5.6}
	noteStyle      = style{points: 8.5, colour: grey, leading: 4.3}
	bannerStyle    = style{points: 11, bold: true, colour: white, leading: 12}
	watermarkStyle = style{points: 80, bold: true, colour: blush}
)

// WritePDF writes the receipt. It takes one page, unless its texts are very long.
func (r *Receipt) WritePDF(w io.Writer) error {
	p := &pen{Fpdf: fpdf.New("P", "mm", "A4", "")}
	p.SetCompression(false) // Setting up a compressor for each receipt is slow, and a zip compresses it anyway.
	p.SetTitle(r.title(), true)
	p.SetLang(string(r.Locale))
	p.SetCreationDate(r.At)
	p.SetModificationDate(r.At)
	p.SetMargins(margin, margin, margin)
	p.SetCellMargin(0)
	p.SetDrawColor(rule.r, rule.g, rule.b)
	p.SetHeaderFuncMode(func() { r.drawBackground(p) }, true)
	p.AddPage()

	r.drawHead(p)
	for _, s := range r.sections() {
		s.draw(p)
	}
	p.Ln(padding)
	p.drawRule()
	p.Ln(2)
	for _, note := range r.notes() {
		p.write(margin, textWidth, noteStyle, note)
	}
	if p.altered {
		p.write(margin, textWidth, noteStyle, r.Locale.Text("Some text could not be printed as given: a letter lost its accent or became “?”, or a long text ends in “…”."))
	}
	return p.Output(w)
}

// drawBackground marks a sandbox's every page twice, so that no cropping hides it.
func (r *Receipt) drawBackground(p *pen) {
	if !r.Sandbox {
		p.fill(navy, 0, 0, pageWidth, padding)
		return
	}
	p.fill(red, 0, 0, pageWidth, bannerStyle.leading)
	p.SetXY(0, 0)
	p.CellFormat(pageWidth, bannerStyle.leading, p.use(bannerStyle, r.Locale.Text("SANDBOX: no money was moved. This is not proof of payment.")), "", 0, "C", false, 0, "")

	const x, y = pageWidth / 2, pageHeight / 2.2
	mark := p.use(watermarkStyle, r.Locale.Text("TEST ONLY"))
	p.TransformBegin()
	p.TransformRotate(40, x, y)
	p.Text(x-p.GetStringWidth(mark)/2, y, mark)
	p.TransformEnd()
}

func (r *Receipt) drawHead(p *pen) {
	l := r.Locale
	if r.Institution != "" {
		p.write(margin, textWidth, headingStyle, r.Institution)
	}
	p.write(margin, textWidth, titleStyle, r.title())
	p.write(margin, textWidth, labelStyle, l.Text("The operator's statement, not issued by the bank"))

	top, height := p.GetY()+4, 24.0
	p.fill(tint, margin, top, textWidth, height)
	figure := func(x, width float64, f field) {
		p.SetY(top + 4)
		p.write(x, width, labelStyle, f.label)
		p.write(x, width, amountStyle, f.value)
	}
	const dateWidth = 48.0
	amount := field{l.Text("Amount paid"), money.Reais(r.Entry.AmountCents)}
	if r.Sandbox {
		amount.label = l.Text("Simulated amount, not paid")
	}
	figure(margin+padding, textWidth-dateWidth-padding, amount)
	figure(margin+textWidth-dateWidth, dateWidth, field{l.Text("Payment date"), r.paidOn()})
	p.SetY(top + height)
}

func (s section) draw(p *pen) {
	fields := slices.DeleteFunc(s.fields, func(f field) bool { return f.value == "" })
	if len(fields) == 0 {
		return
	}
	p.Ln(4)
	p.write(margin, textWidth, headingStyle, s.heading)
	p.drawRule()
	p.Ln(1.5)
	for _, f := range fields {
		p.CellFormat(labelWidth, labelStyle.leading, p.use(labelStyle, f.label), "", 0, "L", false, 0, "")
		p.write(margin+labelWidth, textWidth-labelWidth, valueStyle, f.value)
	}
}

func (p *pen) drawRule() { p.Line(margin, p.GetY(), margin+textWidth, p.GetY()) }

func (p *pen) fill(c colour, x, y, width, height float64) {
	p.SetFillColor(c.r, c.g, c.b)
	p.Rect(x, y, width, height, "F")
}
