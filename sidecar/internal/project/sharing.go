package project

import (
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// Sharing records that a run's swarm is on a board that other machines reach.
type Sharing struct {
	// Clone is the folder that a worker's owner allowed. It is empty on the machine where the run began.
	Clone string `json:"clone,omitzero"`
}

// Share stores the record for a run.
func (p Project) Share(run string, sharing Sharing) error {
	if err := journal.MkdirAll(p.BoardDir()); err != nil {
		return err
	}
	return store(p.sharingPath(run), sharing)
}

// Sharing reports false for a run that has never left this machine.
func (p Project) Sharing(run string) (Sharing, bool) {
	sharing, err := load[Sharing](p.sharingPath(run))
	return sharing, err == nil
}

func (p Project) sharingPath(run string) string {
	return filepath.Join(p.BoardDir(), run+".shared.json")
}

// GuestPath is where a worker checks out a run that another machine began.
func GuestPath(home, run string) string { return filepath.Join(home, "worker", run) }
