package control

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/workspace"
)

// ErrNoSandbox keeps a run from starting until the user has agreed to go without one.
var ErrNoSandbox = errors.New("agents would not be confined, and you have not agreed to that")

// Confinement is how a start would confine agents. A choice that is not nil takes the place of the stored one.
func (r *Run) Confinement(noSandbox *bool) protocol.Confinement {
	return workspace.Shell{Run: r.Run, Env: r.Env}.Confinement(noSandbox)
}

// CheckConfinement returns ErrNoSandbox, with the ways on, or nil.
func (r *Run) CheckConfinement(noSandbox *bool) error {
	if c := r.Confinement(noSandbox); c.Unanswered {
		return fmt.Errorf("%w. %s To get one, %s; to go without, run `autodev confirm --no-sandbox`", ErrNoSandbox, c.Why, c.Fix)
	}
	return nil
}

// ChooseSandbox remembers the user's choice for this project on this machine. With nil, it stays as it is.
func (r *Run) ChooseSandbox(ctx context.Context, noSandbox *bool) error {
	if noSandbox == nil {
		return nil
	}
	_, unlock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return r.StoreNoSandbox(*noSandbox)
}

// addConfinement says why a run is unconfined, and asks if the question of a sandbox keeps it from going on.
func (r *Run) addConfinement(view *protocol.RunView, isConfirmed bool) {
	shell := workspace.Shell{Run: r.Run, Env: r.Env}
	if view.Alive {
		if env := proc.Environ(view.PID); len(env) > 0 {
			shell.Env = env
		}
	}
	view.Unconfined = shell.TurnedOff(nil).Why
	// Confirming an edit asks this too.
	isEdited := slices.ContainsFunc(view.NeedsYou, func(need protocol.Need) bool { return need.Kind == protocol.NeedConfirm })
	if !isConfirmed || isEdited || view.Alive || Finished(*view) || r.Ended() {
		return
	}
	if c := shell.Confinement(nil); c.Unanswered {
		view.NeedsYou = append(view.NeedsYou, toConfirm(c.Why+" The run cannot start until it has one, or you agree to go without."))
	}
}
