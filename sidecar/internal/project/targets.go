package project

import (
	"errors"
	"io/fs"
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// Targets holds the branch that a swarm's tasks land on, for each of the config's repos that it has used.
type Targets map[string]string

// Targets is empty until a task has named another repository.
func (p Project) Targets() (Targets, error) {
	targets, err := load[Targets](p.targetsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return Targets{}, nil
	}
	return targets, err
}

// SetTargets is for the holder of the run's lock.
func (p Project) SetTargets(targets Targets) error {
	if err := journal.MkdirAll(p.BoardDir()); err != nil {
		return err
	}
	return store(p.targetsPath(), targets)
}

func (p Project) targetsPath() string { return filepath.Join(p.BoardDir(), "targets.json") }
