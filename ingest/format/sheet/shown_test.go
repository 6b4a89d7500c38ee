package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

const (
	bothPaid     = "123, 420000"
	secondStruck = "rejected HI A3"
)

var struckFont = &excelize.Style{Font: &excelize.Font{Strike: true}}

func (b book) strikeIf(cells string, rule excelize.ConditionalFormatOptions) {
	id, err := b.NewConditionalStyle(struckFont)
	rig.Must(b.t, err)
	rule.Format = &id
	rig.Must(b.t, b.SetConditionalFormat(tab, cells, []excelize.ConditionalFormatOptions{rule}))
}

func byFormula(formula string) excelize.ConditionalFormatOptions {
	return excelize.ConditionalFormatOptions{Type: "formula", Criteria: formula}
}

// edited returns a workbook with pairs of old and new text replaced in one part.
func edited(t *testing.T, content, part string, pairs ...string) string {
	return rewritten(t, content, "xl/"+part+".xml", func(xml string) string {
		changed := strings.NewReplacer(pairs...).Replace(xml)
		rig.Equal(t, part+" is changed", changed != xml, true)
		return changed
	})
}

func TestARuleStrikesOnlyTheRowsForWhichItHolds(t *testing.T) {
	for formula, want := range map[string]string{
		`$A2="RUI"`: secondStruck, `$A2="Eva"`: bothPaid, `$A2<>"Ana"`: secondStruck, `UPPER(TRIM($A2))="RUI"`: secondStruck,
		`$D2<>""`: bothPaid, `NOT(ISBLANK($D2))`: bothPaid, `$D2=TRUE`: bothPaid, `$D2`: bothPaid, `LEN($D2)>0`: bothPaid,
		`AND($B2>=100,OR($A2="Eva",LEFT($A2,1)="r"))`: secondStruck, `RIGHT($A2,9)="rui"`: secondStruck,
		`SEARCH("ui",$A2)`: secondStruck, `ISNUMBER(SEARCH("ui",$A2))`: secondStruck, `EXACT($A2,"rui")`: bothPaid,
		`B2>100`: "rejected HI B2, " + secondStruck, // In column B it is about the key, and a text is more than any number.
	} {
		b := newBook(t)
		b.strikeIf("A2:D99", byFormula(formula))
		rig.Equal(t, formula, reading(t, b.saved(), dated, cents), want)
	}
	for _, formula := range []string{`$D2<TODAY()`, `$A1="Ana"`, `Outra!$A2=1`, `COUNTIF($A:$A,$A2)>1`, `NOT(`, `LEFT($A2)`} {
		b := newBook(t)
		b.strikeIf("A2:D99", byFormula(formula))
		rig.Contains(t, inspect(t, b.saved(), dated).Text(""), "A2", "its rule cannot be checked")
	}
}

func TestStrikesAsOtherProgramsSaveThem(t *testing.T) {
	const sheet, texts = "worksheets/sheet1", "sharedStrings"
	b := newBook(t)
	id, err := b.NewStyle(struckFont)
	rig.Must(t, err)
	plain := b.saved()
	inline := func(font string) string {
		return edited(t, plain, sheet, `</row></sheetData>`, `<c r="D3" t="inlineStr"><is><r><t>2027-01-</t></r><r><rPr>`+font+`</rPr><t>05</t></r></is></c></row></sheetData>`)
	}
	named := rewritten(t, edited(t, plain, sheet, `<c r="A3"`, `<c r="A3" s="1"`), "xl/styles.xml", func(string) string {
		return `<styleSheet><fonts><font/><font><strike/></font></fonts><cellStyleXfs><xf/><xf fontId="1"/></cellStyleXfs>
			<cellXfs><xf/><xf xfId="1"/></cellXfs></styleSheet>`
	})
	for name, c := range map[string]struct{ content, want string }{
		"row":            {edited(t, plain, sheet, `<row r="3"`, fmt.Sprintf(`<row r="3" s="%d" customFormat="1"`, id)), secondStruck},
		"column":         {edited(t, plain, sheet, `<sheetData>`, fmt.Sprintf(`<cols><col min="3" max="3" style="%d"/></cols><sheetData>`, id)), "rejected HI C2, rejected HI C3"},
		"named":          {named, secondStruck},
		"named, undone":  {edited(t, named, "styles", `xfId="1"`, `xfId="1" applyFont="1"`), bothPaid},
		"inline":         {inline(`<strike/>`), "rejected HI D3"},
		"inline, undone": {inline(`<strike val="false"/>`), bothPaid},
		"only a space":   {edited(t, plain, texts, `<t>Rui</t>`, `<r><t>Rui</t></r><r><rPr><strike/></rPr><t> </t></r>`), bothPaid},
		"newer rule": {edited(t, plain, sheet, `</worksheet>`, `<extLst><ext><x14:conditionalFormatting><x14:cfRule type="expression"><xm:f>$A1="Rui"</xm:f>
			<x14:dxf><font><strike/></font></x14:dxf></x14:cfRule><xm:sqref>A:D</xm:sqref></x14:conditionalFormatting></ext></extLst></worksheet>`), secondStruck},
	} {
		rig.Equal(t, name, reading(t, c.content, dated, cents), c.want)
	}
}

func TestAFormulaIsPaidOnlyIfItsValueIsCurrent(t *testing.T) {
	withFormula := edited(t, newBook(t).saved(), "worksheets/sheet1", `<v>4200</v>`, `<f>42*100</f><v>4200</v>`)
	calculated := func(content, how string) string {
		return reading(t, rewritten(t, content, "xl/workbook.xml", func(xml string) string {
			sheets, _, _ := strings.Cut(xml, "</sheets>")
			return sheets + "</sheets><calcPr " + how + "/></workbook>"
		}), dated, cents)
	}
	for _, how := range []string{``, `calcId="191029"`, `calcMode="manual"`, `fullCalcOnLoad="0"`} {
		rig.Equal(t, how, calculated(withFormula, how), bothPaid)
	}
	for _, how := range []string{`fullCalcOnLoad="true"`, `calcId="0"`, `calcCompleted="0"`, `calcMode="manual" calcOnSave="0"`} {
		rig.Equal(t, how, calculated(withFormula, how), "rejected HI B3")
		rig.Equal(t, how+" with no formula", calculated(newBook(t).saved(), how), bothPaid)
	}
	bySheet := edited(t, withFormula, "worksheets/sheet1", `</sheetData>`, `</sheetData><sheetCalcPr fullCalcOnLoad="1"/>`)
	rig.Equal(t, "the sheet asks", calculated(bySheet, ""), "rejected HI B3")
}

func TestADigitMayBeInTheFormat(t *testing.T) {
	for format, want := range map[string]string{
		`0"-X"`: "56789-X", `0\-\X`: "56789-X", `0-X`: "56789-X", `0"-0"`: "56789-0", `General"-7"`: "56789-7",
		`#,##0"-7"`: "56789-7", `0\-0;@`: "5678-9",
	} {
		b := newBook(t)
		b.row(1, "Nome", "Valor", "CPF", "Banco", "Agência", "Conta")
		b.row(2, "Ana", 1, 1234567890, 1, 1234)
		b.set("F2", 56789, format)
		b.row(3, "Rui", 1, 1234567890, 1, 1234)
		b.set("F3", "4321", `@"-X"`)
		account := func(p *splitter.Payment) string { return p.Payee.Account }
		rig.Equal(t, format, reading(t, b.saved(), dated, account), want+", 4321-X")
	}
}

func TestAReferenceMayBeAMonth(t *testing.T) {
	for format, want := range map[string]string{
		`mmm\-yy`: "dez-26", `mm/yyyy`: "12/2026", `yyyy-mm`: "2026-12", `[$-416]mmmm" de "yyyy;@`: "dezembro de 2026", `[$-409]mmm/yy`: "Dec/26",
	} {
		b := newBook(t)
		b.set("D1", "Referência", "")
		b.set("D2", 46357, format)
		b.set("D3", "NF 7", "")
		rig.Equal(t, format, reading(t, b.saved(), dated, func(p *splitter.Payment) string { return p.Reference }), want+", NF 7")
	}
}

func TestAWorkbooksOwnFormatsComeFirst(t *testing.T) {
	b := newBook(t)
	b.set("D2", 46423, "dd/mm/yyyy")
	for _, id := range []string{`"59"`, `"10"`} {
		content := edited(t, b.saved(), "styles", `"164"`, id)
		rig.Equal(t, id, reading(t, content, dated, centsAndDate), "123 2027-02-05, 420000")
	}
}

func TestTheSheetThatIsNotReadIsNoted(t *testing.T) {
	b := newBook(t)
	rig.Must(t, b.MoveSheet(b.addSheet("Instruções"), tab))
	report := inspect(t, b.saved(), dated)
	rig.Equal(t, "accepted", report.Accepted, true)
	rig.Contains(t, report.Text(""), `the sheet "Outra" is not read`)
}
