package account_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
)

// bankAccount returns a sound account, with some members written over.
func bankAccount(t *testing.T, members string) *account.BankAccount {
	t.Helper()
	a := &account.BankAccount{Payer: "11.222.333/0001-81", PayerName: "AURORA", Bank: "033", Branch: "1234", Account: "13000123-4", Agreement: "77", NextNSA: 11}
	if err := json.Unmarshal([]byte("{"+members+"}"), a); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestBankAccountDefaults(t *testing.T) {
	a := bankAccount(t, `"hours": {"opens": "06:30"}`)
	if err := a.Normalize(); err != nil {
		t.Fatal(err)
	}
	const want = `{"payer":"11222333000181","payerName":"AURORA","bank":"033","branch":"1234","account":"13000123-4",` +
		`"agreement":"77","nextNsa":11,"channel":"download","daysAhead":1,"hours":{"opens":"06:30"}}`
	if got, err := json.Marshal(a); string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	if a = bankAccount(t, `"daysAhead": 0`); a.Normalize() != nil || *a.DaysAhead != 0 {
		t.Errorf("no days ahead became %d", *a.DaysAhead)
	}
}

func TestBankAccountFaults(t *testing.T) {
	for _, members := range []string{
		`"payer": "11222333000182"`, `"payerName": " "`, `"bank": "33"`, `"branch": "12a4"`, `"account": "130001234"`,
		`"nextNsa": 0`, `"nextNsa": 1000000`, `"payrollAgreement": "77"`, `"nextPayrollNsa": 3`, `"channel": "ftp"`, `"daysAhead": -1`,
		`"fileName": "../{nsa}"`, `"fileName": "{nsa}{day}"`, `"fileName": "PAG.REM"`, `"fileName": "{nsa}", "payrollAgreement": "78"`,
		`"hours": {"opens": "10:00", "taxCutOff": "09:59"}`,
	} {
		member := strings.Split(members, `"`)[1]
		if err := bankAccount(t, members).Normalize(); err == nil || !strings.HasPrefix(err.Error(), member+": expected") {
			t.Errorf("%s: got %v", members, err)
		}
	}
}

func TestNameFile(t *testing.T) {
	a := bankAccount(t, `"payrollAgreement": "78", "fileName": "{bank}_{agreement}_{date}{time}_{nsa}.txt"`)
	if got := a.NameFile(true, 12, time.Date(2027, 1, 5, 9, 8, 7, 0, time.UTC)); got != "033_78_20270105090807_000012.txt" {
		t.Error(got)
	}
}

func TestNameFile_TellsAccountsApartByDefault(t *testing.T) {
	for number, want := range map[string]string{
		"13000123-4":     "PAG033_13000123_000011.REM",
		"0056789-X":      "PAG033_56789_000011.REM",
		"987613000124-5": "PAG033_13000124_000011.REM",
	} {
		if got := bankAccount(t, `"account": "`+number+`"`).NameFile(false, 11, time.Time{}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
