package scan

import (
	"runtime"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/disk"
)

// Held returns the hash of a file, by its path from the project's folder, if the
// last Snapshot stored it and it cannot have changed since.
func (r *Scanner) Held(path string) (hash plumbing.Hash, held bool) {
	// On Windows a stat has no ctime, so a file can be rewritten and keep it.
	if r.last == nil || runtime.GOOS == "windows" {
		return hash, false
	}
	it := item{folder: r.last.top}
	for _, name := range disk.Segments(path) {
		it = it.folder.find(name)
	}
	if it.folder != nil || !it.settled {
		return hash, false
	}
	now, err := disk.Lstat(r.Dir.OnDisk(r.Dir.Prefix + path))
	return it.hash, err == nil && now == it.stat
}
