package audit_test

import (
	"fmt"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
)

func TestCompareListsWhatWasChangedAddedAndRemoved(t *testing.T) {
	changes, err := audit.Compare(
		account.ApprovalPolicy{AboveCents: 500, DailyAboveCents: 900, Signatures: 2},
		account.ApprovalPolicy{ChangedAboveCents: 100, DailyAboveCents: 900, Signatures: 3})
	const want = "[{approvalAboveCents 500 null} {approvalChangedAboveCents null 100} {approvalSignatures 2 3}]"
	if got := fmt.Sprint(changes); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
