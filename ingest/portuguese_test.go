package ingest_test

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/translated"
)

func TestAReportIsWrittenInPortuguese(t *testing.T) {
	const name = "held: 1 payment"
	file := string(rig.Remessa(t, 1, rig.TED(1, "2027-01-05"), rig.Utility(2, "2027-01-04")))
	lines := inspect(t, swap(file, "05012027BRL", "31022027BRL")).Lines(name)
	rig.Equal(t, "once stored", ingest.ParseText(lines.Stored()).In(locale.Portuguese), lines.In(locale.Portuguese))
	rig.Equal(t, "in Portuguese", lines.In(locale.Portuguese),
		`held: 1 payment:3:94-101: pagamento 1 recusado (AP): data do pagamento: encontrado: "31022027"; esperado: uma data no formato DDMMAAAA
    3 | …OA EXEMPLO 1              R1                  31022027BRL000000000000000000000000001001
      |                                                ^^^^^^^^

held: 1 payment:7: aviso: pagamentos com data passada: 1, a partir deste; fora do ambiente de testes, todos são recusados (AP)

                          pagamentos      valor
   lote 1, forma 41                1   R$ 10,01
   lote 2, forma 11                1   R$ 10,02
   TED                             1   R$ 10,01
   conta ou guia                   1   R$ 10,02
   total                           2   R$ 20,03

held: 1 payment: remessa de pagamentos para o banco 237, no layout Bradesco; será aceita, mas com recusa de 1 de um total de 2
`)
}

// A listener checks that what is said of files is translated, once for each kind of message.
type listener struct {
	t     *testing.T
	heard map[string]bool
}

var (
	values  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d+`)
	excerpt = regexp.MustCompile(`(?m)^ *\d* \| .*$`)
	// An unknown JSON key, or a value of the wrong type, is shown as it was written.
	asWritten = regexp.MustCompile(`(?s:/.*?): |encontrado: .*; esperado`)
)

func (l *listener) inspect(file []byte) {
	report, err := ingest.Inspect(bytes.NewReader(file), &ingest.Policy{SkipDigest: true}, "2027-01-05")
	rig.Must(l.t, err)
	isNew := false
	for _, p := range slices.Concat(report.Problems, report.Notes) {
		if kind := values.ReplaceAllString(p.String(), ""); !l.heard[kind] {
			l.heard[kind], isNew = true, true
			l.require(locale.Portuguese.Say(p.Placed()))
		}
	}
	if isNew {
		l.require(excerpt.ReplaceAllString(report.Lines("F").In(locale.Portuguese), ""))
	}
}

func (l *listener) require(text string) {
	translated.RequirePortuguese(l.t, asWritten.ReplaceAllString(text, " "))
}

// mutate overwrites every step-th byte of a file in turn, and now and then drops it or cuts the file there.
func (l *listener) mutate(file []byte, from, step int, with string) {
	for i := from; i < len(file); i += step {
		changed := slices.Clone(file)
		changed[i] = with[i/step%len(with)]
		l.inspect(changed)
		if i/step%20 == 0 {
			l.inspect(file[:i])
			l.inspect(slices.Delete(slices.Clone(file), i, i+1))
		}
	}
}

func TestEveryProblemIsTranslated(t *testing.T) {
	l := &listener{t, map[string]bool{}}
	for i, kind := range []rig.Kind{rig.Pix, rig.TED, rig.PixByAccount, rig.PixQR, rig.Boleto, rig.Utility, rig.DARF} {
		l.mutate(rig.Remessa(t, 1, kind(1, "2027-01-05")), i, 7, "X7X7 \x01")
	}
	batch := rig.Read(t, rig.Root(), "samples", "batch.json")
	l.mutate(batch, 0, 1, "X7\"\\}]t-\n\xff7")
	const headings = "Nome;CPF;Valor;Data;Chave PIX;Banco;Agência;Conta;Tipo de conta\n"
	l.mutate([]byte(headings+"Ana;529.982.247-25;4.200,00;05/01/2027;52998224725;;;;\n"+
		"Rui;529.982.247-25;87,50;05/01/2027;;033;0123;45678-9;Corrente\nTotal;;4.287,50;;;;;;\n"), len(headings), 1, "X7;\",.\n")
	for _, start := range []string{"%PDF", "\x1f\x8b", "<a>", "OFXHEADER", "01REMESSA", "\x00\x00", "hello"} {
		l.inspect([]byte(start))
	}
	rig.Equal(t, "there are many problems", len(l.heard) > 200, true)
}

func TestEveryProblemInTheCorpusIsTranslated(t *testing.T) {
	l := &listener{t, map[string]bool{}}
	paths, err := filepath.Glob(filepath.Join(rig.Corpus(t), "*-*"))
	rig.Must(t, err)
	for _, path := range paths {
		file := rig.Read(t, path)
		l.inspect(file)
		l.mutate(file[:min(len(file), 3000)], 0, 29, "X7 ")
	}
	rig.Equal(t, "there are many problems", len(l.heard) > 50, true)
}
