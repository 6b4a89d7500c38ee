package system

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
)

// pictureWidth is about the width of a page of the manual, so that a picture is shown at its own size.
const pictureWidth = 960

// januaryPayroll is the payroll of the examples in docs/tesouraria.
const januaryPayroll = `Nome;CPF/CNPJ;Valor;Data;Referência;Banco;Agência;Conta
Lia Prado;529.982.247-25;4.000,00;06/01/2027;JAN-1;260;0001;200001-1
Rui Matos;012.345.678-90;4.100,00;06/01/2027;JAN-2;260;0001;200002-1
Eva Nunes;111.444.777-35;4.300,00;06/01/2027;JAN-3;260;0001;200003-1
Ivo Rocha;390.533.447-05;5.200,00;06/01/2027;JAN-4;260;0001;200004-1
`

// TestManual_TheTreasurysExamples follows docs/tesouraria click by click, with the labels that those pages
// quote. It makes their pictures if REMESSA_TEST_SCREENSHOTS names a folder.
func TestManual_TheTreasurysExamples(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile", "REMESSA_PAYERS=")
	ana, bia := w.browseAs(w.AddPerson("", "Ana Lima", "operate")), w.browseAs(w.AddPerson("", "Bia Souza", "approve"))
	bank := bankdouble.New(bankdouble.Switches{Now: w.clock.Now, Faulty: func(o bankdouble.Order) bool { return o.AmountCents == 430_000 }})
	send := func(name, sheet string, then ...string) {
		path := filepath.Join(w.Dir, name)
		rig.Must(t, os.WriteFile(path, []byte(sheet), 0o600))
		ana.upload(locale.Portuguese, path, then...)
	}
	latest := func() string { return w.Batches()[0].BatchID }
	approve := func(id string) {
		bia.open("/console/batches/"+id, "Aguarda aprovação")
		bia.press("Aprovar", "Motivo, para o histórico")
		bia.picture("aprovar")
		bia.enter("reason", "conferido com o RH", "Voltar à remessa")
	}
	takeToTheBank := func(name string) {
		ana.open("/", "Gerar o arquivo")
		ana.press("Gerar o arquivo", "Motivo, para o histórico")
		ana.enter("reason", "folha de janeiro", name)
		rig.Must(t, bank.Upload(ana.download("Baixar o arquivo", name)))
	}

	// Setting up.
	ana.press("Contas", "Adicionar conta")
	ana.press("Adicionar conta", "Em que banco está a conta?")
	ana.press("Itaú", "SISPAG")
	for name, text := range map[string]string{"name": "matriz", "payer": "11.222.333/0001-81", "payerName": "Padaria Aurora Ltda", "branch": "1234", "account": "56789-0"} {
		ana.fill(name, text)
	}
	ana.picture("conta")
	ana.press("Salvar", "Nenhum arquivo foi gerado ainda.")
	ana.open("/console/policy", "Política de aprovação")
	ana.focus("main input:not([type=hidden])")
	ana.do(chromedp.KeyEvent("10.000,00"))
	ana.press("Salvar", "A política foi salva.")

	send("fornecedores.csv", "Nome;Valor;Data;Chave PIX;Status\nMoinho Sul;900,00;06/01/2027;moinho@example.com;pago\nGranja Boa;350,00;06/01/2027;granja@example.com;a pagar\n", "Deixar de fora")
	rig.Equal(t, "problems that repeat the question", ana.evaluate(`document.querySelectorAll(".problems").length`), "0")
	ana.picture("pergunta")

	// Sending.
	send("folha-janeiro.csv", januaryPayroll, "Retidos até a aprovação")
	ana.picture("previa")
	ana.press("Enviar para aprovação", "Aguarda aprovação")
	first := latest()
	w.AwaitCounts(first, "held=4")
	approve(first)

	// Rui's amount is wrong, and no file has been made.
	send("folha-janeiro-v2.csv", strings.Replace(januaryPayroll, "4.100,00", "4.700,00", 1), "Este arquivo é uma nova versão de")
	ana.picture("nova-versao")
	ana.press("Enviar e substituir a versão anterior", "Motivo, para o histórico")
	ana.enter("reason", "horas extras do Rui", "Voltar à remessa")
	second := latest()
	bia.open("/console/batches/"+second, "Aguarda aprovação")
	bia.press("Aprovar", "Motivo, para o histórico")
	bia.enter("reason", "conferido com o RH", "Voltar à remessa")
	ana.open("/", "4 pagamentos, R$ 18.200,00, estão prontos para o Itaú", "versão substituída", "estão somados em folha-janeiro-v2.csv")
	rig.Equal(t, "the totals in the overview", strings.Count(ana.textsOf("#batches .amount"), "R$"), 1)
	ana.picture("visao-geral")
	takeToTheBank("PAG341_56789_000001.REM")
	ana.sees("ainda sem resposta")
	ana.uploadRetornos(locale.Portuguese, bank.Retornos()...)

	// Ivo's amount is wrong, and the bank has the file.
	ana.enter("q", "ivo", "Ivo Rocha")
	ana.press("Ivo Rocha", "Ele está no banco, e não pode ser cancelado aqui.")
	ana.picture("no-banco")
	bank.Cancel(func(o bankdouble.Order) bool { return o.AmountCents == 520_000 })
	w.clock.Set(string(tomorrow) + " 10:00")
	bank.Pay()
	ana.uploadRetornos(locale.Portuguese, bank.Retornos()...)

	ivo := w.Payments(second)[3]
	rig.Equal(t, "Ivo in the new version", fmt.Sprint(ivo.State, ivo.Attention), "cancelled")
	ana.open("/console/payments/"+ivo.PaymentID.String(), "Ivo Rocha")
	rig.Equal(t, "offers of a retry", ana.evaluate(`document.querySelectorAll('a[href*="/retry"]').length`), "0")
	w.Act(http.StatusConflict, "/payments/"+ivo.PaymentID.String()+"/retry")

	// The bank refused Eva's account. She and Ivo are paid from the spreadsheet of the unpaid.
	ana.open("/console/batches/"+second, "2 pagamentos não foram feitos", "Baixar em planilha")
	ana.picture("nao-pagos")
	send("nao-pagos.xlsx", editCells(t, w.Get("/remittances/"+second+"/unpaid.xlsx"), "200003", "200033", "5200", "2500"), "Em que dia")
	ana.fill("date", string(tomorrow))
	ana.press("Continuar", "Enviar e pagar R$ 6.800,00")
	ana.press("Enviar e pagar", "Ver o próximo passo")
	bank.Switch(func(s *bankdouble.Switches) { s.Faulty = nil })
	takeToTheBank("PAG341_56789_000002.REM")
	bank.Pay()
	ana.uploadRetornos(locale.Portuguese, bank.Retornos()...)
	ana.open("/console/batches/"+second, "1 pago depois", "Foi cancelado no banco")
	ana.enter("q", "rui 4700", "Rui Matos")

	var paid []int64
	for _, order := range bank.Orders() {
		if order.State == bankdouble.Paid {
			paid = append(paid, order.AmountCents)
		}
	}
	slices.Sort(paid)
	rig.Equal(t, "what the bank paid", fmt.Sprint(paid), "[250000 400000 430000 470000]")
}

// editCells replaces texts in a workbook's cells. They are given in pairs, the old before the new.
func editCells(t *testing.T, workbook string, pairs ...string) string {
	t.Helper()
	file, err := excelize.OpenReader(strings.NewReader(workbook), excelize.Options{RawCellValue: true})
	rig.Must(t, err)
	sheet := file.GetSheetName(0)
	rows, err := file.GetRows(sheet, excelize.Options{RawCellValue: true})
	rig.Must(t, err)
	replacer := strings.NewReplacer(pairs...)
	for y, row := range rows {
		for x, text := range row {
			if mended := replacer.Replace(text); mended != text {
				cell, err := excelize.CoordinatesToCellName(x+1, y+1)
				rig.Must(t, err)
				rig.Must(t, file.SetCellStr(sheet, cell, mended))
			}
		}
	}
	content, err := file.WriteToBuffer()
	rig.Must(t, err)
	return content.String()
}

// The treasury's pages use bold type only for what the console shows, so that a reader can look for those words.
func TestManual_QuotesTheConsolesLabels(t *testing.T) {
	t.Parallel()
	read := func(pattern string) (all string) {
		paths, err := filepath.Glob(filepath.Join(rig.Root(), pattern))
		rig.Must(t, err)
		for _, path := range paths {
			all += string(rig.Read(t, path))
		}
		return all
	}
	catalogue := read("internal/locale/pt-BR/*.toml")
	labels := regexp.MustCompile(`\*\*(.+?)\*\*`).FindAllStringSubmatch(read("docs/tesouraria/*.md"), -1)
	if len(labels) == 0 {
		t.Fatal("the pages quote no label")
	}
	for _, label := range labels {
		if !strings.Contains(catalogue, `= "`+label[1]) {
			t.Errorf("no text of the console starts with %q", label[1])
		}
	}
}

// browseAs returns a browser in Portuguese that has a person's session.
func (w *world) browseAs(p rig.Person) *browser {
	w.t.Helper()
	b := w.browseIn(locale.Portuguese)
	b.open("/console/sign-in")
	for cookie := range strings.SplitSeq(p.Cookie, "; ") {
		b.evaluate(fmt.Sprintf("document.cookie = %q", cookie+"; path=/"))
	}
	b.open("/", "Sair")
	return b
}

// picture saves the page for the manual, if REMESSA_TEST_SCREENSHOTS names a folder.
func (b *browser) picture(name string) {
	b.t.Helper()
	dir := os.Getenv("REMESSA_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	b.do(chromedp.EmulateViewport(pictureWidth, 200))
	shot, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	rig.Must(b.t, err)
	full, err := png.Decode(bytes.NewReader(shot))
	rig.Must(b.t, err)
	var small bytes.Buffer
	rig.Must(b.t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&small, paletted(full)))
	rig.Must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), small.Bytes(), 0o600))
}

// paletted redraws a picture in its 256 commonest colours, which makes a much smaller PNG. It takes
// only one of several near shades, or the edges of letters would crowd out the colour of a small mark.
func paletted(full image.Image) *image.Paletted {
	bounds, counts := full.Bounds(), map[color.Color]int{}
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			counts[full.At(x, y)]++
		}
	}
	colors := slices.SortedFunc(maps.Keys(counts), func(a, b color.Color) int { return counts[b] - counts[a] })
	var palette color.Palette
	taken := map[[3]uint32]bool{}
	for _, c := range colors {
		r, g, b, _ := c.RGBA()
		if shade := [3]uint32{r >> 11, g >> 11, b >> 11}; !taken[shade] && len(palette) < 256 {
			taken[shade], palette = true, append(palette, c)
		}
	}
	small := image.NewPaletted(bounds, palette)
	draw.Draw(small, bounds, full, image.Point{}, draw.Src)
	return small
}
