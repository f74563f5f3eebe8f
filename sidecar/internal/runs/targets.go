package runs

import (
	"errors"
	"io/fs"
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// Targets holds the branch that a swarm's tasks land on, for each of the config's repos that it has used.
type Targets map[string]string

// Targets is empty until a task has named another repository.
func (r Run) Targets() (Targets, error) {
	targets, err := journal.Load[Targets](r.targetsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return Targets{}, nil
	}
	return targets, err
}

// SetTargets is for the holder of the run's lock.
func (r Run) SetTargets(targets Targets) error {
	if err := journal.MkdirAll(r.BoardDir()); err != nil {
		return err
	}
	return journal.Store(r.targetsPath(), targets)
}

func (r Run) targetsPath() string { return filepath.Join(r.BoardDir(), "targets.json") }
