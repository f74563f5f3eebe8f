package runs

import (
	"errors"
	"io/fs"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// PullPath holds all that is kept of the tending of the run's pull request. A PullView is part of it.
func (r Run) PullPath() string { return filepath.Join(r.Parent().Dir, "pull.json") }

// WantsPull reports whether the run's work is to become a pull request.
func (r Run) WantsPull() bool {
	order, _ := r.Order() // Only an added run has one.
	return order.Pull != nil
}

// Pull is the run's pull request as it was last seen, or nil if it is to have none.
func (r Run) Pull() (*protocol.PullView, error) {
	if !r.WantsPull() {
		return nil, nil
	}
	view, err := journal.Load[protocol.PullView](r.PullPath())
	if errors.Is(err, fs.ErrNotExist) {
		return &protocol.PullView{State: protocol.PullUnopened}, nil
	}
	return &view, err
}
