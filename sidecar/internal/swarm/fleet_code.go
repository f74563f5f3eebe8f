package swarm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// ownEpoch is zero unless the lead is on this host.
func (h *host) ownEpoch() int {
	return read(h, func(s *plan.State) int {
		if s.Lead == nil || s.Lead.Host != h.name {
			return 0
		}
		return s.Epoch()
	})
}

// withTargetHeld holds the target still.
func (h *host) withTargetHeld(ctx context.Context, use func(*workspace.Target) error) error {
	target, err := h.target(ctx, "")
	if err != nil {
		return err
	}
	h.fleet.moving.Lock()
	defer h.fleet.moving.Unlock()
	return use(target)
}

func (h *host) adopt(ctx context.Context, target *workspace.Target) error {
	return forge.Open(target, h.run).Adopt(ctx, h.Run.ScratchPath("adopt"))
}

// claim fences the earlier leads at the remote, and takes up what they landed.
func (h *host) claim(ctx context.Context, target *workspace.Target, epoch int) error {
	if epoch == h.fleet.claimed {
		return nil
	}
	if err := forge.Open(target, h.run).Claim(ctx, epoch); err != nil {
		return err
	}
	inherited := read(h, func(s *plan.State) bool {
		return slices.ContainsFunc(s.Epochs[min(h.fleet.claimed, epoch):], func(e protocol.Epoch) bool { return e.To.Host != h.name })
	})
	if inherited {
		if err := h.adopt(ctx, target); err != nil {
			return err
		}
	}
	h.fleet.claimed, h.fleet.published = epoch, ""
	return nil
}

// shareTarget sends the target to the remote if the lead is here, and it has moved.
func (h *host) shareTarget(ctx context.Context) error {
	epoch := h.ownEpoch()
	if epoch == 0 {
		return nil
	}
	return h.withTargetHeld(ctx, func(target *workspace.Target) error {
		if err := h.claim(ctx, target, epoch); err != nil {
			return err
		}
		return h.publishTip(ctx, target)
	})
}

func (h *host) publishTip(ctx context.Context, target *workspace.Target) error {
	tip, err := target.Tip(ctx)
	if err != nil || tip == h.fleet.published {
		return err
	}
	if err := forge.Open(target, h.run).Publish(ctx, h.fleet.claimed, tip); err != nil {
		return err
	}
	h.fleet.published = tip
	return nil
}

// shareLast sends what a lead on a worker has left uncommitted, which nobody would look for there.
func (h *host) shareLast(ctx context.Context, awaitsHook bool) error {
	if !h.guest() || h.fleet.claimed == 0 || h.fleet.claimed != read(h, (*plan.State).Epoch) {
		return nil
	}
	if awaitsHook {
		return fmt.Errorf("what the lead left uncommitted stays in %s, as the pre-commit hook has not passed it", h.fleet.Clone)
	}
	return h.withTargetHeld(ctx, func(target *workspace.Target) error {
		if err := target.CommitPending(ctx); err != nil {
			return err
		}
		return h.publishTip(ctx, target)
	})
}

// followTarget brings this machine's target level with the lead's.
func (h *host) followTarget(ctx context.Context) error {
	if h.ownEpoch() != 0 {
		return h.shareTarget(ctx)
	}
	asked := time.Now()
	return h.withTargetHeld(ctx, func(target *workspace.Target) error {
		if h.fleet.followed.After(asked) {
			return nil // lanes that launch together share one fetch
		}
		began := time.Now()
		err := h.adopt(ctx, target)
		if err == nil {
			h.fleet.followed = began
		}
		return err
	})
}

// travels reports whether a task's code moves between machines. That of the config's other repos does not.
func (h *host) travels(task protocol.Task) bool { return h.fleet != nil && task.Repo == "" }

// collect fetches the commit that a lane reported done, wherever it ran.
func (m *merging) collect(ctx context.Context) error {
	if !m.travels(m.task) {
		return nil
	}
	if err := m.shareTarget(ctx); err != nil {
		return err
	}
	return forge.Open(m.into, m.run).Obtain(ctx, m.Task, m.Commit)
}

// landEverywhere lands at the remote first, which refuses a lead that has been replaced.
func (m *merging) landEverywhere(ctx context.Context) error {
	if !m.travels(m.task) {
		return m.into.Land(ctx, m.Result)
	}
	return m.withTargetHeld(ctx, func(target *workspace.Target) error {
		epoch := m.ownEpoch()
		if epoch == 0 {
			return forge.ErrFenced
		}
		if err := m.claim(ctx, target, epoch); err != nil {
			return err
		}
		if landed, err := target.Has(ctx, m.Result); landed || err != nil {
			return err
		}
		if ahead, err := target.IsAncestor(ctx, "refs/heads/"+target.Branch, m.Result); err != nil {
			return err
		} else if !ahead {
			return workspace.ErrTargetMoved
		}
		if err := forge.Open(target, m.run).Publish(ctx, epoch, m.Result); err != nil {
			return err
		}
		m.fleet.published = m.Result
		return target.Land(ctx, m.Result)
	})
}

// carried is what a lane has pushed so far.
type carried struct {
	work  string
	turns int
}

// takeUp rebuilds the worktree from the remote if the task has run elsewhere since it last ran here.
func (l *lane) takeUp(ctx context.Context, target *workspace.Target, setup workspace.Setup) (moved bool, err error) {
	if !l.travels(l.task) {
		return false, nil
	}
	if err := l.followTarget(ctx); err != nil {
		return false, err
	}
	record := filepath.Join(l.Run.Lane(l.address).Dir, "attempt")
	text, _ := os.ReadFile(record) // there is none for a task that is new here
	if here, _ := strconv.Atoi(string(text)); here < l.term-1 {
		checkpoint, attempt, err := forge.Open(target, l.run).Collect(ctx, l.address)
		if moved = attempt > here; moved && err == nil {
			err = l.worktree.Rebuild(ctx, checkpoint, setup)
		}
		if err != nil {
			return false, err
		}
	}
	if moved {
		err = l.tell("This task was begun on another machine. Your worktree holds all that was saved there; a turn that was cut short may be missing.")
	}
	return moved, errors.Join(err, journal.WriteFile(record, []byte(strconv.Itoa(l.term)), 0o600))
}

// push sends the lane's work to the remote, committed or not.
func (l *lane) push(ctx context.Context) error {
	if !l.travels(l.task) {
		return nil
	}
	target, err := l.target(ctx, "")
	if err == nil {
		l.carried.work, err = forge.Open(target, l.run).Save(ctx, l.worktree, l.address, l.term, l.carried.work)
	}
	if err != nil {
		return fmt.Errorf("push the work of %s: %w", l.address, err)
	}
	l.carried.turns = l.reported.Turns
	return nil
}

// keepUp comes between a lane's steps, so its next turn begins only once the last is safe from the loss of this machine.
func (l *lane) keepUp(ctx context.Context) {
	if l.fleet == nil {
		return
	}
	if l.reported.Turns != l.carried.turns {
		l.warnOf(ctx, l.push(ctx))
	}
	l.warnOf(ctx, l.shareThread(ctx, l.address, l.Run.Lane(l.address)))
}

// pushLast saves a turn that was cut short by a stop, or by a worker's leaving.
func (l *lane) pushLast() {
	if _, assigned := l.assignment(); assigned && l.ctx.Err() != nil {
		l.lastly(l.push)
	}
}
