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

const workerKey = "worker"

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
	return settings.Edit(m.Home, workerKey, func(machine protocol.Settings) (any, error) {
		if !slices.Contains(machine.Worker.Repos, m.Root) {
			machine.Worker.Repos = append(machine.Worker.Repos, m.Root)
		}
		return machine.Worker, nil
	})
}

// Disallow takes Allow back. A worker that is serving the project leaves it.
func (m Machine) Disallow() error {
	if err := m.Authorize(); err != nil {
		return err
	}
	return settings.Edit(m.Home, workerKey, func(machine protocol.Settings) (any, error) {
		if !slices.Contains(machine.Worker.Repos, m.Root) {
			return nil, fmt.Errorf("%s is not allowed; `autodev worker list` shows what is", m.Root)
		}
		machine.Worker.Repos = slices.DeleteFunc(machine.Worker.Repos, func(dir string) bool { return dir == m.Root })
		return machine.Worker, nil
	})
}
