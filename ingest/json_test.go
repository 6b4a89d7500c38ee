package ingest_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/testing/rig"
)

const (
	pix = `{"method": "pix", "amountCents": 100, "payee": {"pixKey": "ana@example.com"}}`
	ted = `{"method": "ted", "amountCents": 100, "payee": {"name": "Ana", "taxId": "52998224725", "bank": "237", "branch": "1234", "account": "56789-0"}}`
	tax = `{"method": "tax", "amountCents": 100, "tax": {"kind": "darf", "revenueCode": "0561", "taxpayerId": "52998224725", "period": "2026-11-30"}}`
)

func batch(payments ...string) string {
	return `{"batchId": "b", "payments": [` + strings.Join(payments, ",\n") + `]}`
}

func swap(s, old, replacement string) string { return strings.Replace(s, old, replacement, 1) }

func inspect(t *testing.T, content string, payers ...string) *ingest.Report {
	t.Helper()
	report, err := ingest.Inspect(strings.NewReader(content), &ingest.Policy{Payers: payers}, "2027-01-05")
	rig.Must(t, err)
	return report
}

func places(r *ingest.Report) string {
	var list []string
	for _, p := range r.Problems {
		list = append(list, fmt.Sprintf("%s %s", p.Code, p.Pointer))
	}
	return strings.Join(list, ", ")
}

func TestJSON_AFaultOfShapeRejectsTheBatch(t *testing.T) {
	for content, want := range map[string]string{
		batch():                                        "HI /payments",
		`{"batchId": "b"}`:                             "HI /payments",
		`{"batchId": "b", "payments": null}`:           "HI /payments",
		`{"payments": [` + pix + `]}`:                  "HI /batchId",
		`[` + pix + `]`:                                "HI ",
		batch(pix) + `{}`:                              "HI ",
		swap(batch(pix), `"b"`, `"../b"`):              "AA /batchId",
		swap(batch(pix), `"b"`, `7`):                   "HI /batchId",
		swap(batch(pix), `"b"`, `"b", "x": 1`):         "HI /x",
		swap(batch(pix), `"b"`, `"b", "batchId": "c"`): "HI /batchId",
		batch(pix, swap(pix, "100", "10.5")):           "AR /payments/1/amountCents",
		batch(swap(pix, "100", "100.0"), swap(pix, "100", `"100"`), swap(pix, "100", "0")):           "AR /payments/0/amountCents, AR /payments/1/amountCents, AR /payments/2/amountCents",
		batch(swap(pix, "100", "-1"), swap(pix, "100", "1e2"), swap(pix, "100", "1000000000000000")): "AR /payments/0/amountCents, AR /payments/1/amountCents, AR /payments/2/amountCents",
		batch(swap(pix, "100", "null")):                           "HI /payments/0/amountCents",
		batch(swap(pix, "100", `100, "amountCents": 200`)):        "HI /payments/0/amountCents",
		batch(swap(pix, "amountCents", "amountcents")):            "HI /payments/0/amountcents, HI /payments/0/amountCents",
		batch(swap(pix, "pixKey", "key")):                         "HI /payments/0/payee/key, HI /payments/0/payee/pixKey",
		batch(swap(ted, `"branch": "1234", `, "")):                "HI /payments/0/payee/branch",
		batch(swap(ted, `"237"`, "237")):                          "HI /payments/0/payee/bank",
		batch(`{"method": "boleto", "amountCents": 1}`, `"x"`):    "HI /payments/0/barcode, HI /payments/1",
		batch(swap(ted, "Ana", strings.Repeat("a", 513))):         "HI /payments/0/payee/name",
		batch(swap(ted, "Ana", "Jos\xe9")):                        "HI /payments/0/payee/name",
		batch(swap(ted, `"Ana"`, strings.Repeat("[", 2_000_000))): "HI /payments/0/payee/name",
	} {
		report := inspect(t, content)
		rig.Equal(t, fmt.Sprintf("%.200s", content), fmt.Sprint(report.Accepted, " ", places(report)), "false "+want)
	}
	report := inspect(t, batch(pix, pix, swap(pix, `"payee"`, "payee")))
	rig.Equal(t, "the line of a syntax error", report.Problems[0].Line, 3)
}

func TestJSON_AFaultInAFieldRefusesThatPayment(t *testing.T) {
	for payment, want := range map[string]string{
		swap(pix, `"pix"`, `"doc"`):                    "AD /payments/1/method",
		swap(pix, "100", `100, "date": "05/01/2027"`):  "AP /payments/1/date",
		swap(pix, "100", `100, "date": "2027-02-31"`):  "AP /payments/1/date",
		swap(pix, "ana@example.com", "11987654321"):    "PM /payments/1/payee/pixKey",
		swap(pix, "ana@example.com", ""):               "PN /payments/1/payee/pixKey",
		swap(pix, "100", `100, "qrCode": "a@b.co"`):    "PL /payments/1/qrCode",
		swap(ted, "52998224725", "52998224724"):        "AT /payments/1/payee/taxId",
		swap(ted, "237", "60746948"):                   "AL /payments/1/payee/bank",
		swap(ted, "56789-0", "0"):                      "AN /payments/1/payee/account",
		swap(tax, `"darf"`, `"darf", "fineCents": 99`): "AR /payments/1/amountCents",
		swap(tax, "2026-11-30", "2026"):                "AP /payments/1/tax/period",
		`{"method": "boleto", "amountCents": 1, "barcode": "84930000000362700060002000102000000457986595"}`:                                            "CA /payments/1/barcode",
		`{"method": "bill", "amountCents": 1, "barcode": "8"}`:                                                                                         "CC /payments/1/barcode",
		`{"method": "pix", "amountCents": 1, "qrCode": "00020126580014br.gov.bcb.pix0136123e4567-e12b-12d1-a456-426655440000520400005303986630400FF"}`: "PK /payments/1/qrCode",
	} {
		report := inspect(t, batch(ted, payment, tax))
		rig.Equal(t, payment, fmt.Sprint(report.Accepted, report.Total, report.Refused, " ", places(report)), "true 3 1 "+want)
	}
}

func TestJSON_TakesWhatPeoplePaste(t *testing.T) {
	clean := batch(pix, ted, `{"method": "boleto", "amountCents": 5, "barcode": "34196166700000123451101234567880057123457000"}`)
	want := inspect(t, clean).Batch("").Key
	// Payment ids come from this key. If it changes, an old batch is paid again.
	rig.Equal(t, "key", want.String(), "c01620836f843f4527150e7ea2")

	pasted := strings.NewReplacer(`"pix"`, `"PIX "`, `"Ana"`, "\"Ana\u00a0\"", "ana@example.com", " ANA@Example.com ", "52998224725", "529.982.247-25", "56789-0", "00.056.789-0",
		"34196166700000123451101234567880057123457000", "34191.10121 34567.880058 71234.570001 6 16670000012345").Replace(clean)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, same := range []string{
		pasted, "\xef\xbb\xbf" + clean, utf16, "\r\n " + strings.ReplaceAll(clean, " ", "\r\n\t"),
		swap(clean, `"method": "pix", "amountCents": 100`, `"date": null, "amountCents": 100, "method": "pix"`),
		strings.TrimSuffix(swap(clean, `"batchId": "b", `, ""), "}") + `, "batchId": "b"}`,
	} {
		report := inspect(t, same)
		rig.Equal(t, same, fmt.Sprint(report.Clean(), report.Batch("").Key), fmt.Sprint(true, want))
	}
	rig.Equal(t, "other content has the key", inspect(t, swap(clean, "100", "101")).Batch("").Key == want, false)
}

func TestJSON_KeepsOnlyTheMethodsOwnDestination(t *testing.T) {
	both := swap(ted, `"name"`, `"pixKey": "ana@example.com", "name"`)
	var payees []string
	content := batch(both, swap(both, "ted", "pix"))
	for input, err := range inspect(t, content, rig.Payer).Items(strings.NewReader(content), "") {
		rig.Must(t, err)
		payee, _ := json.Marshal(input.Payment.Payee)
		payees = append(payees, input.Payer.TaxID+string(payee))
	}
	rig.Equal(t, "payees", strings.Join(payees, "\n"),
		rig.Payer+`{"name":"Ana","taxId":"52998224725","bank":"237","branch":"1234","account":"56789-0"}`+"\n"+
			rig.Payer+`{"name":"Ana","taxId":"52998224725","pixKey":"ana@example.com"}`)
}

func TestJSON_Payer(t *testing.T) {
	named := swap(batch(pix), `"b"`, `"b", "payer": "11.222.333/0001-81"`)
	rig.Equal(t, "the only payer", inspect(t, batch(pix), rig.Payer).Payer, rig.Payer)
	rig.Equal(t, "one of several", inspect(t, named, rig.CPF(1), rig.Payer).Payer, rig.Payer)
	rig.Equal(t, "none of several", places(inspect(t, batch(pix), rig.CPF(1), rig.Payer)), "AE /payer")
	rig.Equal(t, "a stranger", places(inspect(t, named, rig.CPF(1))), "AE /payer")
}

// endless repeats a text for ever, and counts what is read of it.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestPastALimit_ReadingStops(t *testing.T) {
	for _, c := range []struct {
		start, repeated, says string
		atMost                int
	}{
		{`{"batchId": "`, strings.Repeat("a", 4096), "larger than 1 MiB", 2 << 20},
		{`{`, strings.Repeat(" ", 4096), "larger than 1 MiB", 2 << 20},
		{`{"payments": [`, strings.Repeat("0,", 2048), "1,000,000 payments", 3 << 20},
		{"23700000", strings.Repeat("0", 4096), "longer than 4096 bytes", 1 << 20},
	} {
		rest := &endless{text: c.repeated}
		report, err := ingest.Inspect(io.MultiReader(strings.NewReader(c.start), rest), &ingest.Policy{}, "2027-01-05")
		rig.Must(t, err)
		rig.Contains(t, report.Text("endless"), c.says, "rejected: nothing in it is paid")
		rig.Equal(t, c.says+": stopped in time", rest.read < c.atMost, true)
	}
}
