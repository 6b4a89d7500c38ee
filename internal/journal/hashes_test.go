package journal_test

import (
	"fmt"
	"testing"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal/archived"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/direct"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/settlement"
)

// expire answers a finished batch, and applies a retention of one day as it would be some days later.
func expire(s *direct.Site, b *payment.Batch, days int) (unhashed int) {
	ctx := s.T.Context()
	rig.Must(s.T, s.Journal.SetPublished(ctx, &b.BatchHeader, b.Total, s.Time))
	b, err := s.Journal.Batch(ctx, account.Institution, b.ID)
	rig.Must(s.T, err)
	if b.Revision != b.Reported {
		rig.Must(s.T, s.Journal.Report(ctx, b, nil, s.Time))
	}
	s.Time = s.Time.AddDate(0, 0, days)
	_, err = s.Journal.Purge(ctx, s.Time.AddDate(0, 0, -1))
	rig.Must(s.T, err)
	reach, err := s.Journal.RepeatsReach(ctx, s.Rules, s.Time)
	rig.Must(s.T, err)
	unhashed, err = s.Journal.DropHashes(ctx, reach)
	rig.Must(s.T, err)
	return unhashed
}

func TestDropHashes_LeavesWhatTheRuleForRepeatsNeeds(t *testing.T) {
	t.Parallel()
	t.Run("within its reach", func(t *testing.T) {
		s := direct.New(t)
		b := s.Send("settled=1", rig.Pix(1, direct.Today))
		rig.Equal(t, "unhashed", expire(s, b, 2), 0)
		s.Send("held=1", rig.Pix(1, "2027-01-07"))
	})
	t.Run("a barcode, for ever", func(t *testing.T) {
		s, boleto := direct.New(t), rig.Boleto(1, direct.Today)
		b := s.Send("settled=2", boleto, rig.Pix(2, direct.Today))
		rig.Equal(t, "unhashed", expire(s, b, 365), 1)
		for _, e := range s.Entries(b) {
			f := e.Fingerprint
			rig.Equal(t, "damage, and hashes of the payee", fmt.Sprint(e.Damaged(), f.Exact, f.Document, f.Reference, f.Alias), "false 0 0 0 0")
		}
		boleto.Date = "2028-01-05"
		s.Send("held=1", boleto)
	})
	t.Run("while an earlier payment can be retried", func(t *testing.T) {
		s := direct.New(t)
		s.Respond = &settlement.Response{Status: settlement.Refused}
		s.SendAs(auth.Admin, rig.Payer, "refused=1", rig.Pix(1, direct.Today))
		s.Respond = nil
		rig.Equal(t, "unhashed", expire(s, s.Send("settled=1", rig.Pix(1, direct.Today)), 365), 0)
	})
}

func TestDropHashes_KeepsAnArchivedOrderWithoutItsPayee(t *testing.T) {
	t.Parallel()
	s, ctx := direct.New(t), t.Context()
	order := payment.ArchivedOrder{SeuNumero: "A", FiledAt: s.Time, Date: "2027-03-01", Destination: 3, Document: 5}
	rig.Must(t, s.Journal.AddArchivedOrders(ctx, []payment.ArchivedOrder{order}))
	for _, step := range []struct {
		months int
		want   string
	}{{1, "3 5"}, {3, "0 0"}} {
		_, err := s.Journal.DropHashes(ctx, s.Time.AddDate(0, step.months, 0))
		rig.Must(t, err)
		stored, err := archived.BySeuNumero(ctx, s.Journal, []string{"A"})
		rig.Must(t, err)
		rig.Equal(t, "its hashes", fmt.Sprint(stored["A"].Destination, stored["A"].Document), step.want)
	}
}
