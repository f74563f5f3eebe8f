package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/engine/tools"
)

// Role is what an agent is launched as. A participant, a lead, a lane, a
// reviewer and the audit differ in nothing else.
type Role struct {
	// Name is what the agent's environment calls it.
	Name protocol.Role
	// Brief is the same in every turn of a session. Prompt says what is new.
	Brief, Prompt string
	// Tools include the one that ends the turn: post, or for a judge, verdict.
	Tools []tools.Tool
	// Refuse says why a post that the rules allow may not end this role's turn.
	Refuse func(protocol.Post) error
	// Dir is where the agent works. It may also read ReadDirs.
	Dir      string
	ReadDirs []string
	// Files, if set, are what an agent that does not write has in its scratch copy, in place of Dir's own.
	Files protocol.Snapshot
}

// AddTools adds tools to the role, in place of any of the same name.
func (r *Role) AddTools(more ...tools.Tool) {
	for _, tool := range more {
		r.Tools = append(slices.DeleteFunc(r.Tools, func(old tools.Tool) bool { return old.Name() == tool.Name() }), tool)
	}
}

// Turn is what a Driver may know of a turn, and what its tools may do with it.
type Turn struct {
	turn *turn
	Team protocol.Team
	Self protocol.Participant
	// Memory is the project's, for the brief.
	Memory string
}

// Harmless says why a command may not be run again and again with nobody asked, if it may not.
func (t Turn) Harmless(command string) error {
	if t.turn.ledger.Secrets.Holds(command) {
		return errHoldsSecret
	}
	a := t.turn.attempt(agent.Request{Command: command}, t.turn.role.Dir)
	approved, by, decided := t.turn.job.Policy(a.action, "")
	if decided && !approved {
		return fmt.Errorf("is forbidden by the user's %s", by)
	}
	t.turn.mu.Lock()
	defer t.turn.mu.Unlock()
	for _, withheld := range t.turn.state.Withheld {
		if gate.Includes(a.action, withheld.Action) {
			return errors.New(withheld.Why)
		}
	}
	if len(a.Irreversible) > 0 && !approved {
		return fmt.Errorf("%s, which needs a gate each time", a.Irreversible[0].Does)
	}
	return nil
}

// Open returns an error once the turn is over.
func (t Turn) Open(ctx context.Context) error {
	t.turn.mu.Lock()
	defer t.turn.mu.Unlock()
	t.turn.limits.heard.Store(true)
	return t.turn.checkOpen(ctx)
}

// Worked counts the turn as work, whatever the checkout shows.
func (t Turn) Worked() error {
	t.turn.mu.Lock()
	defer t.turn.mu.Unlock()
	if t.turn.agentGone {
		return nil
	}
	return t.turn.must(t.turn.ledger.Record(protocol.Entry{Worked: true}))
}
