package inbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/splitter"
)

// fileConcurrency is how many inboxes may be taking a file at the same time.
const fileConcurrency = 4

// Inboxes takes batches from the institution's inbox, and from each customer's.
type Inboxes struct {
	Acceptor *ingest.Acceptor
	// Dir is the institution's inbox, and RejectedDir keeps the files that were rejected from it.
	Dir, RejectedDir string
	// CustomerFolders says where a customer's inbox and outbox are.
	CustomerFolders func(splitter.CustomerName) (inbox, outbox folder.Place)
	// CustomersRejectedDir has a folder of rejected files for each customer.
	CustomersRejectedDir string
	// OwnDirs are the daemon's other folders. One that lies inside an inbox is not the sender's sub-folder.
	OwnDirs []string
	Sandbox bool
	// Language is that of the answers' text.
	Language locale.Locale
	Timing   Timing

	// watcher is one for all, since Linux allows a user few of them. It is nil if the system gives none.
	watcher     *fsnotify.Watcher
	warnOfLimit sync.Once
	// turns is taken for each file. A channel serves its senders in order, so a full inbox
	// goes to the back of the line after every file.
	turns chan struct{}
	// verifying is shared by the files that are being verified. A file that may kill the process takes it alone.
	verifying sync.RWMutex
	running   sync.WaitGroup
	byPath    sync.Map // of *inbox
	// customers and directory are used only by followCustomers.
	customers map[splitter.CustomerName]*customerInbox
	directory *account.Directory
}

// A customerInbox is an inbox, and its folder as it was last seen from outside.
type customerInbox struct {
	*inbox
	seen fs.FileInfo
	// listings is how many more times to list it for the last change.
	listings int
}

// Run watches the folders until ctx ends.
func (all *Inboxes) Run(ctx context.Context) {
	all.turns, all.customers = make(chan struct{}, fileConcurrency), map[splitter.CustomerName]*customerInbox{}
	watcher, err := fsnotify.NewBufferedWatcher(1024)
	if err != nil {
		all.Acceptor.Log.Warn("no file events for the inbox; relying on rescans", "error", err)
	} else {
		defer watcher.Close()
		all.watcher = watcher
		all.running.Go(func() { all.passEvents(ctx) })
	}
	all.start(ctx, all.newInbox(account.Institution, folder.Place{Base: all.Dir}, all.RejectedDir))
	every := min(all.Timing.Rescan/2, time.Second)
	loop.Loop{Name: "read the customers for their inboxes", Every: every, Log: all.Acceptor.Log}.Run(ctx, all.followCustomers)
	all.running.Wait()
}

func (all *Inboxes) newInbox(owner splitter.CustomerName, place folder.Place, rejectedDir string) *inbox {
	return &inbox{
		Inboxes: all, owner: owner, place: place, path: place.Path(), rejectedDir: rejectedDir,
		log: all.Acceptor.Log.With("customer", owner), watched: map[string]*watchedFile{}, changes: newChanges(),
	}
}

func (all *Inboxes) start(ctx context.Context, in *inbox) {
	all.byPath.Store(in.path, in)
	all.running.Go(func() { in.run(ctx) })
}

// followCustomers starts an inbox for each new customer, and wakes those whose folders have changed.
func (all *Inboxes) followCustomers(ctx context.Context) error {
	directory, err := all.Acceptor.Journal.Directory(ctx)
	if err != nil {
		return err
	}
	if directory != all.directory {
		all.directory = directory
		for _, customer := range directory.All() {
			all.follow(ctx, customer)
		}
	}
	for _, in := range all.customers {
		in.listIfChanged()
	}
	return nil
}

func (all *Inboxes) follow(ctx context.Context, customer *account.Customer) {
	if in := all.customers[customer.Name]; in != nil {
		if in.disabled.Swap(customer.Disabled) != customer.Disabled {
			in.changes.addAll()
		}
		return
	}
	place, outbox := all.CustomerFolders(customer.Name)
	in := all.newInbox(customer.Name, place, filepath.Join(all.CustomersRejectedDir, string(customer.Name)))
	in.disabled.Store(customer.Disabled)
	// The sender expects an outbox before its first answer. Whoever delivers one reports a fault.
	if root, err := outbox.OpenOrMake(); err == nil {
		_ = root.Close()
	}
	all.customers[customer.Name] = &customerInbox{inbox: in}
	all.start(ctx, in)
}

// listIfChanged finds the files that send no event, on a network mount or past the limit
// on watches, with one system call where a listing takes about twenty.
func (in *customerInbox) listIfChanged() {
	info, _ := os.Lstat(in.path) // The listing reports a fault.
	if (info == nil) != (in.seen == nil) || info != nil && !unchanged(in.seen, info) {
		// A folder's time may be too coarse to show a second change soon after the first.
		in.seen, in.listings = info, 3
	}
	if in.listings > 0 {
		in.listings--
		in.changes.addAll()
	}
}

// watch asks for a folder's events. It is called at each listing, for a folder that was replaced.
func (all *Inboxes) watch(path string) {
	if all.watcher == nil {
		return
	}
	if err := all.watcher.Add(path); err != nil {
		all.warnOfLimit.Do(func() {
			all.Acceptor.Log.Warn("no file events for some inboxes; relying on rescans. See fs.inotify.max_user_watches", "error", safe.WithoutPath(err))
		})
	}
}

// passEvents never waits for an inbox, so a busy one cannot hold up the events of the others.
func (all *Inboxes) passEvents(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case err := <-all.watcher.Errors:
			all.Acceptor.Log.Info("file events were lost; listing the inboxes", "cause", safe.WithoutPath(err))
			for _, in := range all.byPath.Range {
				in.(*inbox).changes.addAll()
			}
		case event := <-all.watcher.Events:
			if in, found := all.byPath.Load(filepath.Dir(event.Name)); found {
				in.(*inbox).changes.add(filepath.Base(event.Name))
			}
		}
	}
}

// Check reports an error unless files can be listed and claimed in the institution's inbox.
// A customer can break its own, and that must not take the node out of service.
func (all *Inboxes) Check(context.Context) error {
	probe, err := os.MkdirTemp(all.Dir, ".health-")
	if err != nil {
		return fmt.Errorf("the inbox cannot be written: %w", safe.WithoutPath(err))
	}
	return safe.WithoutPath(os.Remove(probe))
}

// OldestArrival returns when the longest-waiting file was first seen, or the zero time.
func (all *Inboxes) OldestArrival() (oldest time.Time) {
	for _, in := range all.byPath.Range {
		ms := in.(*inbox).oldest.Load()
		if ms != 0 && (oldest.IsZero() || ms < oldest.UnixMilli()) {
			oldest = time.UnixMilli(ms)
		}
	}
	return oldest
}
