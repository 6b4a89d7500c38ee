package locale

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

const (
	copyReason = "it has the same destination, amount, reference and date as payment 0f8fad5b-d9cb-469f-a165-70867728950e (number 1234 of batch folha-01)"
	heldReason = "the batch is paused; it repeats payment 0f8fad5b-d9cb-469f-a165-70867728950e (number 7 of batch held), " +
		"which was then settled, and differs in amount, date (that one is for R$ 1.234,56)"
	fieldReason = `line 5, columns 94-101 (payment date): found "31022026", expected a date as DDMMYYYY`
)

func TestTranslate(t *testing.T) {
	for english, want := range map[string]string{
		"held: 12,345 payments; 2027-01-05 10:00": "retido: 12.345 pagamentos; 05/01/2027 10:00",
		"12,345 settled, 1 held, 2 refused":       "12.345 pagos, 1 retido, 2 recusados",
		`the batch is paused: "held; held"`:       `a remessa está pausada: "held; held"`,
		"100%d: the batch is paused":              "100%d: a remessa está pausada",
		fieldReason:                               `linha 5, colunas 94-101 (data do pagamento): encontrado: "31022026"; esperado: uma data no formato DDMMAAAA`,
		heldReason: "a remessa está pausada; repete o pagamento 0f8fad5b-d9cb-469f-a165-70867728950e (nº 7 da remessa held), " +
			"que na ocasião estava pago, com diferença em valor, data (aquele é de R$ 1.234,56)",

		// Users' text inside a message.
		"number 1 of batch 2027-01-05, file folha, pix: 1,234, line 3":       "nº 1 da remessa 2027-01-05, arquivo folha, pix: 1,234, linha 3",
		"held; replaced by a payment from another submitter":                 "held; substituído por outro, um pagamento de outro remetente",
		"the key belongs to Bill, Rose and Fine (***), who is not the payee": "a chave pertence a Bill, Rose and Fine (***), que não é o favorecido",
	} {
		if got := Portuguese.Translate(english); got != want {
			t.Errorf("%q gave %q, want %q", english, got, want)
		}
		if got := English.Translate(english); got != english {
			t.Errorf("in English, %q gave %q", english, got)
		}
	}
}

func TestTranslateLeavesOtherPeoplesWords(t *testing.T) {
	for _, text := range []string{
		"as contas estão erradas", "a pedido do RH: pix, ted", "valor certo: 1,234", "no dia certo, 2027-01-05", "100%s",
		"Transfer was refused", "Amount of payment is too high, sorry", "too many payments", "wrong date, and wrong amount",
		strings.Repeat("a; b: c, ", 2000),
	} {
		if got := Portuguese.Translate(text); got != text {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

// A sample is the same under any verb.
type sample string

func (s sample) Format(w fmt.State, _ rune) { _, _ = io.WriteString(w, string(s)) }

// This fails when one format takes the messages of another.
func TestEveryFormatIsFoundAgain(t *testing.T) {
	for english, portuguese := range messages().portuguese {
		if strings.Contains(english, "|") || messages().composed[english] {
			continue
		}
		var args []any
		for i, v := range verb.FindAllString(english, -1) {
			if strings.Contains(v, "*") {
				args = append(args, 0)
			}
			text := fmt.Sprint(i + 2)
			if strings.HasSuffix(v, "q") {
				text = `"` + text + `"`
			}
			args = append(args, sample(text))
		}
		message, want := fmt.Sprintf(english, args...), fmt.Sprintf(portuguese, args...)
		if got := Portuguese.Translate(message); got != want && phraseLength(verb.ReplaceAllString(english, "")) > 0 {
			t.Errorf("%q gave %q, want %q", message, got, want)
		}
	}
}

func BenchmarkTranslate(b *testing.B) {
	for name, english := range map[string]string{
		"fixed": "the payee's account is closed", "copy": copyReason, "held": heldReason, "field": fieldReason,
		"separators": strings.Repeat("a; b: c, ", 55),
	} {
		b.Run(name, func(b *testing.B) {
			Portuguese.Translate(english)
			for b.Loop() {
				Portuguese.Translate(english)
			}
		})
	}
}
