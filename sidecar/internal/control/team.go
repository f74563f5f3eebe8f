package control

import (
	"cmp"
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/control/accounts"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// Team is the confirmed team, else the one in .autodev/.
func (r *Run) Team() (team protocol.Team, isConfirmed bool, err error) {
	files, err := r.ConfirmedFiles()
	if isConfirmed = files != nil; err == nil && !isConfirmed {
		files, _, err = r.TeamOnDisk()
	}
	if err == nil {
		team, err = r.TeamIn(files)
	}
	return team, isConfirmed, err
}

// ConfirmedFiles is nil if the user has confirmed nothing.
func (r *Run) ConfirmedFiles() (project.Files, error) {
	files, err := r.Confirmed()
	if errors.Is(err, runs.ErrUnconfirmed) {
		return nil, nil
	}
	return files, err
}

// Files is .autodev/ as this run would take it up: an added run keeps its own goal.
func (r *Run) Files() (project.Files, error) {
	files, err := r.Project.Files()
	if err != nil || r.AddedID() == "" {
		return files, err
	}
	confirmed, err := r.Confirmed()
	files[project.GoalFile] = confirmed[project.GoalFile]
	return files, err
}

// TeamOnDisk reads .autodev/, with every participant whether or not the run is a swarm.
func (r *Run) TeamOnDisk() (project.Files, protocol.Team, error) {
	files, err := r.Files()
	if err != nil {
		return nil, protocol.Team{}, err
	}
	if !r.Project.SetUp() {
		return nil, protocol.Team{}, cmp.Or(r.TeamIsGone(), ErrNotSetUp)
	}
	team, err := project.Parse(files)
	return files, team, err
}

// TeamIsGone says how to go on if a project that is not set up has a run, and else returns nil.
func (r *Run) TeamIsGone() error {
	if view, err := r.Status(); err != nil || view.Run == "" {
		return nil //nolint:nilerr // Whatever needs the run's records reports their damage.
	}
	return cmp.Or(r.CheckBranch(context.Background()), errors.New("this run's files in .autodev/ are gone; bring them back (see `git log -- .autodev`), "+
		"go on with the team as you confirmed it with `autodev send TEXT`, or write a new team with `autodev init`"))
}

// Machine is this machine's accounts, for the run's team if it has one that can be read.
func (r *Run) Machine() accounts.Machine {
	team, isConfirmed, err := r.Team()
	if err != nil {
		team = protocol.Team{Config: protocol.DefaultConfig()}
	}
	return r.MachineFor(team, isConfirmed)
}

// MachineFor is Machine for any team.
func (r *Run) MachineFor(team protocol.Team, isConfirmed bool) accounts.Machine {
	return accounts.Machine{
		Machine: capacity.Machine{Home: r.Project.Home(), Env: r.Env},
		Root:    r.Project.Root, Team: team, Confirmed: isConfirmed, Provider: r.Provider, Authorize: r.Authorize,
	}
}
