package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Remote is the git remote through which one run's code moves between machines.
type Remote struct {
	name, refs string
	git        git
	target     *Target
}

// Remote names a remote, such as "origin". The run's own refs there are under refs/autodev/<run>/.
func (t *Target) Remote(name, run string) Remote {
	// No one is there to type a password.
	return Remote{name, "refs/autodev/" + run + "/", git{dir: t.git.dir, env: []string{"GIT_TERMINAL_PROMPT=0"}}, t}
}

// FetchBranch brings a branch's commit into this clone, and moves no ref. It
// returns "" if the remote has no such branch.
func (r Remote) FetchBranch(ctx context.Context, branch string) (string, error) {
	return r.fetch(ctx, heads+branch)
}

// Fetch is FetchBranch for what Share stored under name.
func (r Remote) Fetch(ctx context.Context, name string) (string, error) {
	return r.fetch(ctx, r.sharedRef(name))
}

// Share stores a commit under a name of the run's, in place of any other. It is
// not fenced, so each writer needs a name of its own, such as "TASK/ATTEMPT".
func (r Remote) Share(ctx context.Context, name, commit string) error {
	if err := r.pushLFS(ctx, commit); err != nil {
		return err
	}
	return r.push(ctx, nil, "+"+commit+":"+r.sharedRef(name))
}

func (r Remote) sharedRef(name string) string { return r.refs + "shared/" + name }

func (r Remote) fetch(ctx context.Context, ref string) (commit string, err error) {
	listing, err := r.git.run(ctx, "ls-remote", "--", r.name, ref)
	for line := range strings.Lines(listing) {
		if hash, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); name == ref {
			commit = hash
		}
	}
	if commit == "" {
		return "", err
	}
	r.target.worktrees.RLock()
	defer r.target.worktrees.RUnlock()
	return commit, r.git.do(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", r.name, commit)
}

func (r Remote) push(ctx context.Context, options []string, refspecs ...string) error {
	args := append([]string{"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}, options...)
	return r.git.do(ctx, append(append(args, "--", r.name), refspecs...)...)
}

// pushLFS does what Git LFS leaves to a hook, in a clone that holds any of its objects.
func (r Remote) pushLFS(ctx context.Context, commit string) error {
	if objects, _ := os.ReadDir(r.target.lfsObjects()); len(objects) == 0 {
		return nil
	}
	return r.git.do(ctx, "lfs", "push", r.name, commit)
}

// ErrFenced refuses a lead whose epoch is not the remote's.
var ErrFenced = errors.New("another lead holds the run at the remote")

// Claim raises the remote's epoch; from then on no earlier lead can push. The
// board gives an epoch to one lead only, so claiming one again is no error.
func (r Remote) Claim(ctx context.Context, epoch int64) error {
	return r.fenced(ctx, epoch)
}

// PushFenced claims the epoch and fast-forwards a branch, both or neither.
func (r Remote) PushFenced(ctx context.Context, epoch int64, branch, commit string) error {
	return r.pushFenced(ctx, epoch, commit, commit+":"+heads+branch)
}

func (r Remote) pushFenced(ctx context.Context, epoch int64, commit, refspec string) error {
	if err := r.pushLFS(ctx, commit); err != nil {
		return err
	}
	return r.fenced(ctx, epoch, refspec)
}

// fenced moves the epoch's ref to a new commit every time: git sends nothing
// for a ref that is up to date, and the remote would then check nothing.
func (r Remote) fenced(ctx context.Context, epoch int64, refspecs ...string) error {
	ref := r.refs + "epoch"
	var refused error
	for tried := ""; ; {
		seen, claimed, err := r.epoch(ctx, ref)
		switch {
		case err != nil:
			return err
		case claimed > epoch:
			return fmt.Errorf("%w: its epoch is %d, and this lead's is %d", ErrFenced, claimed, epoch)
		case refused != nil && seen == tried:
			return refused // for some other reason than a race
		}
		stamp, err := r.stamp(ctx, epoch)
		if err != nil {
			return err
		}
		tried, refused = seen, r.push(ctx, []string{"--atomic", "--force-with-lease=" + ref + ":" + seen}, append(refspecs, stamp+":"+ref)...)
		if refused == nil {
			return nil
		}
	}
}

const epochSubject = "autodev: epoch %d"

func (r Remote) epoch(ctx context.Context, ref string) (commit string, epoch int64, err error) {
	if commit, err = r.fetch(ctx, ref); err != nil || commit == "" {
		return "", 0, err
	}
	subject, err := r.git.run(ctx, "log", "-1", "--format=%s", commit)
	if err != nil {
		return "", 0, err
	}
	if _, err := fmt.Sscanf(subject, epochSubject, &epoch); err != nil {
		return "", 0, fmt.Errorf("%s at %s names no epoch: %w", ref, r.name, err)
	}
	return commit, epoch, nil
}

func (r Remote) stamp(ctx context.Context, epoch int64) (string, error) {
	empty, err := r.git.run(ctx, "mktree")
	if err != nil {
		return "", err
	}
	return r.git.committer(ctx).commitTree(ctx, empty, fmt.Sprintf(epochSubject, epoch)+"\n\n"+rand.Text())
}
