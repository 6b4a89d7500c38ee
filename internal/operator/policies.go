package operator

import (
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/splitter"
)

func (s *Service) openGate() {
	s.Gate = &controls.Gate{Journal: s.journal, Now: s.Now, Log: s.Log, Policy: func(d *account.Directory, name splitter.CustomerName) account.ApprovalPolicy {
		if c := d.Customer(name); c != nil {
			return c.Approval
		}
		return account.ApprovalPolicy{}
	}}
}
