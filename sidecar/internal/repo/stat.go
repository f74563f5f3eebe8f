package repo

import (
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A file system stamps files from a clock that moves in ticks no longer than these.
const (
	fineTick   = 50 * time.Millisecond
	coarseTick = 2 * time.Second
)

// fileStat is what tells that a file has changed, without reading it.
type fileStat struct {
	mode                        filemode.FileMode // Empty for what git cannot store: sockets, FIFOs, devices
	size                        int64
	modified, changed           int64 // mtime and ctime, in Unix nanoseconds
	device, inode, owner, group uint32
}

func (s fileStat) isFile() bool {
	return s.mode == filemode.Regular || s.mode == filemode.Executable
}

// settledBy reports whether any write after the moment must alter the stat. If
// not, a second write in the same tick could go unseen.
func (s fileStat) settledBy(moment int64) bool {
	tick := fineTick
	if s.changed%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return s.changed+int64(tick) < moment
}
