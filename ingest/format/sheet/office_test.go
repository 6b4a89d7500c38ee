package sheet_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

// An office opens files in LibreOffice, and saves them again.
type office struct {
	t       *testing.T
	profile string
}

// save converts files, by their names, in one run of the program.
func (o office) save(files map[string]string, options ...string) map[string]string {
	in, out := o.t.TempDir(), o.t.TempDir()
	args := slices.Concat([]string{"--headless", "-env:UserInstallation=file://" + o.profile}, options, []string{"--outdir", out})
	for name, content := range files {
		args = append(args, filepath.Join(in, name))
		rig.Must(o.t, os.WriteFile(filepath.Join(in, name), []byte(content), 0o600))
	}
	output, err := exec.CommandContext(o.t.Context(), "soffice", args...).CombinedOutput()
	saved := map[string]string{}
	for _, name := range rig.List(out, "", "") {
		saved[name] = string(rig.Read(o.t, out, name))
	}
	if err != nil || len(saved) != len(files) {
		o.t.Fatalf("soffice saved %d files of %d: %v\n%s", len(saved), len(files), err, output)
	}
	return saved
}

func TestAsLibreOfficeSavesThem(t *testing.T) {
	rig.Slow(t)
	if _, err := exec.LookPath("soffice"); err != nil {
		rig.Missing(t, "LibreOffice's soffice is not on the PATH")
	}
	t.Parallel()
	o, want := office{t, t.TempDir()}, inspect(t, sample(t), dated).BatchID

	// Typed into a Brazilian spreadsheet, amounts and dates become numbers, and so do codes.
	typed := o.save(map[string]string{
		"sample.csv": sample(t),
		"codes.csv": "Valor;Data;CPF;Chave;Código de barras\nR$ 1.234;05/02/2027;01234567890;01234567890;\n" +
			"87,5;;;;" + cnab.Barcode(barcode).WithCheckDigit().TypedLine() + "\n",
	}, "--infilter=CSV:59,34,76,1,,1046,false,true", "--convert-to", "xlsx")
	rig.Equal(t, "the sample as XLSX", inspect(t, typed["sample.xlsx"], dated).BatchID, want)
	rig.Equal(t, "typed amounts", reading(t, typed["codes.xlsx"], dated, centsAndDate), "123400 2027-02-05, refused CC E3")
	rig.Equal(t, "typed codes", reading(t, typed["codes.xlsx"], dated, destination), "pix 01234567890, refused CC E3")

	books := map[string]string{}
	for name, c := range changes {
		b := newBook(t)
		c.change(b)
		books[name+".xlsx"] = b.saved()
	}
	b := newBook(t)
	b.row(4, "Total")
	for cell, formula := range map[string]string{"B3": "1000.1-1000", "B4": "SUM(B2:B3)", "C3": "NA()", "D2": `IF(B2>0,"",1)`} {
		rig.Must(t, errors.Join(b.SetCellValue(tab, cell, nil), b.SetCellFormula(tab, cell, formula)))
	}
	books["formulas.xlsx"], books["written.xlsx"] = b.saved(), write(t, locale.Portuguese, everyKind(t))
	saved := o.save(books, "--convert-to", "xlsx")
	for name, c := range changes {
		rig.Equal(t, name, reading(t, saved[name+".xlsx"], dated, centsAndDate), c.want)
	}
	rig.Equal(t, "formulas", reading(t, saved["formulas.xlsx"], dated, cents), "123, refused PM C3")

	// Semicolons, and Windows-1252.
	texts := o.save(map[string]string{"sample.xlsx": typed["sample.xlsx"], "codes.xlsx": typed["codes.xlsx"]},
		"--convert-to", "csv:Text - txt - csv (StarCalc):59,34,1")
	rig.Equal(t, "the sample as CSV again", inspect(t, texts["sample.csv"], dated).BatchID, want)
	rig.Contains(t, inspect(t, texts["codes.csv"], dated).Text(""), "E3: payment 2 refused (CC)", "lost digits")
	requireEveryKind(t, saved["written.xlsx"])

	other := o.save(map[string]string{"sample.xlsx": typed["sample.xlsx"]}, "--convert-to", "ods")
	rig.Contains(t, inspect(t, other["sample.ods"], dated).Text(""), "save it as XLSX or CSV")
}
