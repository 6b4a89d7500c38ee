package cli

import "github.com/remessa/remessa/internal/web/view"

func (t *terminal) printSignatures(b *view.Batch) {
	for _, ground := range b.WaitsBecause {
		t.printf("It waits since %s.\n", ground.Message())
	}
	if b.SignaturesNeeded > 1 {
		t.printf("Signatures: %d of %d.\n", len(b.ValidSignatures()), b.SignaturesNeeded)
	}
	for _, s := range b.Signatures {
		t.printf("Signed by %s (%s).\n", s.Name, s.State)
	}
	if b.TooFewApprovers {
		t.printf("Too few approvers are left who did not send or change it.\n")
	}
	if d := b.Declined; d != nil {
		t.printf("Declined by %s: %s\n", d.Name, d.Reason)
	}
}
