//go:build !linux

package sandbox

import "path/filepath"

func followLinks(path string) (string, error) { return filepath.EvalSymlinks(path) }
