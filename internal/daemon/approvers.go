package daemon

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/splitter"
)

// warnOfMissingApprovers logs each customer whose batches nobody can approve on this node. It keeps
// looking, since another node may set a threshold, and a reload may remove the approver.
func (d *Daemon) warnOfMissingApprovers(ctx context.Context, service *operator.Service) {
	var warned map[splitter.CustomerName]bool
	loop.Loop{Name: "read the customers for their approvers", Every: 2 * time.Second, Log: d.log}.Run(ctx, func(ctx context.Context) error {
		customers, err := service.WithoutApprover(ctx)
		if err != nil {
			return err
		}
		missing := map[splitter.CustomerName]bool{}
		for _, customer := range customers {
			if missing[customer] = true; !warned[customer] {
				d.log.Warn("nobody can approve on this node, so this customer's batches above its threshold stay held",
					"customer", customer, "remedy", addApprover)
			}
		}
		warned = missing
		return nil
	})
}
