// Package control is a run as its user has it: where it stands, the requests to it,
// and its start and stop. With the packages below it, it is the one way in for every
// surface. It prints and asks nothing. It never imports the engine: it reads the
// run's files, adds to its inbox, and starts it by executing the binary.
package control

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// lockPatience is how long a request waits for another, which may be making a worktree.
const lockPatience = 10 * time.Minute

// Run is one of a project's runs, started or not. It reads the disk at each
// call, so it is safe for concurrent use and never stale.
type Run struct {
	runs.Run
	// Binary is the program that is executed as the daemon.
	Binary string
	// Env is the environment of the daemon, and so of the agents.
	Env []string
	// Provider returns the adapter that probes a kind of agent program.
	Provider func(protocol.Provider) agent.Provider
	// Demo marks the demo's run, which is the only one that its project has.
	Demo bool

	// id is the run that the caller means. It is empty for whichever is current.
	id string
}

// Open returns the current run of the project that dir is in.
func Open(dir string, provider func(protocol.Provider) agent.Provider) (*Run, error) {
	home, err := project.Home()
	if err != nil {
		return nil, err
	}
	p, err := project.Find(dir, home)
	if err != nil {
		return nil, err
	}
	if p.Moved() {
		if err := workspace.FollowMove(context.Background(), p); err != nil {
			return nil, err
		}
	}
	binary, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("locate the autodev program: %w", err)
	}
	return &Run{Run: runs.Current(p), Binary: binary, Env: os.Environ(), Provider: provider}, nil
}

// Named returns the project's run with this id or part of one, or with no id, the current one.
// What is asked of it never reaches another, and once it is archived it can only be read.
func (r *Run) Named(id string) (*Run, error) {
	named := r.Current()
	if named.id = id; id == "" {
		return named, nil
	}
	var currentID string
	if state, _ := ledger.Read(named.Run); state != nil { // a damaged run is still itself
		currentID = state.Begin.Run
	}
	if currentID == id {
		return named, nil
	}
	if other, found := r.findOther(id); found {
		named.Run = other
		return named, nil
	}
	whole, err := r.complete(id, currentID)
	if err != nil {
		return nil, err
	}
	return r.Named(whole)
}

// Current returns whichever run of the project is current.
func (r *Run) Current() *Run { return r.At(runs.Current(r.Project)) }

// OrNext returns the run, or whichever takes its place. None takes an added run's.
func (r *Run) OrNext() *Run {
	if r.AddedID() != "" {
		return r
	}
	return r.Current()
}

// Authorize refuses an agent, and a change to a run that is archived. Every
// function that changes a run calls it; a surface need only do so to refuse early.
func (r *Run) Authorize() error {
	if r.isAgent() {
		return ErrAgent
	}
	state, err := ledger.Read(r.Run)
	switch {
	case r.Ended(), r.id != "" && r.AddedID() == "" && err == nil && state.Begin.Run != r.id:
		return ErrArchived
	case err == nil && Alive(state) && proc.HasAncestor(state.Daemon):
		// An agent can clear its variables, but is still the daemon's descendant.
		return ErrAgent
	}
	return nil
}

// lockKey marks, in a context, the project whose lock is held.
type lockKey string

// Lock is Authorize, and keeps every other request to the project waiting until
// unlock, so that what was checked still holds when it is stored. A call with
// the context that it returns does not wait.
func (r *Run) Lock(ctx context.Context) (_ context.Context, unlock func(), err error) {
	if err := r.Authorize(); err != nil || ctx.Value(lockKey(r.Dir)) != nil {
		return ctx, func() {}, err
	}
	if _, err := os.Stat(r.Dir); err != nil {
		if err = r.VetFolder(ctx); err == nil {
			err = r.MakeDir()
		}
		if err != nil {
			return ctx, nil, err
		}
	}
	lock := flock.New(r.RequestsLockPath())
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, lockInterval); err != nil {
		return ctx, nil, fmt.Errorf("wait for another autodev command on this project: %w", err)
	}
	unlock = func() { _ = lock.Close() } // Closing the file frees it, whatever is reported.
	if err := r.Authorize(); err != nil {
		unlock()
		return ctx, nil, err
	}
	return context.WithValue(ctx, lockKey(r.Dir), true), unlock, nil
}

// PointOfNoReturn ends the time in which a request can be cancelled: half a
// start, an archive or a merge is worse than a whole one.
func PointOfNoReturn(ctx context.Context) (context.Context, error) {
	return context.WithoutCancel(ctx), ctx.Err()
}
