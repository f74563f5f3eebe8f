package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// Code is how one task's commits get from its lane to its target.
type Code interface {
	// Travels reports whether the commits leave this machine.
	Travels() bool
	// Restore rebuilds the worktree from the remote, if the task has run elsewhere since it last ran here.
	Restore(ctx context.Context, worktree workspace.Lane, attempt int, setup workspace.Setup) (moved bool, err error)
	// Save sends the restored worktree to the remote, committed or not.
	Save(ctx context.Context) error
	// TrySave only warns of a failure. Once ctx has ended, it still tries for a short while.
	TrySave(ctx context.Context) (saved bool)
	// Collect fetches the commit that a lane reported done, wherever it ran.
	Collect(ctx context.Context, commit string) error
	// ShareResult lets the other machines fetch a merged result, to check it. It only warns of a failure.
	ShareResult(ctx context.Context, result string)
	// CollectResult fetches a merged result, wherever it was built.
	CollectResult(ctx context.Context, result string) error
	// Land moves the target to a merged result.
	Land(ctx context.Context, result string) error
}

// localCode is that of a swarm on one machine, and of the config's other repos.
type localCode struct{ target *workspace.Target }

func (localCode) Travels() bool                               { return false }
func (localCode) Save(context.Context) error                  { return nil }
func (localCode) TrySave(context.Context) bool                { return true }
func (localCode) Collect(context.Context, string) error       { return nil }
func (localCode) ShareResult(context.Context, string)         {}
func (localCode) CollectResult(context.Context, string) error { return nil }

func (localCode) Restore(context.Context, workspace.Lane, int, workspace.Setup) (bool, error) {
	return false, nil
}

func (c localCode) Land(ctx context.Context, result string) error { return c.target.Land(ctx, result) }

// sharedCode goes through the remote.
type sharedCode struct {
	*shared
	task     string
	target   *workspace.Target
	worktree workspace.Lane
	attempt  int
	// saved is the work that was last pushed.
	saved string
}

func (f *shared) Code(task protocol.Task, target *workspace.Target) Code {
	if task.Repo != "" {
		return localCode{target}
	}
	return &sharedCode{shared: f, task: task.ID, target: target}
}

func (*sharedCode) Travels() bool { return true }

func (c *sharedCode) Restore(ctx context.Context, worktree workspace.Lane, attempt int, setup workspace.Setup) (moved bool, err error) {
	c.worktree, c.attempt = worktree, attempt
	if err := c.followTarget(ctx); err != nil {
		return false, err
	}
	record := filepath.Join(c.Run.Lane(c.task).Dir, "attempt")
	text, _ := os.ReadFile(record) // there is none for a task that is new here
	if here, _ := strconv.Atoi(string(text)); here < attempt-1 {
		checkpoint, there, err := forge.Open(c.target, c.ID).Collect(ctx, c.task)
		if moved = there > here; moved && err == nil {
			err = worktree.Rebuild(ctx, checkpoint, setup)
		}
		if err != nil {
			return false, err
		}
	}
	return moved, journal.WriteFile(record, []byte(strconv.Itoa(attempt)), 0o600)
}

func (c *sharedCode) Save(ctx context.Context) (err error) {
	if c.saved, err = forge.Open(c.target, c.ID).Save(ctx, c.worktree, c.task, c.attempt, c.saved, c.Screen()); err != nil {
		return fmt.Errorf("push the work of %s: %w", c.task, err)
	}
	return nil
}

func (c *sharedCode) TrySave(ctx context.Context) bool {
	if c.cutOff() {
		return false
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), leavePatience)
		defer cancel()
	}
	err := c.Save(ctx)
	c.warnOf(ctx, err)
	return err == nil
}

func (c *sharedCode) Collect(ctx context.Context, commit string) error {
	if err := c.shareTarget(ctx); err != nil {
		return err
	}
	return forge.Open(c.target, c.ID).Obtain(ctx, c.task, commit)
}

func (c *sharedCode) ShareResult(ctx context.Context, result string) {
	if acts.Read(c.Log, func(s *plan.State) bool { return len(s.Hosts) < 2 }) {
		return
	}
	// The result holds all that was committed to the target, and only the sharing of that looks for credentials in it.
	err := c.shareTarget(ctx)
	if err == nil {
		err = forge.Open(c.target, c.ID).ShareStack(ctx, result)
	}
	c.warnOf(ctx, err)
}

func (c *sharedCode) CollectResult(ctx context.Context, result string) error {
	return forge.Open(c.target, c.ID).ObtainStack(ctx, result)
}

// Land goes to the remote first, which refuses a lead that has been replaced.
func (c *sharedCode) Land(ctx context.Context, result string) error {
	return c.withTargetHeld(ctx, func(target *workspace.Target) error {
		epoch := c.OwnEpoch()
		if epoch == 0 {
			return forge.ErrFenced
		}
		if err := c.claim(ctx, target, epoch); err != nil {
			return err
		}
		if landed, err := target.Has(ctx, result); landed || err != nil {
			return err
		}
		if ahead, err := target.IsAncestor(ctx, "refs/heads/"+target.Branch, result); err != nil {
			return err
		} else if !ahead {
			return workspace.ErrTargetMoved
		}
		if err := forge.Open(target, c.ID).Publish(ctx, epoch, result, c.Screen()); err != nil {
			return err
		}
		c.published = result
		return target.Land(ctx, result)
	})
}
