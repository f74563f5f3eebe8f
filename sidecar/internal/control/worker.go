package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/project"
)

// Offering returns what this machine offers as a worker.
func (r *Run) Offering() (protocol.WorkerSettings, error) {
	settings, err := project.ReadSettings(r.machine().Home)
	return settings.Worker, err
}

// CheckAllowable refuses a project that a worker could not serve, before the user is asked about it.
func (r *Run) CheckAllowable(ctx context.Context) error {
	return cmp.Or(r.Authorize(), forge.CheckRemote(ctx, r.Project.Root))
}

// Allow lets this machine's worker serve the swarms of the project's repository.
func (r *Run) Allow(ctx context.Context) error {
	if err := r.CheckAllowable(ctx); err != nil {
		return err
	}
	return r.editOffering(func(w *protocol.WorkerSettings) error {
		if !slices.Contains(w.Repos, r.Project.Root) {
			w.Repos = append(w.Repos, r.Project.Root)
		}
		return nil
	})
}

// Disallow takes Allow back. A worker that is serving the project leaves it.
func (r *Run) Disallow() error {
	if err := r.Authorize(); err != nil {
		return err
	}
	return r.editOffering(func(w *protocol.WorkerSettings) error {
		if !slices.Contains(w.Repos, r.Project.Root) {
			return fmt.Errorf("%s is not allowed; `autodev worker list` shows what is", r.Project.Root)
		}
		w.Repos = slices.DeleteFunc(w.Repos, func(dir string) bool { return dir == r.Project.Root })
		return nil
	})
}

func (r *Run) editOffering(edit func(*protocol.WorkerSettings) error) error {
	return project.EditSettings(r.machine().Home, "worker", func(settings protocol.Settings) (any, error) {
		err := edit(&settings.Worker)
		return settings.Worker, err
	})
}
