package operator

import (
	"context"
	"io"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/internal/pipeline/receive"
)

// retornosListed is the most retornos, or unmatched records, that a list has.
const retornosListed = 200

// TakeRetorno applies a retorno of an account. If the file is not one, the error is a *bankfile.BadRetorno.
func (s *Service) TakeRetorno(ctx context.Context, actor auth.Actor, name account.Name, fileName string, file io.Reader) (*receive.Result, error) {
	a, err := s.accountFor(ctx, actor, auth.Operate, name)
	if err != nil {
		return nil, err
	}
	return s.Receiver.Take(ctx, a, actor.Name, fileName, file)
}

// Retornos lists an account's latest retornos, newest first.
func (s *Service) Retornos(ctx context.Context, actor auth.Actor, name account.Name) ([]*bankrecord.Retorno, error) {
	if _, err := s.accountFor(ctx, actor, auth.SeeAll, name); err != nil {
		return nil, err
	}
	return s.journal.Retornos(ctx, name, retornosListed)
}

// UnmatchedRecords lists the latest records of an account's retornos that are about none of its payments.
// Any of them may be a salary.
func (s *Service) UnmatchedRecords(ctx context.Context, actor auth.Actor, name account.Name) ([]*bankrecord.Record, error) {
	if _, err := s.accountFor(ctx, actor, auth.SeeAll, name); err != nil || !actor.May(auth.SeePayroll) {
		return nil, err
	}
	return s.journal.UnmatchedRecords(ctx, name, retornosListed)
}

func (s *Service) accountFor(ctx context.Context, actor auth.Actor, right auth.Right, name account.Name) (*account.Saved, error) {
	a, err := s.BankAccount(ctx, actor, name)
	if err != nil {
		return nil, err
	}
	return a, actor.Authorize(right, auth.OnAccount(a))
}
