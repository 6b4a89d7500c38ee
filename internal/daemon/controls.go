package daemon

import (
	"context"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/operator/controls"
)

// noteHostControls records the settings that bear on approval. It is called before they are put to use.
func (d *Daemon) noteHostControls(ctx context.Context, tokens []auth.Token) error {
	current := journal.HostControls{ApprovalPolicy: d.config.ApprovalFloor()}
	for _, token := range tokens {
		if token.May(auth.Approve) {
			current.Approvers = append(current.Approvers, token.Name)
		}
	}
	slices.Sort(current.Approvers)
	return d.Journal.NoteHostControls(ctx, current, d.now())
}

func (d *Daemon) finishChanges(gate *controls.Gate) func(context.Context) {
	return func(ctx context.Context) {
		loop.Loop{Name: "make the changes that were forced or cut short", Every: 2 * time.Second, Log: d.log}.Run(ctx, gate.Finish)
	}
}
