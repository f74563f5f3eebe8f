package project

import "path/filepath"

// BoardDir holds the board of a swarm on one machine.
func (p Project) BoardDir() string { return filepath.Join(p.Dir, "board") }

// LanesDir holds a folder for each lane.
func (p Project) LanesDir() string { return filepath.Join(p.Dir, "lanes") }

// Lane is the project as one task's lane has it: its records are a run's, in a folder of their own.
func (p Project) Lane(task string) Project {
	p.Dir = filepath.Join(p.LanesDir(), task)
	return p
}
