package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func centsAndDate(p *splitter.Payment) string {
	return strings.TrimSuffix(cents(p)+" "+date(p), " "+day)
}

// changes are made to the workbook of newBook. LibreOffice must keep each one's reading.
var changes = map[string]struct {
	change func(book)
	want   string
}{
	"plain":    {func(book) {}, "123, 420000"},
	"currency": {func(b book) { b.set("B2", 1234.5, `[$R$-416]\ #,##0.00;[Red]\-[$R$-416]\ #,##0.00`) }, "123450, 420000"},
	"accounting": {func(b book) {
		b.set("B2", 1234.56, `_-"R$"\ * #,##0.00_-;\-"R$"\ * #,##0.00_-;_-"R$"\ * "-"??_-;_-@_-`)
	}, "123456, 420000"},
	"binary noise":    {func(b book) { b.set("B2", 0.10000000000002274, "") }, "10, 420000"},
	"fraction":        {func(b book) { b.set("B2", 1.234, "0.00") }, "rejected AR B2"},
	"text thousands":  {func(b book) { b.set("B2", "1.234", "") }, "rejected AR B2"},
	"shown rounded":   {func(b book) { b.set("B2", 1234.56, "#,##0") }, "rejected AR B2"},
	"shown whole":     {func(b book) { b.set("B2", 1234, "#,##0") }, "123400, 420000"},
	"in thousands":    {func(b book) { b.set("B2", 1234000, "#,##0.00,") }, "rejected AR B2"},
	"percentage":      {func(b book) { b.set("B2", 0.5, "0.0%") }, "rejected AR B2"},
	"amount as date":  {func(b book) { b.set("B2", 46423, "dd/mmm") }, "rejected AR B2"},
	"truth":           {func(b book) { b.set("B2", true, "") }, "rejected AR B2"},
	"date":            {func(b book) { b.set("D2", 46423.75, "mm/dd/yyyy hh:mm") }, "123 2027-02-05, 420000"},
	"number for date": {func(b book) { b.set("D2", 46423, "") }, "rejected AP D2"},
	"1904": {func(b book) {
		rig.Must(b.t, b.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
		b.set("D2", 46423-1462, "dd/mm/yyyy")
	}, "123 2027-02-05, 420000"},
	"long number":   {func(b book) { b.set("C2", 3.419e43, "0") }, "refused PM C2, 420000"},
	"hidden row":    {func(b book) { rig.Must(b.t, b.SetRowVisible(tab, 3, false)) }, "rejected HI row 3"},
	"hidden column": {func(b book) { rig.Must(b.t, b.SetColVisible(tab, "B", false)) }, "rejected HI B2, rejected HI B3"},
	"struck":        {func(b book) { b.style("A3", &excelize.Style{Font: &excelize.Font{Strike: true}}) }, "rejected HI A3"},
	"struck in part": {func(b book) {
		rig.Must(b.t, b.SetCellRichText(tab, "A3", []excelize.RichTextRun{{Text: "Rui"}, {Text: " Sá", Font: struckFont.Font}}))
	}, secondStruck},
	"struck by a rule":  {func(b book) { b.strikeIf("A2:D9", byFormula(`$A2="rui"`)) }, secondStruck},
	"rule that is idle": {func(b book) { b.strikeIf("A2:D9", byFormula(`$E2="pago"`)) }, bothPaid},
	"struck by its value": {func(b book) {
		b.strikeIf("B2:B9", excelize.ConditionalFormatOptions{Type: "cell", Criteria: "between", MinValue: "100", MaxValue: "5000"})
	}, "rejected HI B3"},
	"struck by its text": {func(b book) {
		b.strikeIf("A2:A9", excelize.ConditionalFormatOptions{Type: "text", Criteria: "containing", Value: "ui"})
	}, secondStruck},
	"low row":           {func(b book) { rig.Must(b.t, b.SetRowHeight(tab, 3, 0.75)) }, "rejected HI row 3"},
	"small row":         {func(b book) { rig.Must(b.t, b.SetRowHeight(tab, 3, 9.75)) }, bothPaid},
	"narrow column":     {func(b book) { rig.Must(b.t, b.SetColWidth(tab, "B", "B", 0.17)) }, "rejected HI B2, rejected HI B3"},
	"dollars":           {func(b book) { b.set("B2", 7, `[$USD]\ #,##0.00`) }, "rejected AR B2"},
	"dollars in quotes": {func(b book) { b.set("B2", 7, `"US$" 0`) }, "rejected AR B2"},
	"dollars in text":   {func(b book) { b.set("B2", "US$ 7.00", "") }, "rejected AR B2"},
	"euros":             {func(b book) { b.set("B2", 7, `#,##0.00\ [$€-407]`) }, "rejected AR B2"},
	"bare sign":         {func(b book) { b.set("B2", 1.23, `[$$-409]#,##0.00`) }, bothPaid},
	"bare sign in text": {func(b book) { b.set("B2", "$1.23", "") }, bothPaid},
	"sheet of headings": {func(b book) {
		rig.Must(b.t, b.SetSheetRow(b.addSheet(""), "A1", &[]string{"Valor", "Chave PIX"}))
	}, bothPaid},
	"two sheets of payments": {func(b book) {
		b.addSheet("")
		rig.Must(b.t, b.CopySheet(0, 1))
	}, "rejected HI"},
	"merged date": {func(b book) {
		b.set("D2", "25/01/2027", "")
		rig.Must(b.t, b.MergeCell(tab, "D2", "D3"))
	}, "rejected HI D2"},
	"merged title": {func(b book) {
		rig.Must(b.t, b.InsertRows(tab, 1, 2))
		b.set("A1", "Folha", "")
		rig.Must(b.t, b.MergeCell(tab, "A1", "D1"))
	}, "123, 420000"},
	"far corner":   {func(b book) { b.set("XFD9999", "x", "") }, "123, 420000"},
	"empty sheet":  {func(b book) { b.addSheet("") }, "123, 420000"},
	"filled sheet": {func(b book) { b.addSheet("x") }, "123, 420000"},
	"hidden sheet": {func(b book) { rig.Must(b.t, b.SetSheetVisible(b.addSheet("x"), false)) }, "123, 420000"},
}

func (b book) addSheet(content string) (name string) {
	_, err := b.NewSheet("Outra")
	rig.Must(b.t, err)
	rig.Must(b.t, b.SetCellStr("Outra", "A1", content))
	return "Outra"
}

func TestWorkbooks(t *testing.T) {
	for name, c := range changes {
		b := newBook(t)
		c.change(b)
		rig.Equal(t, name, reading(t, b.saved(), dated, centsAndDate), c.want)
	}
}

func TestANumberIsReadAsItIsShown(t *testing.T) {
	b := newBook(t)
	b.row(1, "Nome", "Valor", "CPF", "Banco", "Agência", "Conta")
	b.row(2, "Ana", 1, 1234567890, 33)
	b.set("E2", 1234, `0000\-0`)
	b.set("F2", 456789, `#"-"0`)
	b.row(3, "Rui", 1, 1234567890, 33, 1, 45678.9)
	b.row(4, "Eva", 1, 1234567890, 33, 1)
	b.set("F4", 43952, "yyyy-m")
	rig.Equal(t, "accounts", reading(t, b.saved(), dated, destination), "ted 033 0123-4 45678-9, refused AN F3, refused AN F4")
}

// rewritten returns a workbook with one part changed, or added.
func rewritten(t *testing.T, content, name string, change func(string) string) string {
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	rig.Must(t, err)
	var out bytes.Buffer
	var old []byte
	w := zip.NewWriter(&out)
	for _, part := range archive.File {
		if part.Name != name {
			rig.Must(t, w.Copy(part))
			continue
		}
		file, err := part.Open()
		rig.Must(t, err)
		old, err = io.ReadAll(file)
		rig.Must(t, err)
	}
	part, err := w.Create(name)
	rig.Must(t, err)
	_, err = io.WriteString(part, change(string(old)))
	rig.Must(t, errors.Join(err, w.Close()))
	return out.String()
}

func TestWorkbooksThatCannotBeRead(t *testing.T) {
	const sheetPart = "xl/worksheets/sheet1.xml"
	whole := newBook(t).saved()
	swapped := func(old, replacement string) string {
		return rewritten(t, whole, sheetPart, func(xml string) string { return strings.Replace(xml, old, replacement, 1) })
	}
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: sheetPart, Method: zip.Deflate, UncompressedSize64: 1 << 40})
	rig.Must(t, errors.Join(err, archive.Close()))
	locked, err := excelize.Encrypt([]byte(whole), &excelize.Options{Password: "segredo"})
	rig.Must(t, err)

	for i, c := range []struct{ content, want string }{
		{whole[:len(whole)/2], "stops short"},
		{string(locked), "with a password"},
		{bomb.String(), "unpacks to more than the limit"},
		{whole + strings.Repeat("x", 16<<20), "limit of 16 MiB"},
		{rewritten(t, whole, "xl/styles.xml", func(s string) string { return s + strings.Repeat(" ", 1<<20) }), "unpacks to more than the limit"},
		{rewritten(t, whole, sheetPart, func(s string) string { return strings.Split(s, `<row r="3"`)[0] }), "damaged"},
		{swapped(`<row r="3"`, `<row r="2"`), "damaged"},
		{swapped(`r="C3"`, `r="B3"`), "damaged"},
		{swapped(`<v>4200</v>`, `<v>NaN</v>`), "damaged"},
		{swapped(`<v>4200</v>`, "<v>"+strings.Repeat("1", 1<<20)+"</v>"), "damaged"},
		{swapped(`<v>4200</v>`, `<f>B2*2</f>`), "cell B3 (Valor): the formula was saved without its value"},
	} {
		report := inspect(t, c.content, dated)
		rig.Equal(t, fmt.Sprint(i, " is accepted"), report.Accepted, false)
		rig.Contains(t, report.Problems[0].String(), c.want)
		rig.Equal(t, fmt.Sprint(i, " may be growing"), report.Truncated(), i == 0)
	}
}
