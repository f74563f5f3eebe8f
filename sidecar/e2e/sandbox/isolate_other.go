//go:build !linux

package sandbox

import "errors"

func isolate() (code int, elsewhere bool, err error) {
	return 0, false, errors.New("only Linux has them")
}
