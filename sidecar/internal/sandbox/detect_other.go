//go:build !linux

package sandbox

func detect() (Mechanism, error) { return Mechanism{}, ErrUnavailable }
