package project

import (
	"errors"
	"fmt"
	"io/fs"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// ErrUnconfirmed means that the user has not confirmed a team on this machine.
var ErrUnconfirmed = errors.New("the team is not confirmed on this machine; run `autodev confirm`")

// Confirmed returns the files as the user last confirmed them on this machine.
// A damaged copy confirms nothing, so its error is ErrUnconfirmed too.
func (p Project) Confirmed() (Files, error) {
	files, err := load[Files](p.confirmedPath())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrUnconfirmed
	case errors.Is(err, errDamaged):
		return nil, fmt.Errorf("%w, so %w", err, ErrUnconfirmed)
	}
	return files, err
}

// ConfirmedTeam is Confirmed, parsed, with the hooks that the run keeps.
func (p Project) ConfirmedTeam() (protocol.Team, error) {
	files, err := p.Confirmed()
	if err != nil {
		return protocol.Team{}, err
	}
	team, err := Parse(files)
	if err != nil || !team.Config.CommitHooks {
		return team, err
	}
	hooks, err := p.Hooks()
	team.Hooks = hooks.Kept
	return team, err
}

// Confirm records that the user accepted files: the ones they were shown,
// whatever .autodev/ holds by now.
func (p Project) Confirm(files Files) error {
	if _, err := p.Confirmed(); errors.Is(err, journal.ErrNewerFormat) {
		return err
	}
	if err := p.MakeDir(); err != nil {
		return err
	}
	// A start may commit the folder before it has looked at the memory.
	if p.hasUntrackedMemory() {
		if err := p.ignoreMemory(); err != nil {
			return err
		}
	}
	return store(p.confirmedPath(), files)
}
