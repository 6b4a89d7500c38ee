// Package inbox accepts batches from files that are put in the institution's folder, or in a customer's.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/splitter"
)

// Timing says how long the inbox waits.
type Timing struct {
	// Faulty is how long a faulty file must stand unchanged to be rejected, and
	// Short the same for one that only stops short.
	Faulty, Short time.Duration
	// Rescan is how often the folder is listed: network mounts send no events.
	Rescan time.Duration
	// Linger is how long an answered file is watched for further writes, where the system
	// cannot tell whether its sender still has it open.
	Linger time.Duration
}

// DefaultTiming is what the daemon uses.
var DefaultTiming = Timing{Faulty: 2 * time.Second, Short: 2 * time.Minute, Rescan: 2 * time.Second, Linger: time.Hour}

// quietRescans is how many rescans an empty customer's inbox goes without, while nothing shows a change in it.
const quietRescans = 30

// An inbox takes batches from one folder. It takes them one at a time, oldest
// first, so that a cancellation never overtakes the payment that it cancels.
type inbox struct {
	*Inboxes
	owner             splitter.CustomerName
	place             folder.Place
	path, rejectedDir string
	log               *slog.Logger
	changes           *changes
	disabled          atomic.Bool

	// root is the folder, which is open during a look. Every file is reached through it, so no link leads out.
	root *os.Root
	// listedAt is zero until the folder has been listed. hasFolders is set if it then had claims
	// or sub-folders, whose changes send no events.
	listedAt   time.Time
	hasFolders bool
	// watched is keyed by the path inside root, and holds claimed and answered files too.
	watched map[string]*watchedFile
	oldest  atomic.Int64
	// stalledUntil is when to try again after an error that would affect every file, such as a
	// full disk.
	stalledUntil time.Time
}

// A watchedFile is a file as it was last seen.
type watchedFile struct {
	info fs.FileInfo
	// since is when the file last changed, as far as was seen, and arrived is when it was
	// first seen. checkAt is when to examine it next.
	since, arrived time.Time
	checkAt        time.Time
	// wait is how long it must stay unchanged before it is rejected. It is zero until the file
	// has been read.
	wait time.Duration
	// failure is the last error logged for it.
	failure string
	// from is where the part that has no answer starts. rewritten is set if that
	// part replaces what was answered, and answered if there is no such part.
	from                int64
	rewritten, answered bool
	// left is set for a file in a sub-folder that has its answer.
	left bool
	// toldUnreadable is set once the sender has been told that it cannot be read.
	toldUnreadable bool
}

func (in *inbox) run(ctx context.Context) {
	var failing bool
	for ctx.Err() == nil {
		next, err := in.look(ctx)
		if err != nil && !failing {
			in.log.Error("cannot list the inbox; trying again", "error", safe.WithoutPath(err))
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(next)):
		case <-in.changes.arrived:
		}
	}
}

// look takes the files that are due, and returns when to look again if nothing changes.
func (in *inbox) look(ctx context.Context) (next time.Time, err error) {
	names, listAll := in.changes.take()
	if in.root, err = in.place.OpenOrMake(); err != nil {
		in.forget()
		return time.Now().Add(in.Timing.Rescan), err
	}
	defer in.root.Close()
	if in.disabled.Load() {
		in.forget()
		return time.Now().Add(quietRescans * in.Timing.Rescan), nil
	}
	if listAll || !time.Now().Before(in.listedAt.Add(in.Timing.Rescan)) {
		in.watch(in.path)
		if err := in.rescan(in.listedAt.IsZero()); err != nil {
			return time.Now().Add(in.Timing.Rescan), err
		}
		in.listedAt = time.Now()
	}
	for name := range names {
		in.refresh(name)
	}
	rest := in.Timing.Rescan
	if in.owner != account.Institution && len(in.watched) == 0 && !in.hasFolders {
		rest *= quietRescans
	}
	return in.processDue(ctx, in.listedAt.Add(rest)), nil
}

// forget drops what is known of a folder that is not being read.
func (in *inbox) forget() {
	clear(in.watched)
	in.listedAt = time.Time{}
	in.oldest.Store(0)
}

// rescan lists the inbox. It also picks up claims: all of them at start, and later only
// those that are answered or abandoned. Taking one that a live node is processing is
// wasteful but harmless.
func (in *inbox) rescan(allClaims bool) error {
	entries, err := folder.List(in.root, ".")
	in.hasFolders = false
	budget := maxSubFolderEntries
	for _, entry := range entries {
		path := entry.Name()
		c, isClaim := parseClaim(path)
		switch {
		case !entry.IsDir():
			in.refresh(path)
		case isClaim:
			in.hasFolders = true
			if allClaims || c.answered || c.abandoned() {
				in.listClaim(path, c)
			}
		case !folder.IsTemporary(path):
			in.hasFolders = true
			budget = in.listSubFolder(path, 1, budget)
		}
	}
	for path, watched := range in.watched {
		if watched.left {
			in.refresh(path) // Nothing else notices that it has gone.
		}
	}
	return err
}

func (in *inbox) listClaim(dir string, c claim) {
	claimed, _ := folder.List(in.root, dir)
	for _, file := range claimed {
		in.refresh(filepath.Join(dir, file.Name()))
	}
	if c.abandoned() {
		_ = in.root.Remove(dir) // It goes only if it is empty.
	}
}

// refresh updates the watched file for a path and returns it. It returns nil if the file
// is gone, temporary or not a regular file.
func (in *inbox) refresh(path string) *watchedFile {
	if folder.IsTemporary(filepath.Base(path)) {
		return nil
	}
	info, err := in.root.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		delete(in.watched, path)
		return nil
	}
	watched, now := in.watched[path], time.Now()
	if watched == nil {
		watched = &watchedFile{arrived: now}
	}
	if watched.info == nil || !unchanged(watched.info, info) {
		arrived := watched.arrived
		if watched.answered {
			arrived = now
		}
		watched = &watchedFile{info: info, since: now, arrived: arrived}
		in.watched[path] = watched
	}
	return watched
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode() &&
		hasOtherNames(a) == hasOtherNames(b)
}

// processDue examines the files that are due, oldest first. It returns when to call it
// again: when the next file is due or at by, whichever is first, but not during a stall.
func (in *inbox) processDue(ctx context.Context, by time.Time) time.Time {
	// Answered files send no events, and a new file must not overtake what was added to one.
	for path, watched := range in.watched {
		if watched.answered {
			in.refresh(path)
		}
	}
	now := time.Now()
	due := slices.DeleteFunc(slices.Collect(maps.Keys(in.watched)), func(path string) bool {
		return in.watched[path].left || in.watched[path].checkAt.After(now) || in.stalledUntil.After(now)
	})
	slices.SortFunc(due, func(a, b string) int {
		return cmp.Or(in.watched[a].info.ModTime().Compare(in.watched[b].info.ModTime()), cmp.Compare(a, b))
	})
	for _, path := range due {
		if ctx.Err() != nil || in.disabled.Load() {
			break
		}
		watched := in.refresh(path)
		if watched == nil {
			continue
		}
		in.turns <- struct{}{}
		// A file that is being taken is finished first.
		err := in.process(context.WithoutCancel(ctx), path, watched)
		<-in.turns
		if err == nil || errors.Is(err, errGone) {
			continue
		}
		watched.checkAt = time.Now().Add(in.Timing.Rescan)
		if failure := safe.WithoutPath(err).Error(); failure != watched.failure {
			watched.failure = failure
			in.log.Error("cannot take a file from the inbox; trying again", "error", failure)
		}
		// This error is not specific to the file, so stop here to keep later files from overtaking it.
		if errors.Is(err, ingest.ErrNotStored) || errors.Is(err, syscall.ENOSPC) ||
			errors.Is(err, ingest.ErrDiskLow) || errors.Is(err, ingest.ErrOverQuota) {
			in.stalledUntil = watched.checkAt
			break
		}
	}
	var oldest int64
	for _, watched := range in.watched {
		if watched.left {
			continue
		}
		if watched.checkAt.Before(by) {
			by = watched.checkAt
		}
		if !watched.answered {
			oldest = min(cmp.Or(oldest, watched.arrived.UnixMilli()), watched.arrived.UnixMilli())
		}
	}
	in.oldest.Store(oldest)
	if by.Before(in.stalledUntil) {
		return in.stalledUntil
	}
	return by
}
