package inbox

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/message"
)

// These bound the work that a sender can cause at each listing with a tree of sub-folders.
const (
	maxSubFolderDepth   = 8
	maxSubFolderEntries = 10_000
)

// listSubFolder watches the files under a folder, and returns what is left of a budget of entries.
func (in *inbox) listSubFolder(dir string, depth, budget int) int {
	if depth > maxSubFolderDepth || budget <= 0 || in.isOwnDir(dir) {
		return budget
	}
	entries, _ := folder.List(in.root, dir) // One that is closed to the daemon shows no files to answer.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		budget--
		switch {
		case budget < 0:
			return 0
		case !entry.IsDir():
			in.refresh(path)
		case !folder.IsTemporary(entry.Name()):
			budget = in.listSubFolder(path, depth+1, budget)
		}
	}
	return budget
}

func (in *inbox) isOwnDir(dir string) bool {
	info, err := in.root.Lstat(dir)
	return err == nil && slices.ContainsFunc(in.OwnDirs, func(path string) bool {
		own, err := os.Stat(path)
		return err == nil && os.SameFile(own, info)
	})
}

func inSubFolder(path string) bool {
	return strings.ContainsRune(path, filepath.Separator) && !strings.HasPrefix(path, ".")
}

// refuseInSubFolder answers a file, and leaves it: the folder may be the sender's own archive.
func (in *inbox) refuseInSubFolder(ctx context.Context, path string, watched *watchedFile) error {
	if in.mayStillChange(watched) {
		return nil
	}
	if file, err := in.openSame(path, watched.info); err == nil {
		defer file.Close()
		if writersOf(file) == someWriters {
			watched.checkAt = time.Now().Add(in.Timing.Rescan)
			return nil
		}
	}
	err := in.answerInPlace(ctx, path, watched.info, outbound.AnswerRejected,
		message.New("it is in a sub-folder, where no file is read. To send it, move it into the inbox itself."))
	watched.left = err == nil
	return err
}

// refuseHardLink answers a customer's file that has another name too, and so may be someone else's.
// It removes the link, which would look like any file once the other name has gone.
func (in *inbox) refuseHardLink(ctx context.Context, path string, watched *watchedFile) error {
	// OpenSSH renames a file by linking it and removing the old name.
	if in.mayStillChange(watched) {
		return nil
	}
	err := in.answerInPlace(ctx, path, watched.info, outbound.AnswerRejected,
		message.New("it is a hard link, so it was removed unread. To send it, send a copy. Earlier answers stand."))
	if err != nil || in.refresh(path) != watched {
		return err
	}
	return goneIfMissing(in.root.Remove(path))
}

// mayStillChange puts off a file that has not stood unchanged for long enough to be rejected.
func (in *inbox) mayStillChange(watched *watchedFile) bool {
	watched.checkAt = watched.since.Add(in.Timing.Faulty)
	return time.Now().Before(watched.checkAt)
}

func hasOtherNames(info fs.FileInfo) bool {
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && stat.Nlink > 1
}
