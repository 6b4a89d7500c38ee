package migrate

import (
	"cmp"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

func TestAStoredTextGetsItsCodeAndValues(t *testing.T) {
	const (
		typed = "the customer asked and the bank is closed"
		other = "payment 0f8fad5b-d9cb-469f-a165-70867728950e (number 7 of batch held)"
		outro = "o pagamento 0f8fad5b-d9cb-469f-a165-70867728950e (nº 7 da remessa held)"
	)
	for _, c := range []struct {
		stored              string
		author, want        reason.Code
		english, portuguese string // Empty where it is as stored.
	}{
		{"", reason.Earlier, "", "", ""},
		{"the account's balance is too low", reason.CallFailed, reason.NoFunds, "", "o saldo da conta é insuficiente"},
		{"the bank is closed until 2027-01-04 06:30", reason.Earlier, reason.BankClosed, "", "o banco está fechado até 04/01/2027 06:30"},
		{"attempt 2", reason.Earlier, reason.Attempt, "", "tentativa 2"},
		{
			"it repeats " + other + ", which was then scheduled, and differs in amount, date (that one is for R$ 3,00)", reason.Earlier, reason.Repeat,
			"", "repete " + outro + ", que na ocasião estava agendado, com diferença em valor, data (aquele é de R$ 3,00)",
		},
		{
			"it has the same destination, amount, reference and date as " + other + ", which is now cancelled: neither is paid, so retry this one if it is still owed",
			reason.Earlier, reason.UnpaidCopy,
			"", "tem o mesmo destino, valor, referência e data que " + outro + ", que agora está cancelado: nenhum dos dois foi pago, então reenvie este se ainda for devido",
		},
		{
			`line 5, columns 94-101 (payment date): found "31022026", expected a date as DDMMYYYY`, reason.Invalid, reason.Invalid,
			"", `linha 5, colunas 94-101 (data do pagamento): encontrado: "31022026"; esperado: uma data no formato DDMMAAAA`,
		},
		{"it has the same destination, amount and barcode as " + other, reason.Earlier, reason.Repeat, "it repeats " + other, "repete " + outro},
		{typed, reason.Typed, reason.Typed, "", ""},
		{typed, reason.Rail, reason.Rail, "", ""},
		{"the batch is paused", reason.Typed, reason.Typed, "", ""},
		{"the batch is paused; replaced by " + other, reason.Typed, reason.ReplacedByChoice, "", "the batch is paused; substituído por outro, " + outro},
		{"100%d | <b>", reason.Rail, reason.Rail, "", ""},
		{strings.Repeat("x: y, z; ", 500), reason.Rail, reason.Rail, "", ""},
	} {
		got := reasonOf(c.stored, c.author)
		if portuguese := locale.Portuguese.Say(got); got.Code != c.want || got.String() != cmp.Or(c.english, c.stored) || portuguese != cmp.Or(c.portuguese, c.stored) {
			t.Errorf("%q became %s: %q and %q", c.stored, got.Code, got, portuguese)
		}
	}
}

func TestEachOfABatchsNotesGetsItsFormat(t *testing.T) {
	const notes = "the file's NSA is 7, and that of the payer's last file was 3\ncell E1 (paid): this column is not read"
	lines := strings.Split(reasonColumn{column: "notes"}.stored(notes, ""), "\n")
	for i, english := range strings.Split(notes, "\n") {
		if m := message.Parse(lines[i]); m.String() != english || locale.Portuguese.Say(m) == english {
			t.Errorf("%q was stored as %s", english, lines[i])
		}
	}
}

func TestEveryOldWordingLeadsToAFormatOfToday(t *testing.T) {
	for old, today := range reworded {
		if locale.Portuguese.Language().Formats[today] == "" || len(verb.FindAllString(old, -1)) != len(verb.FindAllString(today, -1)) {
			t.Errorf("%q leads to %q, which is not in the catalogue, or has other values", old, today)
		}
	}
}
