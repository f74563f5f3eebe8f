//go:build !darwin

package workspace

import "io/fs"

func cloneFile(from, to string, perm fs.FileMode) error { return copyFile(from, to, perm) }
