//go:build !linux

package sandbox

import "errors"

func isolate() error { return errors.New("only Linux has them") }
