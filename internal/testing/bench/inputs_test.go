package bench

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// write returns the path of a new file, synced so that the disk is quiet when it is used.
func write(t testing.TB, content func(io.Writer)) string {
	t.Helper()
	file, err := os.CreateTemp(t.TempDir(), "")
	rig.Must(t, err)
	w := bufio.NewWriter(file)
	content(w)
	rig.Must(t, errors.Join(w.Flush(), file.Sync(), file.Close()))
	return file.Name()
}

func cnabFile(t testing.TB, header cnab.Header, orders iter.Seq[cnab.Order]) string {
	t.Helper()
	return write(t, func(w io.Writer) { rig.WriteRemessa(t, w, header, orders) })
}

func remessa(t testing.TB, first, payments int) string {
	t.Helper()
	return cnabFile(t, rig.Header("237", 1), rig.Many(first, payments, rig.Today(), rig.Pix))
}

func jsonBatch(t testing.TB, first, payments int) string {
	t.Helper()
	return write(t, func(w io.Writer) { _, _ = w.Write(rig.JSONBatch("batch", first, payments)) })
}

var (
	givenNames = []string{"Maria", "José", "Ana", "João", "Antônio", "Francisco", "Luíza", "Paulo", "Conceição", "Márcia", "Raimundo", "Sebastião"}
	surnames   = []string{"da Silva", "dos Santos", "Oliveira", "Souza", "Rodrigues", "Ferreira", "Alves", "Pereira", "Lima", "Gomes", "Araújo", "Ribeiro"}
)

// nameOf draws from a few common words, which make up nearly all of a payroll's names too.
func nameOf(n int) string {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	return givenNames[r.IntN(len(givenNames))] + " " + surnames[r.IntN(len(surnames))] + " " + surnames[r.IntN(len(surnames))]
}

// named yields a run of each kind, to people with ordinary names.
func named(first, count int, date cnab.Date, kinds ...rig.Kind) iter.Seq[cnab.Order] {
	return func(yield func(cnab.Order) bool) {
		n := first
		for o := range rig.Many(first, count, date, kinds...) {
			o.Payee.Name = nameOf(n)
			if n++; !yield(o) {
				return
			}
		}
	}
}

// mended yields the same orders as a payer exports them again, with one transfer in fifty raised.
func mended(orders iter.Seq[cnab.Order]) iter.Seq[cnab.Order] {
	return func(yield func(cnab.Order) bool) {
		n := 0
		for o := range orders {
			if n%50 == 0 && (o.Method == cnab.MethodPix || o.Method == cnab.MethodTED) {
				o.AmountCents += 100
			}
			if n++; !yield(o) {
				return
			}
		}
	}
}

// sheetRows yields the headings, and then PIX, TEDs and boletos.
func sheetRows(first, count int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if !yield([]string{"Data", "Nome", "CPF/CNPJ", "Valor", "Referência", "Chave PIX", "Banco", "Agência", "Conta", "Código de barras"}) {
			return
		}
		for o := range named(first, count, rig.Today(), rig.Pix, rig.TED, rig.Boleto) {
			p, amount := o.Payee, fmt.Sprintf("%d,%02d", o.AmountCents/100, o.AmountCents%100)
			if !yield([]string{string(o.Date), p.Name, p.TaxID, amount, o.Reference, p.PixKey, p.Bank, p.Branch, p.Account, o.Barcode}) {
				return
			}
		}
	}
}

func csvFile(t testing.TB, first, count int) string {
	t.Helper()
	return write(t, func(w io.Writer) {
		for cells := range sheetRows(first, count) {
			_, _ = fmt.Fprintln(w, strings.Join(cells, ";"))
		}
	})
}

// xlsxFile has shared strings, as Excel's files do.
func xlsxFile(t testing.TB, first, count int) string {
	t.Helper()
	workbook, line := excelize.NewFile(), 0
	defer workbook.Close()
	for cells := range sheetRows(first, count) {
		line++
		rig.Must(t, workbook.SetSheetRow("Sheet1", fmt.Sprint("A", line), &cells))
	}
	return write(t, func(w io.Writer) { rig.Must(t, workbook.Write(w)) })
}
