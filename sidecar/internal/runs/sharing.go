package runs

import (
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// Sharing records that a run's swarm is on a board that other machines reach.
type Sharing struct {
	// Clone is the folder that a worker's owner allowed. It is empty on the machine where the run began.
	Clone string `json:"clone,omitzero"`
	// Work holds the commits that the remote's refs had as they were deleted, to put them back if the run starts again.
	Work map[string]string `json:"work,omitzero"`
	// Withdrawn is set once etcd and the remote have nothing of the run.
	Withdrawn bool `json:"withdrawn,omitzero"`
}

// Share stores the record for a run.
func (r Run) Share(run string, sharing Sharing) error {
	if err := journal.MkdirAll(r.BoardDir()); err != nil {
		return err
	}
	return journal.Store(r.sharingPath(run), sharing)
}

// Sharing reports false for a run that has never left this machine.
func (r Run) Sharing(run string) (Sharing, bool) {
	sharing, err := journal.Load[Sharing](r.sharingPath(run))
	return sharing, err == nil
}

func (r Run) sharingPath(run string) string {
	return filepath.Join(r.BoardDir(), run+".shared.json")
}
