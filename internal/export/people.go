package export

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
)

// batchPeople says who sent a batch and who signed it. A person is given by id and by name, and a token by its name in both.
type batchPeople struct {
	submitter, submitterName string
	signers, signerNames     []string
}

func (s *Exporter) peopleOf(ctx context.Context, header *payment.BatchHeader, directory *account.Directory) (*batchPeople, error) {
	signers, err := s.Journal.Signers(ctx, header.No())
	if err != nil {
		return nil, err
	}
	people := &batchPeople{submitter: header.Submitter, submitterName: directory.NameOf(header.Submitter), signers: signers}
	for _, signer := range signers {
		people.signerNames = append(people.signerNames, directory.NameOf(signer))
	}
	return people, nil
}
