package journal

import (
	"context"

	"github.com/remessa/remessa/internal/journal/archived"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/changes"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/nodes"
	"github.com/remessa/remessa/internal/journal/notices"
	"github.com/remessa/remessa/internal/journal/people"
	"github.com/remessa/remessa/internal/journal/requests"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/journal/sessions"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/journal/webhooks"
)

// The stores of the tables that hold no payments. A [Journal] embeds each, and so has its methods.
type (
	archiveStore  = archived.Store
	bankFileStore = bankfiles.Store
	blobStore     = blobs.Store
	changeStore   = changes.Store
	customerStore = customers.Store
	nodeStore     = nodes.Store
	noticeStore   = notices.Store
	peopleStore   = people.Store
	requestStore  = requests.Store
	retornoStore  = retornos.Store
	sessionStore  = sessions.Store
	trailStore    = trail.Store
	webhookStore  = webhooks.Store
)

func (j *Journal) openStores(options *Options) {
	db := storeDatabase{j}
	j.sandbox, j.approvalFloor = options.Sandbox, options.ApprovalFloor
	j.archiveStore = archived.New(db)
	j.bankFileStore = bankfiles.New(db)
	j.blobStore = blobs.New(db, j.log)
	j.customerStore = customers.New(db, j.headers.clear) // A cached header names its customer, and a payer may have moved.
	j.nodeStore = nodes.New(db)
	j.noticeStore = notices.New(db, options.Mail, options.Now)
	j.changeStore = changes.New(db, j.noticeStore)
	j.peopleStore = people.New(directoryDatabase{db})
	j.requestStore = requests.New(db)
	j.retornoStore = retornos.New(db)
	j.sessionStore = sessions.New(db)
	j.trailStore = trail.New(db)
	j.webhookStore = webhooks.New(db, options.Sandbox, options.OwnWebhook)
}

// storeDatabase lets the stores share the journal's transactions.
type storeDatabase struct{ *Journal }

func (db storeDatabase) Submit(ctx context.Context, job func(*sqldb.Tx) error) (wait func() error) {
	return db.submit(ctx, func(t *tx) error { return job(t.Tx) })
}

func (db storeDatabase) Write(ctx context.Context, job func(*sqldb.Tx) error) error {
	return db.Submit(ctx, job)()
}
