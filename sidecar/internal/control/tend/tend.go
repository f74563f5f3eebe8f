// Package tend takes an added run from an issue to a green pull request.
package tend

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

// Goal is one to add to the queue.
type Goal struct {
	Text string
	// Pull is nil unless a pull request was asked for.
	Pull *protocol.PullOrder
	// Lines are for the confirmation: the text as fetched, and what a pull request entails.
	Lines []protocol.Line
}

// Goals turns what was typed, or a label, into goals.
func Goals(_ context.Context, _ *control.Run, typed, label string, pr bool) ([]Goal, error) {
	if pr || label != "" {
		return nil, errors.ErrUnsupported
	}
	return []Goal{{Text: typed}}, nil
}

// Prepare comes before an added run's first start.
func Prepare(context.Context, *control.Run) error { return nil }

// Step does what is due for a run's pull request.
func Step(context.Context, *control.Run) (again time.Time, wants func(context.Context) error, err error) {
	return again, nil, nil
}

// View is where a run's pull request stands, or nil if it is to have none. It asks no forge.
func View(*control.Run) (*protocol.PullView, error) { return nil, nil }
