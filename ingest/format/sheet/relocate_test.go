package sheet_test

import (
	"testing"

	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestRelocate(t *testing.T) {
	w, err := sheet.NewWriter(locale.Portuguese)
	rig.Must(t, err)
	defer w.Close()
	rig.Must(t, w.AddRemark("in row 2"))
	for reason, want := range map[string]string{
		`cell B9 (chave): found "(a): b"`:      `cell G3 (Chave PIX): found "(a): b"`,
		"cell AB12 (Valor (R$)): too much":     "cell D3 (Valor): too much",
		"cell F9 (Dígito da conta): two":       "cell K3 (Conta): two",
		"cell F9 (Not ours): wrong":            "wrong",
		"line 9: the row has no key":           "the row has no key",
		"line 3, columns 21-23 (bank): no":     "in the original file, line 3, columns 21-23 (bank): no",
		"the rail says that cell A1 (x): fell": "the rail says that cell A1 (x): fell",
	} {
		rig.Equal(t, reason, w.Relocate(reason), want)
	}
}
