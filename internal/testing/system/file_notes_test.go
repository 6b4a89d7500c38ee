package system

import (
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/message"
)

const (
	notedSheet = "Chave;Valor;Data;Setor\niara@example.com;10;05/01/2027;Vendas\nTotal;10\n"
	sheetNote  = "cell D1 (Setor): this column is not read"
)

func TestNotes_ReachTheSenderThroughEachDoor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	submit := func(content string, flags ...string) string {
		output, _ := w.command(append([]string{"submit", w.file([]byte(content))}, flags...)...)
		return output
	}
	rig.Contains(t, submit(strings.Replace(notedSheet, "Total;10", "Total;11", 1)), "rejected", "Note: "+sheetNote)
	rig.Contains(t, submit(notedSheet), "1 payment accepted", "Note: "+sheetNote)
	rig.Contains(t, submit(notedSheet, "--dry-run"), "is not new", "Note: "+sheetNote)
	rig.Contains(t, submit(strings.Replace(notedSheet, "Setor", "Turno", 1)), "is not new", "Note: "+sheetNote, "Note: cell D1 (Turno)")
	rig.Equal(t, "a replay's notes", message.Join("; ", w.upload("", notedSheet).Notes...).String(), sheetNote)

	w.Drop("again.csv", []byte(notedSheet))
	rig.Contains(t, w.AwaitAnswer("again", "", 1), "duplicate of batch", "Note: "+sheetNote)
	w.Drop("new.csv", []byte(strings.Replace(notedSheet, "iara", "otto", 1)))
	rig.Contains(t, w.AwaitAnswer("new", ".json", 1), sheetNote)
}

func TestNotes_AreInTheConsoleForARejectionAndAReplay(t *testing.T) {
	t.Parallel()
	w, l := newWorld(t, newClock()), locale.Portuguese
	w.upload("", notedSheet)
	b := w.signInAs(l, rig.Token)
	b.upload(l, w.file([]byte(notedSheet)), l.Text("This file was accepted before."), "D1 (Setor): esta coluna não é lida")
	b.upload(l, w.file([]byte(strings.Replace(notedSheet, "Total;10", "Total;11", 1))), l.Text("Stops the whole file"), "D1 (Setor): esta coluna não é lida")
}

func TestUnpaid_TheReasonNamesItsOwnCell(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	id := w.upload("date="+string(tomorrow), "Valor;Chave\n1;a@example.com\n2;b@example.com\n3;not a key\n").BatchID
	w.AwaitCounts(id, "scheduled=2 refused=1")
	for _, language := range []string{"en", "pt-BR"} {
		file, err := excelize.OpenReader(strings.NewReader(w.Get("/remittances/" + id + "/unpaid.xlsx?lang=" + language)))
		rig.Must(t, err)
		reason, err := file.GetCellValue("remessa", "A2")
		rig.Must(t, err)
		named, err := file.GetCellValue("remessa", regexp.MustCompile(`[A-Z]\d+`).FindString(reason))
		rig.Must(t, err)
		rig.Equal(t, "what is in the cell of "+reason, named, "not a key")
	}
}
