// Package inbox accepts batches from files that are put in a folder.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/remessa/remessa/ingest"

	"github.com/fsnotify/fsnotify"

	"github.com/remessa/remessa/internal/kit/safe"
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

// Inbox takes batches from a folder. It takes them one at a time, oldest
// first, so that a cancellation never overtakes the payment that it cancels.
type Inbox struct {
	*ingest.Acceptor
	Dir string
	// RejectedDir keeps the files that were rejected.
	RejectedDir string
	Sandbox     bool
	Timing      Timing

	// watched is keyed by path, and holds claimed and answered files too.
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
}

// Run watches the folder until ctx ends.
func (in *Inbox) Run(ctx context.Context) {
	in.watched = map[string]*watchedFile{}
	watcher, err := fsnotify.NewBufferedWatcher(1024)
	if err != nil {
		in.Log.Warn("no file events for the inbox; relying on rescans", "error", err)
		watcher = &fsnotify.Watcher{}
	} else {
		defer watcher.Close()
	}
	var rescanAt time.Time
	var listErr error
	for first := true; ctx.Err() == nil; first = false {
		if !time.Now().Before(rescanAt) {
			if watcher.Events != nil {
				_ = watcher.Add(in.Dir) // Again each time, for a folder that was replaced. The rescan reports a fault.
			}
			err := in.rescan(first)
			if err != nil && listErr == nil {
				in.Log.Error("cannot list the inbox; trying again", "error", err)
			}
			listErr, rescanAt = err, time.Now().Add(in.Timing.Rescan)
		}
		next := in.processDue(ctx, rescanAt)
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(next)):
		case err := <-watcher.Errors:
			in.Log.Info("file events were lost; listing the inbox", "cause", err)
			rescanAt = time.Time{}
		case event := <-watcher.Events:
			in.refresh(event.Name)
			for range len(watcher.Events) {
				in.refresh((<-watcher.Events).Name)
			}
		}
	}
}

// Check reports an error unless files can be listed and claimed.
func (in *Inbox) Check(context.Context) error {
	probe, err := os.MkdirTemp(in.Dir, ".health-")
	if err != nil {
		return fmt.Errorf("the inbox cannot be written: %w", safe.WithoutPath(err))
	}
	return safe.WithoutPath(os.Remove(probe))
}

// OldestArrival returns when the longest-waiting file was first seen, or the zero time.
func (in *Inbox) OldestArrival() time.Time {
	if ms := in.oldest.Load(); ms != 0 {
		return time.UnixMilli(ms)
	}
	return time.Time{}
}

// rescan lists the inbox. It also picks up claims: all of them at start, and later only
// those that are answered or abandoned. Taking one that a live node is processing is
// wasteful but harmless.
func (in *Inbox) rescan(allClaims bool) error {
	entries, err := os.ReadDir(in.Dir)
	for _, entry := range entries {
		path := filepath.Join(in.Dir, entry.Name())
		c, isClaim := parseClaim(entry.Name())
		switch {
		case !isClaim || !entry.IsDir():
			in.refresh(path)
		case allClaims || c.answered || time.Since(c.at) > abandonedAfter:
			claimed, _ := os.ReadDir(path)
			for _, file := range claimed {
				in.refresh(filepath.Join(path, file.Name()))
			}
			if time.Since(c.at) > abandonedAfter {
				_ = os.Remove(path) // It goes only if it is empty.
			}
		}
	}
	return err
}

func isTemporary(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{".part", ".tmp", ".filepart"}, strings.ToLower(filepath.Ext(name)))
}

// refresh updates the watched file for a path and returns it. It returns nil if the file
// is gone, temporary or not a regular file.
func (in *Inbox) refresh(path string) *watchedFile {
	if isTemporary(filepath.Base(path)) {
		return nil
	}
	info, err := os.Lstat(path)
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
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}

// processDue examines the files that are due, oldest first. It returns when to call it
// again: when the next file is due or at by, whichever is first, but not during a stall.
func (in *Inbox) processDue(ctx context.Context, by time.Time) time.Time {
	// Answered files send no events, and a new file must not overtake what was added to one.
	for path, watched := range in.watched {
		if watched.answered {
			in.refresh(path)
		}
	}
	now := time.Now()
	due := slices.DeleteFunc(slices.Collect(maps.Keys(in.watched)), func(path string) bool {
		return in.watched[path].checkAt.After(now) || in.stalledUntil.After(now)
	})
	slices.SortFunc(due, func(a, b string) int {
		return cmp.Or(in.watched[a].info.ModTime().Compare(in.watched[b].info.ModTime()), cmp.Compare(a, b))
	})
	for _, path := range due {
		watched := in.refresh(path)
		if watched == nil || ctx.Err() != nil {
			continue
		}
		// A file that is being taken is finished first.
		err := in.process(context.WithoutCancel(ctx), path, watched)
		if err == nil || errors.Is(err, errGone) {
			continue
		}
		watched.checkAt = time.Now().Add(in.Timing.Rescan)
		if failure := safe.WithoutPath(err).Error(); failure != watched.failure {
			watched.failure = failure
			in.Log.Error("cannot take a file from the inbox; trying again", "error", failure)
		}
		// This error is not specific to the file, so stop here to keep later files from overtaking it.
		if errors.Is(err, ingest.ErrNotStored) || errors.Is(err, syscall.ENOSPC) {
			in.stalledUntil = watched.checkAt
			break
		}
	}
	var oldest int64
	for _, watched := range in.watched {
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
