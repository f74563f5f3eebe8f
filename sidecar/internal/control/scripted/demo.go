// Package scripted plays the demo and the drill, each in a scratch project with a home of its own.
package scripted

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/demo"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// DemoPace is how long each step of a scripted agent stays in view for a person.
const DemoPace = 750 * time.Millisecond

// Demo is a run with scripted agents, in a scratch project with a home of its own.
type Demo struct {
	*control.Run
	scratch string
}

// NewDemo makes the project and confirms its team. The caller starts it, and must End it.
func NewDemo(ctx context.Context, pace time.Duration, provider func(protocol.Provider) agent.Provider) (_ *Demo, err error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("locate the autodev program: %w", err)
	}
	scratch, err := os.MkdirTemp("", "autodev-demo-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(scratch))
		}
	}()
	root, err := demo.Create(ctx, scratch, []string{binary, "demo", "agent", "--pace", pace.String()})
	if err != nil {
		return nil, err
	}
	run := &control.Run{Binary: binary, Env: demo.Environment(), Provider: provider, Demo: true}
	return &Demo{Run: run, scratch: scratch}, open(ctx, run, root)
}

// End stops the demo and removes its project. It cannot be cut short, which could leave a daemon behind.
func (d *Demo) End(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	_, err := d.Stop(ctx)
	return errors.Join(err, d.AwaitExit(ctx), os.RemoveAll(d.scratch))
}

// open makes run that of the project at root, with a home beside it that has these accounts. It
// accepts the team, which AutoDev itself wrote, and so needs no sandbox if the machine has none.
func open(ctx context.Context, run *control.Run, root string, accounts ...protocol.Account) error {
	p, err := project.Find(root, filepath.Join(filepath.Dir(root), "home"))
	if err != nil {
		return err
	}
	run.Run = runs.Current(p)
	for _, account := range accounts {
		if err := run.Machine().Add(account); err != nil {
			return err
		}
	}
	proposal, err := setup.Propose(ctx, run)
	if err != nil {
		return err
	}
	_, err = setup.Confirm(ctx, run, proposal.Digest, &proposal.Confinement.Unanswered)
	return err
}
