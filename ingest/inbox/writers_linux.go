package inbox

import (
	"os"
	"slices"
	"syscall"
)

// localFileSystems are those whose writers are all on this machine. On NFS,
// SMB or FUSE a lease says nothing of the others.
var localFileSystems = []uint32{
	0xef53,     // ext2, ext3, ext4
	0x58465342, // XFS
	0x9123683e, // Btrfs
	0x2fc12fc1, // ZFS
	0xf2f52010, // F2FS
	0x01021994, // tmpfs
	0x794c7630, // overlayfs
}

// writersOf asks for a read lease, which Linux refuses while anyone has the
// file open for writing. Only the file's owner, or CAP_LEASE, may ask.
func writersOf(file *os.File) writers {
	fd := file.Fd()
	var system syscall.Statfs_t
	err := syscall.Fstatfs(int(fd), &system)
	if err != nil || !slices.Contains(localFileSystems, uint32(system.Type)) { //nolint:gosec // The type has 32 bits.
		return unknownWriters
	}
	switch setLease(fd, syscall.F_RDLCK) {
	case 0:
		_ = setLease(fd, syscall.F_UNLCK) // Closing the file ends it too.
		return noWriters
	case syscall.EAGAIN:
		return someWriters
	default:
		return unknownWriters
	}
}

func setLease(fd, kind uintptr) syscall.Errno {
	_, _, errno := syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_SETLEASE, kind)
	return errno
}
