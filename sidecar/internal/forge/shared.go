package forge

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/workspace"
)

// What follows refs/autodev/<run>/ at the remote.
const (
	targetRef  = "target"  // all that has landed
	epochRef   = "epoch"   // the fence
	sharedRefs = "shared/" // and TASK/ATTEMPT: a lane's last checkpoint
	stackRef   = "stack"   // the merges that wait for their checks
)

// guestBranches begins the name of a worker's copy of the target.
const guestBranches = "autodev/worker/"

// GuestBranch is a worker's copy of a run's target.
func GuestBranch(run string) string { return guestBranches + run }

// PublishedBranch is the run's target as a worker last saw it at the remote. It shows what is
// safe to delete there once the remote's ref is gone.
func PublishedBranch(run string) string { return GuestBranch(run) + ".published" }

func (r Remote) notePublished(ctx context.Context, commit string) {
	if run, isGuest := strings.CutPrefix(r.target.Branch, guestBranches); isGuest && commit != "" {
		_ = r.git.Finish(ctx, "update-ref", gitcli.Heads+PublishedBranch(run), commit) // without it, more is kept
	}
}

// Publish makes commit the run's target at the remote, unless a later lead has claimed the run there.
func (r Remote) Publish(ctx context.Context, epoch int, commit string, screen workspace.Screen) error {
	shared, err := r.Published(ctx)
	if err != nil {
		return err
	}
	if shared != "" { // The first is where the run began.
		if err := screen.Check(ctx, workspace.Commits{Git: r.git, Base: shared, Tips: []string{commit}}); err != nil {
			return fmt.Errorf("%s is not shared until the lead has dealt with this: %w", r.target.Branch, err)
		}
	}
	if strings.HasPrefix(r.target.Branch, guestBranches) { // Only that worker has what its lead has committed in an inner repository.
		links, err := r.git.Links(ctx)
		if err == nil && len(links) > 0 {
			err = r.target.CheckTravels(ctx, shared, commit)
		}
		if err != nil {
			return err
		}
	}
	// Forced, as the user may have amended the branch. Only the holder of the epoch gets this far.
	if err := r.pushFenced(ctx, epoch, commit, "+"+commit+":"+r.refs+targetRef); err != nil {
		return err
	}
	r.notePublished(ctx, commit)
	return nil
}

// Published is the run's target at the remote, or "" if it has none yet.
func (r Remote) Published(ctx context.Context) (string, error) {
	commit, err := r.fetch(ctx, r.refs+targetRef)
	if err == nil {
		r.notePublished(ctx, commit)
	}
	return commit, err
}

// Adopt brings into the target what the run's leads have landed. A merge, if one is needed, is made at the path scratch.
func (r Remote) Adopt(ctx context.Context, scratch string) error {
	landed, err := r.Published(ctx)
	if err != nil || landed == "" {
		return err
	}
	if err := r.target.TakeIn(ctx, landed, scratch, "Merge the swarm's work from its other machines"); err != nil {
		return fmt.Errorf("the swarm's work cannot be brought into %s; do it with `git merge %.12s`: %w", r.target.Branch, landed, err)
	}
	return nil
}

// Save pushes all of a lane's work, unless it is as it was when Save returned last.
func (r Remote) Save(ctx context.Context, lane workspace.Lane, task string, attempt int, last string, screen workspace.Screen) (saved string, err error) {
	checkpoint, err := lane.Checkpoint(ctx)
	if err != nil {
		return last, err
	}
	if saved, err = r.git.Run(ctx, "log", "-1", "--no-show-signature", "--format=%T %P", checkpoint); err != nil || saved == last {
		return last, err
	}
	work := workspace.Commits{Git: gitcli.Git{Dir: lane.Path}, Base: gitcli.Heads + r.target.Branch, Tips: []string{checkpoint}, Uncommitted: checkpoint}
	if err := screen.Check(ctx, work); err != nil {
		return last, err
	}
	// It is not fenced, as only this attempt writes that ref.
	ref := r.refs + sharedRefs + task + "/" + strconv.Itoa(attempt)
	if err := r.send(ctx, checkpoint, "+"+checkpoint+":"+ref); err != nil {
		return last, err
	}
	return saved, nil
}

// Collect fetches the last checkpoint of a task's latest attempt, which is zero if none was saved.
func (r Remote) Collect(ctx context.Context, task string) (checkpoint string, attempt int, err error) {
	folder := r.refs + sharedRefs + task + "/"
	commits, err := r.list(ctx, folder+"*")
	for ref, commit := range commits {
		if n, _ := strconv.Atoi(strings.TrimPrefix(ref, folder)); n > attempt {
			checkpoint, attempt = commit, n
		}
	}
	if attempt == 0 {
		return "", 0, err
	}
	return checkpoint, attempt, r.target.Fetch(ctx, checkpoint)
}

// Obtain fetches a task's work, unless this clone has the commit.
func (r Remote) Obtain(ctx context.Context, task, commit string) error {
	if r.git.Commit(ctx, commit) != "" {
		return nil
	}
	_, _, err := r.Collect(ctx, task)
	return err
}

// ShareStack pushes the top of the merge queue's stack. It is not fenced, as those who fetch name the commit.
func (r Remote) ShareStack(ctx context.Context, top string) error {
	return r.send(ctx, top, "+"+top+":"+r.refs+stackRef)
}

// ObtainStack fetches the stack, unless this clone has the commit.
func (r Remote) ObtainStack(ctx context.Context, commit string) (err error) {
	if r.git.Commit(ctx, commit) == "" {
		_, err = r.fetch(ctx, r.refs+stackRef)
	}
	return err
}

// Guest checks out, at path, the target of a run that another machine began, and
// returns the project's folder there. It returns "" unless the run is at the
// remote of the clone dir, in the same folder. The clone's own checkout is left alone.
func Guest(ctx context.Context, dir, run, folder, path string) (string, error) {
	t, err := workspace.OpenTarget(ctx, dir, GuestBranch(run), repo.Options{})
	if err != nil || t.Folder() != folder {
		return "", err
	}
	remote := Open(t, run)
	landed, err := remote.Published(ctx)
	if err != nil || landed == "" {
		return "", err
	}
	guest := t.Lane(path, t.Branch)
	return guest.Dir, guest.MakeAt(ctx, landed, workspace.Setup{})
}
