//go:build !linux

package sandbox

import "errors"

func inside([]string) (exitCode int, err error) { return 0, errors.ErrUnsupported }
