package fleet

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/workspace"
)

// Code is how one task's commits get from its lane to its target.
type Code struct {
	*Fleet
	// Travels means that they go through the remote. Those of a swarm on one machine do not, nor those of the config's other repos.
	Travels bool

	task     string
	into     *workspace.Target
	worktree workspace.Lane
	attempt  int
	// saved is the work that was last pushed.
	saved string
}

// Code is for a task that lands on target.
func (f *Fleet) Code(task protocol.Task, target *workspace.Target) *Code {
	return &Code{Fleet: f, Travels: f.Shared && task.Repo == "", task: task.ID, into: target}
}

// Restore rebuilds the worktree from the remote, if the task has run elsewhere since it last ran here.
func (c *Code) Restore(ctx context.Context, worktree workspace.Lane, attempt int, setup workspace.Setup) (moved bool, err error) {
	if !c.Travels {
		return false, nil
	}
	c.worktree, c.attempt = worktree, attempt
	if err := c.followTarget(ctx); err != nil {
		return false, err
	}
	record := filepath.Join(c.Run.Lane(c.task).Dir, "attempt")
	text, _ := os.ReadFile(record) // there is none for a task that is new here
	if here, _ := strconv.Atoi(string(text)); here < attempt-1 {
		checkpoint, there, err := c.remote.Collect(ctx, c.task)
		if moved = there > here; moved && err == nil {
			err = worktree.Rebuild(ctx, checkpoint, setup)
		}
		if err != nil {
			return false, err
		}
	}
	return moved, journal.WriteFile(record, []byte(strconv.Itoa(attempt)), 0o600)
}

// Save sends the restored worktree to the remote, committed or not.
func (c *Code) Save(ctx context.Context) (err error) {
	if !c.Travels {
		return nil
	}
	if c.saved, err = c.remote.Save(ctx, c.worktree, c.task, c.attempt, c.saved, c.Screen()); err != nil {
		return fmt.Errorf("push the work of %s: %w", c.task, err)
	}
	return nil
}

// TrySave only warns of a failure. Once ctx has ended, it still tries for a short while.
func (c *Code) TrySave(ctx context.Context) (saved bool) {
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

// Collect fetches the commit that a lane reported done, wherever it ran.
func (c *Code) Collect(ctx context.Context, commit string) error {
	if !c.Travels {
		return nil
	}
	if err := c.shareTarget(ctx); err != nil {
		return err
	}
	return c.remote.Obtain(ctx, c.task, commit)
}

// ShareResult lets the other machines fetch a merged result, to check it. It only warns of a failure.
func (c *Code) ShareResult(ctx context.Context, result string) {
	if !c.Travels || len(c.Plan().Hosts) < 2 {
		return
	}
	// The result holds all that was committed to the target, and only the sharing of that looks for credentials in it.
	err := c.shareTarget(ctx)
	if err == nil {
		err = c.remote.ShareStack(ctx, result)
	}
	c.warnOf(ctx, err)
}

// CollectResult fetches a merged result, wherever it was built.
func (c *Code) CollectResult(ctx context.Context, result string) error {
	if !c.Travels {
		return nil
	}
	return c.remote.ObtainStack(ctx, result)
}

// Land moves the target to a merged result. It goes to the remote first, which refuses a lead that has been replaced.
func (c *Code) Land(ctx context.Context, result string) error {
	if !c.Travels {
		return c.into.Land(ctx, result)
	}
	c.moving.Lock()
	defer c.moving.Unlock()
	epoch := c.OwnEpoch()
	if epoch == 0 {
		return forge.ErrFenced
	}
	if err := c.claim(ctx, epoch); err != nil {
		return err
	}
	if landed, err := c.into.Has(ctx, result); landed || err != nil {
		return err
	}
	if ahead, err := c.into.IsAncestor(ctx, "refs/heads/"+c.into.Branch, result); err != nil || !ahead {
		return cmp.Or(err, workspace.ErrTargetMoved)
	}
	if err := c.publish(ctx, result); err != nil {
		return err
	}
	return c.into.Land(ctx, result)
}
