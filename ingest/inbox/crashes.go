package inbox

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/message"
)

// crashesToReject is how many processes must die while verifying a file before the file is taken to be the cause.
const crashesToReject = 4

// verify verifies a file, unless processes keep dying of it, for want of memory say. Such a file
// is rejected unread, since it would otherwise kill the daemon at every start.
//
// The tries are counted in the length of a file in the data folder, which only a death leaves behind.
// That needs no fsync and no free block.
func (in *inbox) verify(acceptor *ingest.Acceptor, info fs.FileInfo, content io.Reader) (*ingest.Copy, error) {
	id := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%d/%d", in.owner, info.Name(), info.Size(), info.ModTime().UnixNano()))
	tries, err := os.OpenFile(filepath.Join(acceptor.SpoolDir, fmt.Sprintf("verifying-%.8x", id)), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer tries.Close()
	if unix.Flock(int(tries.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return acceptor.Verify(content) // A live node that shares the data folder is counting this try.
	}
	crashes, err := tries.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if crashes >= crashesToReject {
		// The count stays, for the file may be examined again before it has its answer.
		in.log.Error("the process keeps dying while it verifies a file, which is rejected", "crashes", crashes)
		return acceptor.Reject(content, message.New("the service keeps stopping while it reads this file, perhaps for want of memory: send it in parts"))
	}
	defer os.Remove(tries.Name()) //nolint:errcheck // A count that stays only has the file verified alone.

	// A suspect is verified alone, so that other customers' files do not share its blame.
	lock := in.verifying.RLocker()
	if crashes > 0 {
		lock = &in.verifying
	}
	lock.Lock()
	defer lock.Unlock()
	if err := tries.Truncate(crashes + 1); err != nil {
		return nil, err
	}
	return acceptor.Verify(content)
}
