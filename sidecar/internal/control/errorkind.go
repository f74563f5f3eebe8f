package control

import (
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
)

// KindOf names a failure for a client that handles some in its own way.
func KindOf(err error) protocol.ErrorKind {
	switch {
	case errors.Is(err, ErrAgent):
		return protocol.ErrorAgent
	case errors.Is(err, ErrNotSetUp):
		return protocol.ErrorNotSetUp
	case errors.Is(err, ErrNoGoal):
		return protocol.ErrorNoGoal
	case errors.Is(err, runs.ErrUnconfirmed):
		return protocol.ErrorUnconfirmed
	case errors.Is(err, ErrFinished):
		return protocol.ErrorFinished
	case errors.Is(err, ErrEdited), errors.Is(err, ErrStalePreview):
		return protocol.ErrorEdited
	}
	return protocol.ErrorOther
}
