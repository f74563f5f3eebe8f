// Package control is a run as its user has it: where it stands, the requests to it,
// and its start and stop. With the packages below it, it is the one way in for every
// surface. It prints and asks nothing. It never imports the engine: it reads the
// run's files, adds to its inbox, and starts it by executing the binary.
package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/words"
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
	for _, other := range []runs.Run{runs.AddedAs(r.Project, id), runs.ArchivedAs(r.Project, id)} {
		if runs.IsName(id) && other.Exists() {
			named.Run = other
			return named, nil
		}
	}
	whole, err := r.complete(id, currentID)
	if err != nil {
		return nil, err
	}
	return r.Named(whole)
}

// complete returns the one id that begins with part, or whose last four characters it is.
func (r *Run) complete(part, currentID string) (string, error) {
	ids := []string{currentID}
	for _, other := range runs.Others(r.Project) {
		ids = append(ids, other.Name())
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, part) && !strings.HasSuffix(id, "-"+part) })
	switch {
	case len(ids) > 1:
		return "", fmt.Errorf("%.60q could mean any of %s; give more of the id", part, words.Few(ids, 5))
	case len(ids) == 0 || ids[0] == part:
		return "", fmt.Errorf("this project has no run with the id %.60q; `autodev runs` lists them", part)
	}
	return ids[0], nil
}

// At returns another of the project's runs, or one of another project on this machine.
func (r *Run) At(run runs.Run) *Run {
	return &Run{Run: run, Binary: r.Binary, Env: r.Env, Provider: r.Provider, Demo: r.Demo}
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

// isAgent reports whether an agent of any of the project's runs started this process.
func (r *Run) isAgent() bool {
	if dir := os.Getenv(protocol.EnvRunDir); os.Getenv(protocol.EnvParticipant) != "" || dir != "" && sandbox.Holds(r.Project.Dir, dir) {
		return true
	}
	// An agent can clear its variables, but is still its daemon's descendant.
	return slices.ContainsFunc(runs.Present(r.Project), func(other runs.Run) bool {
		if other.Dir == r.Dir || !ledger.ReadSupervisor(other).Watching() { // Authorize reads this one's own state.
			return false
		}
		state, err := ledger.Read(other)
		return err == nil && Alive(state) && proc.HasAncestor(state.Daemon)
	})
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
	if !r.Exists() {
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

// LockStopped takes the lock of a run that has stopped, whose daemon may still be exiting.
func (r *Run) LockStopped(ctx context.Context) (*flock.Flock, error) {
	deadline := time.Now().Add(busyPatience)
	for {
		lock, err := ledger.Lock(r.Run)
		if !errors.Is(err, ledger.ErrLocked) {
			return lock, err
		}
		if state, _ := ledger.Read(r.Run); Alive(state) || time.Now().After(deadline) {
			return nil, fmt.Errorf("%w; run `autodev stop` first", err)
		}
		if err := alarm.Sleep(ctx, lockInterval); err != nil {
			return nil, err
		}
	}
}

// PointOfNoReturn ends the time in which a request can be cancelled: half a
// start, an archive or a merge is worse than a whole one.
func PointOfNoReturn(ctx context.Context) (context.Context, error) {
	return context.WithoutCancel(ctx), ctx.Err()
}
