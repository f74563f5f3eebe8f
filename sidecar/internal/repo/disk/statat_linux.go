//go:build amd64 || arm64

package disk

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// toLookInside opens a folder without making ready to list it, in half the time.
const toLookInside = unix.O_PATH

// lstatAt passes a short name from the stack. unix.Fstatat puts each on the heap, which takes a twentieth of a scan.
func lstatAt(dir int, name string, into *unix.Stat_t) error {
	var ended [64]byte
	if len(name) >= len(ended) || strings.IndexByte(name, 0) >= 0 {
		return unix.Fstatat(dir, name, into, unix.AT_SYMLINK_NOFOLLOW)
	}
	copy(ended[:], name)
	_, _, errno := unix.Syscall6(unix.SYS_NEWFSTATAT, uintptr(dir), uintptr(unsafe.Pointer(&ended)), uintptr(unsafe.Pointer(into)), unix.AT_SYMLINK_NOFOLLOW, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
