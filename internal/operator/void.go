package operator

import (
	"context"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
)

// filesInTheWay lists the bank files that never left, and that keep a cancel or a replace from reaching the payments
// numbered first to last. If the request says so, it voids them, and then lists none.
func (s *Service) filesInTheWay(
	ctx context.Context, actor auth.Actor, b *payment.BatchHeader, first, last int64, d *payment.Decision, r *ActionInput,
) ([]*payment.BankFile, error) {
	if d.Action != payment.Cancel && d.Action != payment.Replace {
		return nil, nil
	}
	if r.VoidFile && (r.Version != "" || r.DryRun) {
		return nil, Invalid("voidFile", "voiding changes the payments, so it cannot go with a version or a dry run: void the file first")
	}
	files, err := s.journal.VoidableFiles(ctx, first, last, d.Action == payment.Replace)
	if err != nil || !r.VoidFile {
		return files, err
	}
	// A file has other submitters' payments too, so the right to correct one's own is not enough.
	if err := actor.Authorize(auth.Operate, auth.OnCustomer(b.Customer)); err != nil {
		return nil, err
	}
	for _, f := range files {
		if err := s.VoidFile(ctx, f, d.Cause); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func offerToVoid(f *payment.BankFile) message.Message {
	return message.New("bank file %s (%s) is in the way, and has not left yet. Void it, or ask again with voidFile (--void-file): its other payments then go in a new file",
		f.ID, f.Name)
}

// requireFileLeft refuses a finding about a payment whose file is yet to go. The bank could pay it just after.
func (s *Service) requireFileLeft(ctx context.Context, e *payment.Entry) error {
	f, err := s.journal.BankFile(ctx, e.BankOrder.File)
	if err == nil && f.Waiting() {
		return payment.StateErrorf("its bank file, %s, is waiting to be handed over, so there is nothing to find at the bank yet", f.ID)
	}
	return err
}
