//go:build unix

package doctor

import "golang.org/x/sys/unix"

func freeBytes(dir string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}

// writable fails too for a file that stands where a folder should.
func writable(dir string) error { return unix.Access(dir+"/", unix.W_OK) }
