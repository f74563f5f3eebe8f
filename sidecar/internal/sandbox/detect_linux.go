package sandbox

import "fmt"

func detect() (Mechanism, error) {
	mechanism, err := bubblewrap()
	if err != nil {
		return mechanism, fmt.Errorf("%w: %w; install bubblewrap", ErrUnavailable, err)
	}
	return mechanism, nil
}
