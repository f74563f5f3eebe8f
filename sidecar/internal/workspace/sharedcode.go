package workspace

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"autodev/sidecar/internal/repo"
)

// RemoteName is the remote through which a swarm's machines share code.
const RemoteName = "origin"

// guestBranches begins the name of a worker's copy of the target.
const guestBranches = "autodev/worker/"

// SharedCode moves one run's code between this clone and those of other machines.
// It pushes only to refs/autodev/<run>/, so no branch at the remote ever moves.
type SharedCode struct {
	remote Remote
	target *Target
}

// SharedCode returns the shared code of a run whose lanes land on t.
func (t *Target) SharedCode(run string) *SharedCode {
	return &SharedCode{remote: t.Remote(RemoteName, run), target: t}
}

// Folder is the project's place in the repository: empty at its top, else ending in a slash.
func (t *Target) Folder() string { return t.prefix }

func (r Remote) targetRef() string { return r.refs + "target" }

// Claim fences every lead of an earlier epoch.
func (c *SharedCode) Claim(ctx context.Context, epoch int) error {
	return c.remote.Claim(ctx, int64(epoch))
}

// Publish makes commit the run's target at the remote, unless a later lead has claimed the run there.
func (c *SharedCode) Publish(ctx context.Context, epoch int, commit string) error {
	if err := c.checkGuestsLinks(ctx, commit); err != nil {
		return err
	}
	// Forced, as the user may have amended the branch. Only the holder of the epoch gets this far.
	return c.remote.pushFenced(ctx, int64(epoch), commit, "+"+commit+":"+c.remote.targetRef())
}

// checkGuestsLinks refuses what a lead on a worker has committed in an inner repository, which only that worker has.
func (c *SharedCode) checkGuestsLinks(ctx context.Context, commit string) error {
	guest := c.target.git
	if !strings.HasPrefix(c.target.Branch, guestBranches) {
		return nil
	} else if links, err := guest.links(ctx); err != nil || len(links) == 0 {
		return err
	}
	shared, err := c.remote.fetch(ctx, c.remote.targetRef())
	if err != nil {
		return err
	}
	edits, err := guest.edits(ctx, "--merge-base", shared, commit)
	for _, edit := range edits {
		if clone := guest.in(edit.path); edit.isLink && clone.holds(ctx, edit.new) && !clone.isPublished(ctx, edit.new) {
			return &InnerError{clone.dir, cannotTravel}
		}
	}
	return err
}

// Adopt brings into the target what the run's leads have landed. See TakeIn for scratch.
func (c *SharedCode) Adopt(ctx context.Context, scratch string) error {
	landed, err := c.remote.fetch(ctx, c.remote.targetRef())
	if err != nil || landed == "" {
		return err
	}
	if err := c.target.TakeIn(ctx, landed, scratch, "Merge the swarm's work from its other machines"); err != nil {
		return fmt.Errorf("the swarm's work cannot be brought into %s; do it with `git merge %.12s`: %w", c.target.Branch, landed, err)
	}
	return nil
}

// Save pushes all of a lane's work, unless it is as it was when Save returned last.
func (c *SharedCode) Save(ctx context.Context, lane Lane, task string, attempt int, last string) (saved string, err error) {
	checkpoint, err := lane.Checkpoint(ctx)
	if err != nil {
		return last, err
	}
	if saved, err = lane.git.run(ctx, "log", "-1", "--no-show-signature", "--format=%T %P", checkpoint); err != nil || saved == last {
		return last, err
	}
	if err := c.remote.Share(ctx, task+"/"+strconv.Itoa(attempt), checkpoint); err != nil {
		return last, err
	}
	return saved, nil
}

// Collect fetches the last checkpoint of a task's latest attempt, which is zero if none was saved.
func (c *SharedCode) Collect(ctx context.Context, task string) (checkpoint string, attempt int, err error) {
	folder := c.remote.sharedRef(task + "/")
	listing, err := c.remote.git.run(ctx, "ls-remote", "--", c.remote.name, folder+"*")
	for line := range strings.Lines(listing) {
		_, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		n, _ := strconv.Atoi(strings.TrimPrefix(ref, folder))
		attempt = max(attempt, n)
	}
	if err != nil || attempt == 0 {
		return "", 0, err
	}
	checkpoint, err = c.remote.Fetch(ctx, task+"/"+strconv.Itoa(attempt))
	return checkpoint, attempt, err
}

// Obtain fetches a task's work, unless this clone has the commit.
func (c *SharedCode) Obtain(ctx context.Context, task, commit string) error {
	if c.target.git.resolve(ctx, commit) != "" {
		return nil
	}
	_, _, err := c.Collect(ctx, task)
	return err
}

// CheckRemote refuses a clone that has no remote to share code through.
func CheckRemote(ctx context.Context, dir string) error {
	top, err := topOf(ctx, dir)
	if err != nil {
		return err
	}
	if top.do(ctx, "remote", "get-url", RemoteName) != nil {
		return fmt.Errorf("machines share code through the git remote %[1]s, and %[2]s has none; add it with `git remote add %[1]s URL`", RemoteName, dir)
	}
	return nil
}

// Guest checks out, at path, the target of a run that another machine began, and
// returns the project's folder there. It returns "" unless the run is at the
// remote of the clone dir, in the same folder. The clone's own checkout is left alone.
func Guest(ctx context.Context, dir, run, folder, path string) (string, error) {
	t, err := OpenTarget(ctx, dir, guestBranches+run, repo.Options{})
	if err != nil || t.prefix != folder {
		return "", err
	}
	remote := t.Remote(RemoteName, run)
	landed, err := remote.fetch(ctx, remote.targetRef())
	if err != nil || landed == "" {
		return "", err
	}
	guest := t.Lane(path, t.Branch)
	return guest.Dir, guest.MakeAt(ctx, landed, Setup{})
}
