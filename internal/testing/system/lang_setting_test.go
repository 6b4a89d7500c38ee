package system

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/cli"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/translated"
)

func TestLang_PutsTheOutboxsTextInPortuguese(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_LANG=pt-BR")
	file := rig.Remessa(t, 1, rig.TED(1, today), rig.Pix(2, today), rig.ToClosedAccount(3, today))
	w.Drop("paid, held.rem", file)
	id := w.AwaitFile("paid, held.rem")
	w.AwaitCounts(id, "settled=2 refused=1")
	rig.Contains(t, w.AwaitAnswer("paid", ".json", 1), "the payee's account is closed")

	w.Drop("again.rem", file)
	w.Drop("photo.pdf", []byte("%PDF-1.7"))
	rig.Must(t, os.Mkdir(filepath.Join(w.Inbox, "old"), 0o700))
	rig.Must(t, os.WriteFile(filepath.Join(w.Inbox, "old", "misplaced.rem"), file, 0o600))
	for _, c := range []struct{ name, suffix, says string }{
		{"again.", ".duplicate.txt", "again.rem: cópia da remessa " + id + ", entregue antes com o nome paid, held.rem: ela foi aceita em 05/01/2027 "},
		{"again.", ".duplicate.txt", "Situação dos pagamentos: 2 pagos, 1 recusado. Para pagar"},
		{"photo.", ".rejected.txt", "arquivo rejeitado (HI): isto é um PDF"},
		{"misplaced.", ".rejected.txt", "misplaced.rem: está em uma subpasta"},
	} {
		text := w.AwaitAnswer(c.name, c.suffix, 1)
		rig.Contains(t, text, c.says, "\nAMBIENTE DE TESTES")
		translated.RequirePortuguese(t, text, "paid, held.rem")
	}
}

func TestLang_PutsChecksTextInPortuguese(t *testing.T) {
	t.Parallel()
	faulty := filepath.Join(rig.Root(), "samples", "folha-with-faults.rem")
	for _, c := range []struct {
		lang   string
		args   []string
		status int
		says   string
	}{
		{"pt-BR", []string{faulty}, 1, ":5:94-101: pagamento 2 recusado (AP): data do pagamento: "},
		{"pt-BR", []string{"--json", faulty}, 1, "expected a date as DDMMYYYY"},
		{"pt-BR", []string{"missing.rem"}, 2, "o arquivo missing.rem não existe"},
		{"", []string{faulty}, 1, "payment 2 refused (AP)"},
		{"fr", []string{faulty}, 2, `REMESSA_LANG: found "fr", expected en or pt-BR`},
	} {
		var out bytes.Buffer
		status := cli.Run(t.Context(), append([]string{"check"}, c.args...), []string{"REMESSA_LANG=" + c.lang}, &out, &out)
		rig.Equal(t, c.lang+" "+strings.Join(c.args, " "), status, c.status)
		rig.Contains(t, out.String(), c.says)
	}
}

func TestLang_TheConsoleTranslatesAnAnswerThatWasStoredInEnglish(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	file := rig.Remessa(t, 1, rig.TED(1, today))
	w.Drop("held", bytes.Replace(file, []byte("000001000006"), []byte("000001000007"), 1))
	rig.Contains(t, w.AwaitAnswer("held", ".rejected.txt", 1), "file rejected (TA): file record count")
	path := "/console/rejection?answer=" + w.Answers("held", ".rejected.txt")[0]
	page := w.Do(http.StatusOK, http.MethodGet, path, nil, "Accept-Language", "pt-BR")
	rig.Contains(t, page.Body, "held:6:24-29: arquivo rejeitado (TA): quantidade de registros do arquivo: ", "pagamentos      valor")
}
