package operator

import "context"

// NameOf is a [view.NameOf]. While the journal cannot be read it finds nobody, and people are shown by their ids.
func (s *Service) NameOf(actor string) string {
	directory, err := s.journal.Directory(context.Background())
	if err != nil {
		return ""
	}
	return directory.PersonName(actor)
}
