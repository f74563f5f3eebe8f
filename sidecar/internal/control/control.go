// Package control is all that a user can see of a run and do to it: the one way
// in for every surface. It prints and asks nothing. It never imports the engine:
// it reads the run's files, adds to its inbox, and starts it by executing the binary.
package control

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// ErrAgent refuses the user's authority to a process that an agent started.
var ErrAgent = errors.New("only the user may do this, and this process was started by an agent; " +
	"an agent reaches the user with a gate, a question or tell_user")

// Run is one checkout's run, started or not. It reads the disk at each call, so
// it is safe for concurrent use and never stale.
type Run struct {
	runs.Run
	// Binary is the program that is executed as the daemon.
	Binary string
	// Env is the environment of the daemon, and so of the agents.
	Env []string
	// Provider returns the adapter that probes a kind of agent program.
	Provider func(protocol.Provider) agent.Provider

	swarmLog swarmLog
	reach    reach
	// lane is nil for a run's own folder.
	lane *lane
}

// Open returns the run of the project that dir is in. It creates nothing.
func Open(dir string, provider func(protocol.Provider) agent.Provider) (*Run, error) {
	home, err := project.Home()
	if err != nil {
		return nil, err
	}
	p, err := project.Find(dir, home)
	if err != nil {
		return nil, err
	}
	binary, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("locate the autodev program: %w", err)
	}
	return &Run{Run: runs.Current(p), Binary: binary, Env: os.Environ(), Provider: provider}, nil
}

// Authorize returns ErrAgent unless the caller may act as the user. Every
// method that changes a run calls it; a surface need only do so to refuse early.
func (r *Run) Authorize() error {
	if os.Getenv(protocol.EnvParticipant) != "" || os.Getenv(protocol.EnvRunDir) == r.Dir {
		return ErrAgent
	}
	// An agent can clear its variables, but is still the daemon's descendant.
	if state, err := ledger.Read(r.Run); err == nil && alive(state) && proc.HasAncestor(state.Daemon) {
		return ErrAgent
	}
	return nil
}

// Memory returns memory.md, which is empty until it exists.
func (r *Run) Memory() (protocol.MemoryView, error) {
	text, err := r.Project.ReadMemory()
	return protocol.MemoryView{Path: r.Project.MemoryPath(), Text: text}, err
}

func alive(state *rules.State) bool { return state.Status.Active() && proc.Alive(state.Daemon) }

// foresee returns the requests that wait in the inbox, and the state as it will
// be once they are carried out.
func (r *Run) foresee() (*rules.State, []protocol.Request, error) {
	state, pending, err := r.readTogether()
	if err != nil {
		return nil, nil, err
	}
	pending = slices.DeleteFunc(pending, func(request protocol.Request) bool { return request.ID == state.Request })
	for _, request := range pending {
		state.Foresee(request)
	}
	return state, pending, nil
}

// readTogether reads the state and the inbox as of one moment. A request that
// left the inbox meanwhile may or may not be in the state, so it reads again.
func (r *Run) readTogether() (*rules.State, []protocol.Request, error) {
	before, _, err := r.Inbox().List()
	for err == nil {
		var state *rules.State
		if state, err = ledger.Read(r.Run); err != nil {
			break
		}
		var after []protocol.Request
		if after, _, err = r.Inbox().List(); err == nil && len(after) >= len(before) && slices.Equal(before, after[:len(before)]) {
			return state, before, nil
		}
		before = after
	}
	return nil, nil, err
}
