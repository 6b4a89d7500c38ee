package ingest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func firstItem(t *testing.T, content string) splitter.Item {
	t.Helper()
	for item, err := range inspect(t, content).Items(strings.NewReader(content), "") {
		rig.Must(t, err)
		return item
	}
	t.Fatal("no item")
	return splitter.Item{}
}

func taxWith(kind, period string) string {
	return swap(swap(tax, `"darf"`, `"`+kind+`", "renavam": "1234567890"`), "2026-11-30", period)
}

func pixTo(taxID, key string) string {
	return fmt.Sprintf(`{"method": "pix", "amountCents": 100, "payee": {"taxId": %q, "pixKey": %q}}`, taxID, key)
}

func qrTo(taxID, code, txid string) string {
	return fmt.Sprintf(`{"method": "pix", "amountCents": 100, "qrCode": %q, "txid": %q, "payee": {"taxId": %q}}`, code, txid, taxID)
}

func TestJSON_Periods(t *testing.T) {
	const refused = "AP"
	for _, c := range []struct{ kind, written, want string }{
		{"darf", "30/11/2026", "2026-11-30"},
		{"darf", "1.2.2026", "2026-02-01"},
		{"darf", "10112026", "2026-11-10"},
		{"darf", "2026/11/20", "2026-11-20"},
		{"darf", "11/2026", "2026-11-30"},
		{"darf-simples", "2028-02", "2028-02-29"},
		{"darf", "13/2026", refused},
		{"darf", "11/30/2026", refused},
		{"darf", "31/11/2026", refused},
		{"darf", "30/11/26", refused},
		{"darf", "20261130", refused},
		{"gps", " 11/2026 ", "2026-11"},
		{"gps", "132026", "2026-13"},
		{"gps", "30/11/2026", "2026-11"},
		{"gps", "14/2026", refused},
		{"gps", "11/26", refused},
		{"gare-icms", "3-2026", "2026-03"},
		{"ipva", "2027", "2027"},
		{"ipva", "05/01/2027", refused},
	} {
		item := firstItem(t, batch(taxWith(c.kind, c.written)))
		got := item.Payment.Tax.Period
		if item.Refusal != nil {
			got = string(item.Refusal.Code)
			rig.Contains(t, item.Refusal.Reason, c.written)
		}
		rig.Equal(t, c.kind+" "+c.written, got, c.want)
	}
}

func TestJSON_TakesWhatABankPays(t *testing.T) {
	for _, taxID := range []string{"52998224725000", "00052998224725"} {
		written := strings.NewReplacer("1234", "1234-", "56789-0", `56789--", "accountType": "Savings`, "52998224725", taxID).Replace(ted)
		item := firstItem(t, batch(written))
		rig.Equal(t, "refused", item.Refusal != nil, false)
		rig.Equal(t, "payee", item.Payment.Payee,
			splitter.Payee{Name: "Ana", TaxID: "52998224725", Bank: "237", Branch: "1234", Account: "56789", AccountType: "savings"})
	}
}

func TestJSON_APaymentThatContradictsItselfIsRefused(t *testing.T) {
	const firm, firmBranch = "11222333000181", "11.222.333/0002-62"
	person := rig.CPF(1)
	for payment, want := range map[string]string{
		pixTo(firm, person):       "PF /payments/0/payee/pixKey",
		pixTo(person, firm):       "PF /payments/0/payee/pixKey",
		pixTo(person+"000", firm): "PF /payments/0/payee/pixKey",
		pixTo(firm, firmBranch):   "",
		pixTo("", person):         "",
		qrTo(firm, person, ""):    "PF /payments/0/qrCode",

		qrTo(firm, brcode.Build(person, "", "Ana", 0), ""):                 "PF /payments/0/qrCode",
		qrTo(firm, brcode.Build(firm, "", "Sol", 101), ""):                 "CD /payments/0/amountCents",
		qrTo(firm, brcode.Build(firm, "TX1", "Sol", 100), "TX2"):           "PK /payments/0/txid",
		qrTo(firm, brcode.Build(firm, "TX1", "Sol", 100), "TX1"):           "",
		qrTo(firm, brcode.Build(firm, "", "Sol", 0), "TX1"):                "",
		qrTo(firm, brcode.Build("pix.example.com/1", "", "Sol", 0), "TX1"): "",
	} {
		rig.Equal(t, payment, places(inspect(t, batch(payment))), want)
	}
}

// These ids are the first release's. Most of the inputs read differently today, and
// each would be paid again if its id changed.
func TestIDsOutliveABetterReader(t *testing.T) {
	// The files are stored, since an id derives from a file's content and our writer may change. Each is a TED:
	// 001 has a hyphen for a check digit, 341 an account that is out of its columns, and 756 accents in a text field.
	remessa := func(bank string) string {
		content, err := os.ReadFile("testdata/first-release-" + bank + ".rem")
		rig.Must(t, err)
		return string(content)
	}
	for i, c := range []struct{ content, want string }{
		{batch(swap(ted, "1234", "1234-"), pix), "f71b1f87-4b4c-8b14-af38-4501b41e1bf7"},
		{batch(swap(ted, "52998224725", "52998224725000")), "d303c602-1325-839a-8e1a-a23db4c703d3"},
		{batch(taxWith("darf", "30/11/2026"), taxWith("gps", "11/2026")), "eec13e50-026e-86a0-b81a-4628653fc1ee"},
		{batch(pixTo(rig.Payer, rig.CPF(1))), "897574a7-65ef-8dbc-ac41-d80418757589"},
		{batch(qrTo("", brcode.Build(rig.Payer, "TX1", "Sol", 101), "TX2")), "2c93d944-7e14-86c1-83a7-ffe404d8932c"},
		{remessa("001"), "66839af4-3f1d-8891-8a3c-9679ce9b8366"},
		{remessa("341"), "35c0b3ce-1903-8ded-8267-0b1420b2c035"},
		{remessa("756"), "12bfb35e-689e-8436-96f7-aba653b2bf12"},
	} {
		rig.Equal(t, fmt.Sprint("input ", i), fmt.Sprint(firstItem(t, c.content).PaymentID), c.want)
	}
}
