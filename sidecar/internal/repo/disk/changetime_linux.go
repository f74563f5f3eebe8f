package disk

import (
	"io/fs"
	"syscall"
)

// ChangeTime is Stat.Changed for what os.Lstat has returned.
func ChangeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
