package index

import (
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
)

// peekBytes is how much of an index SurelyLacks reads: several hundred entries.
const peekBytes = 64 << 10

// SurelyLacks reports whether the first entries of the index show that a path under dir
// is not tracked. That spares a name that sorts early a run of git, which reads all of them.
func SurelyLacks(dir, path string) bool {
	l, err := gitdir.Discover(dir)
	if err != nil || l.GitDir == "" || !isPlain(l) {
		return false
	}
	file, _, err := disk.Open(l.IndexPath())
	if err != nil {
		return false
	}
	defer file.Close()
	data := make([]byte, peekBytes)
	n, _ := io.ReadFull(file, data) // Most are shorter. What is cut short shows nothing.
	if n < indexHeaderSize || string(data[:4]) != "DIRC" {
		return false
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	sought, at, entry := l.Prefix+path, indexHeaderSize, ""
	for range count {
		shared, rest, size := splitPath(data[min(at, n):n], version, entry)
		entry, at = shared+string(rest), at+size
		// A sparse index has one entry for a whole folder.
		if size == 0 || strings.HasPrefix(sought, entry) {
			return false
		} else if entry > sought {
			break
		}
	}
	return true
}

// isPlain reports whether the index is of this work tree, has SHA-1 hashes, and is in one file.
func isPlain(l gitdir.Layout) bool {
	settings, err := gitconfig.Read(l)
	if err != nil || settings.HasForeignObjects() || !settings.IsWorkTree(l) {
		return false
	}
	files, err := os.ReadDir(l.GitDir)
	return err == nil && !slices.ContainsFunc(files, func(f os.DirEntry) bool { return strings.HasPrefix(f.Name(), "sharedindex.") })
}
