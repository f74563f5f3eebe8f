package accounts

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/project/settings"
)

// Offering returns what this machine offers as a worker.
func (m Machine) Offering() (protocol.WorkerSettings, error) {
	machine, err := settings.Read(m.Home)
	return machine.Worker, err
}

// CheckAllowable refuses a project that a worker could not serve, before the user is asked about it.
func (m Machine) CheckAllowable(ctx context.Context) error {
	return cmp.Or(m.Authorize(), forge.CheckRemote(ctx, m.Root))
}

// Allow lets this machine's worker serve the swarms of the project's repository.
func (m Machine) Allow(ctx context.Context) error {
	if err := m.CheckAllowable(ctx); err != nil {
		return err
	}
	return m.editOffering(func(w *protocol.WorkerSettings) error {
		if !slices.Contains(w.Repos, m.Root) {
			w.Repos = append(w.Repos, m.Root)
		}
		return nil
	})
}

// Disallow takes Allow back. A worker that is serving the project leaves it.
func (m Machine) Disallow() error {
	if err := m.Authorize(); err != nil {
		return err
	}
	return m.editOffering(func(w *protocol.WorkerSettings) error {
		if !slices.Contains(w.Repos, m.Root) {
			return fmt.Errorf("%s is not allowed; `autodev worker list` shows what is", m.Root)
		}
		w.Repos = slices.DeleteFunc(w.Repos, func(dir string) bool { return dir == m.Root })
		return nil
	})
}

func (m Machine) editOffering(edit func(*protocol.WorkerSettings) error) error {
	return settings.Edit(m.Home, "worker", func(machine protocol.Settings) (any, error) {
		err := edit(&machine.Worker)
		return machine.Worker, err
	})
}
