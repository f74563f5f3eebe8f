//go:build !linux && !darwin

package disk

import "io/fs"

// ChangeTime is Stat.Changed for what os.Lstat has returned.
func ChangeTime(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }
