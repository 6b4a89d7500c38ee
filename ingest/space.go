package ingest

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// New input is refused with these, and may be sent again later.
var (
	ErrDiskLow   = message.Errorf("the disk is nearly full, so no file is taken for now: send it again later")
	ErrOverQuota = message.Errorf("the customer has sent more than its daily quota of storage: send it again later")
)

const (
	// The reserve is the part of the disk that is left for recording the payments already
	// accepted. It is a tenth of the disk, up to maxReserveBytes.
	maxReserveBytes = 2 << 30
	checkEveryBytes = 1 << 20

	// Beside its own bytes, each file counts for its rows and its answer, and each payment for its rows.
	bytesPerFile    = 4 << 10
	bytesPerPayment = 1 << 10
	quotaPeriod     = 24 * time.Hour
)

// A Space decides whether there is room for new input. A nil Space always has room.
type Space struct {
	// Dir is the data folder.
	Dir string
	// QuotaBytes is how much one customer may have this process store in a day. It is a
	// leaky bucket: all of it may be used at once, and it comes back evenly over the day.
	QuotaBytes int64
	Now        func() time.Time

	mu sync.Mutex
	// emptyAt is when each customer's bucket will have drained.
	emptyAt map[splitter.CustomerName]time.Time
}

// Disk returns the free bytes of the data folder's disk, and how many of them are reserved.
func (s *Space) Disk() (free, reserve uint64, err error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(s.Dir, &disk); err != nil {
		return 0, 0, fmt.Errorf("statfs: %w", err)
	}
	block := uint64(disk.Bsize) //nolint:gosec // A size is not negative.
	return disk.Bavail * block, min(disk.Blocks*block/10, maxReserveBytes), nil
}

// CheckDisk returns [ErrDiskLow] while no more than the reserve is free.
func (s *Space) CheckDisk(context.Context) error { return s.checkDisk() }

func (s *Space) checkDisk() error {
	if s == nil {
		return nil
	}
	free, reserve, err := s.Disk()
	if free < reserve {
		return ErrDiskLow
	}
	return err
}

// Check returns an error unless a customer may have one more file stored. The file may be of any
// size, so that no payroll is too large for a quota that is unused.
func (s *Space) Check(customer splitter.CustomerName) error {
	if s == nil {
		return nil
	}
	if err := s.checkDisk(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.emptyAt[customer].Sub(s.Now()) > quotaPeriod {
		return ErrOverQuota
	}
	return nil
}

// Charge counts a file that was stored against a customer's quota. The institution has no quota.
func (s *Space) Charge(customer splitter.CustomerName, bytes int64) {
	if s == nil || customer == account.Institution {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.emptyAt == nil {
		s.emptyAt = map[splitter.CustomerName]time.Time{}
	}
	now := s.Now()
	share := float64(bytes+bytesPerFile) / float64(s.QuotaBytes)
	s.emptyAt[customer] = now.Add(max(0, s.emptyAt[customer].Sub(now)) + time.Duration(share*float64(quotaPeriod)))
}

// OverQuota lists the customers whose files are being refused with [ErrOverQuota].
func (s *Space) OverQuota() (customers []splitter.CustomerName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for customer, emptyAt := range s.emptyAt {
		if emptyAt.Sub(s.Now()) > quotaPeriod {
			customers = append(customers, customer)
		}
	}
	return customers
}

// Copy is [io.Copy] to the disk. It stops at the reserve, which uploads that start together could otherwise use up.
func (s *Space) Copy(w io.Writer, r io.Reader) (written int64, err error) {
	for {
		if err := s.checkDisk(); err != nil {
			return written, err
		}
		n, err := io.Copy(w, io.LimitReader(r, checkEveryBytes))
		if written += n; err != nil || n < checkEveryBytes {
			return written, err
		}
	}
}
