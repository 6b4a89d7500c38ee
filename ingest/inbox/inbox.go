// Package inbox is the door for files: it takes batches from a folder.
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
	// Linger is how long an answered file is watched for more, where the system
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
	// stalledUntil is when to try again after a fault that any file would meet.
	stalledUntil time.Time
}

// A watchedFile is a file as it was last seen.
type watchedFile struct {
	info fs.FileInfo
	// since is when it was first seen like this, and arrived when at all.
	since, arrived time.Time
	lookAt         time.Time
	// wait is how long it must stand to be rejected. It is zero until the file
	// has been read and found wanting.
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
		next := in.lookAtDue(ctx, rescanAt)
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(next)):
		case err := <-watcher.Errors:
			in.Log.Info("file events were lost; listing the inbox", "cause", err)
			rescanAt = time.Time{}
		case event := <-watcher.Events:
			in.notice(event.Name)
			for range len(watcher.Events) {
				in.notice((<-watcher.Events).Name)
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

// rescan also picks up claims: at start all, and later those answered or
// abandoned. Taking one that a live node has in hand is wasteful but harmless.
func (in *Inbox) rescan(allClaims bool) error {
	entries, err := os.ReadDir(in.Dir)
	for _, entry := range entries {
		path := filepath.Join(in.Dir, entry.Name())
		c, isClaim := parseClaim(entry.Name())
		switch {
		case !isClaim || !entry.IsDir():
			in.notice(path)
		case allClaims || c.answered || time.Since(c.at) > abandonedAfter:
			claimed, _ := os.ReadDir(path)
			for _, file := range claimed {
				in.notice(filepath.Join(path, file.Name()))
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

// notice brings a path's sighting up to date, and returns it unless the file
// is gone or is none of our business.
func (in *Inbox) notice(path string) *watchedFile {
	if isTemporary(filepath.Base(path)) {
		return nil
	}
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		delete(in.watched, path)
		return nil
	}
	s, now := in.watched[path], time.Now()
	if s == nil {
		s = &watchedFile{arrived: now}
	}
	if s.info == nil || !unchanged(s.info, info) {
		arrived := s.arrived
		if s.answered {
			arrived = now
		}
		s = &watchedFile{info: info, since: now, arrived: arrived}
		in.watched[path] = s
	}
	return s
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}

// lookAtDue returns when there is next something to look at, at the latest by.
func (in *Inbox) lookAtDue(ctx context.Context, by time.Time) time.Time {
	// Answered files send no events, and a new file must not overtake what was added to one.
	for path, s := range in.watched {
		if s.answered {
			in.notice(path)
		}
	}
	now := time.Now()
	due := slices.DeleteFunc(slices.Collect(maps.Keys(in.watched)), func(path string) bool {
		return in.watched[path].lookAt.After(now) || in.stalledUntil.After(now)
	})
	slices.SortFunc(due, func(a, b string) int {
		return cmp.Or(in.watched[a].info.ModTime().Compare(in.watched[b].info.ModTime()), cmp.Compare(a, b))
	})
	for _, path := range due {
		s := in.notice(path)
		if s == nil || ctx.Err() != nil {
			continue
		}
		// A file that is being taken is finished first.
		err := in.look(context.WithoutCancel(ctx), path, s)
		if err == nil || errors.Is(err, errGone) {
			continue
		}
		s.lookAt = time.Now().Add(in.Timing.Rescan)
		if failure := safe.WithoutPath(err).Error(); failure != s.failure {
			s.failure = failure
			in.Log.Error("cannot take a file from the inbox; trying again", "error", failure)
		}
		// Unless the fault is the file's own, those behind it keep their places.
		if errors.Is(err, ingest.ErrNotStored) || errors.Is(err, syscall.ENOSPC) {
			in.stalledUntil = s.lookAt
			break
		}
	}
	var oldest int64
	for _, s := range in.watched {
		if s.lookAt.Before(by) {
			by = s.lookAt
		}
		if !s.answered {
			oldest = min(cmp.Or(oldest, s.arrived.UnixMilli()), s.arrived.UnixMilli())
		}
	}
	in.oldest.Store(oldest)
	if by.Before(in.stalledUntil) {
		return in.stalledUntil
	}
	return by
}
