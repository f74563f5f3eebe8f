//go:build unix && !(linux && (amd64 || arm64))

package disk

import "golang.org/x/sys/unix"

const toLookInside = unix.O_RDONLY

func lstatAt(dir int, name string, into *unix.Stat_t) error {
	return unix.Fstatat(dir, name, into, unix.AT_SYMLINK_NOFOLLOW)
}
