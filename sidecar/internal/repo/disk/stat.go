package disk

import (
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A file system stamps files from a clock that moves in ticks no longer than these.
const (
	fineTick   = 50 * time.Millisecond
	coarseTick = 2 * time.Second
)

// Stat is what tells that a file has changed, without reading it.
type Stat struct {
	Mode                        filemode.FileMode // Empty for what git cannot store: sockets, FIFOs, devices
	Size                        int64
	Modified, Changed           int64 // mtime and ctime, in Unix nanoseconds
	Device, Inode, Owner, Group uint32
}

// IsFile is false of a symlink.
func (s Stat) IsFile() bool {
	return s.Mode == filemode.Regular || s.Mode == filemode.Executable
}

// SettledBy reports whether any write after the moment must alter the stat. If
// not, a second write in the same tick could go unseen.
func (s Stat) SettledBy(moment int64) bool {
	tick := fineTick
	if s.Changed%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return s.Changed+int64(tick) < moment
}
