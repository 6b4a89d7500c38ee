package sheet_test

import (
	"testing"

	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/message"
)

func TestRelocate(t *testing.T) {
	w, err := sheet.NewWriter(locale.Portuguese)
	rig.Must(t, err)
	defer w.Close()
	rig.Must(t, w.AddRemark("in row 2"))
	why := message.Verbatim(`found "(a): b"`)
	for _, c := range []struct {
		at   format.Problem
		want string
	}{
		{format.Problem{Cell: "B9", Field: "chave"}, "cell G3 (Chave PIX): "},
		{format.Problem{Cell: "AB12", Field: "Valor (R$)"}, "cell D3 (Valor): "},
		{format.Problem{Cell: "F9", Field: "Dígito da conta"}, "cell K3 (Conta): "},
		{format.Problem{Cell: "F9", Field: "Not ours"}, ""},
		{format.Problem{Line: 9}, ""},
		{format.Problem{Line: 3, Columns: "21-23", Field: "bank"}, "in the original file, line 3, columns 21-23 (bank): "},
	} {
		rig.Equal(t, c.at.Place(), w.Relocate(c.at.Because("", why).Placed()).String(), c.want+why.String())
	}
	const railsWords = "cell A1 (Valor): fell"
	rig.Equal(t, "a rail's words", w.Relocate(message.Verbatim(railsWords)).String(), railsWords)
}
