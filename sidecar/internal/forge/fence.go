package forge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"autodev/sidecar/internal/repo/gitcli"
)

// ErrFenced refuses a lead whose epoch is not the remote's.
var ErrFenced = errors.New("another lead holds the run at the remote")

// Claim raises the remote's epoch; from then on no earlier lead can push. The
// board gives an epoch to one lead only, so claiming one again is no error.
func (r Remote) Claim(ctx context.Context, epoch int) error {
	return r.fenced(ctx, epoch)
}

// PushFenced claims the epoch and fast-forwards a branch, both or neither.
func (r Remote) PushFenced(ctx context.Context, epoch int, branch, commit string) error {
	return r.pushFenced(ctx, epoch, commit, commit+":"+gitcli.Heads+branch)
}

func (r Remote) pushFenced(ctx context.Context, epoch int, commit, refspec string) error {
	if err := r.pushLFS(ctx, commit); err != nil {
		return err
	}
	return r.fenced(ctx, epoch, refspec)
}

// fenced moves the epoch's ref to a new commit every time: git sends nothing
// for a ref that is up to date, and the remote would then check nothing.
func (r Remote) fenced(ctx context.Context, epoch int, refspecs ...string) error {
	ref := r.refs + epochRef
	var refused error
	for tried := ""; ; {
		seen, claimed, err := r.epoch(ctx, ref)
		switch {
		case err != nil:
			return err
		case claimed > epoch:
			return fmt.Errorf("%w: its epoch is %d, and this lead's is %d", ErrFenced, claimed, epoch)
		case tried != "" && seen == "":
			return fmt.Errorf("%w: the run has been removed from it", ErrFenced)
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

func (r Remote) epoch(ctx context.Context, ref string) (commit string, epoch int, err error) {
	if commit, err = r.fetch(ctx, ref); err != nil || commit == "" {
		return "", 0, err
	}
	subject, err := r.git.Run(ctx, "log", "-1", "--format=%s", commit)
	if err != nil {
		return "", 0, err
	}
	if _, err := fmt.Sscanf(subject, epochSubject, &epoch); err != nil {
		return "", 0, fmt.Errorf("%s at %s names no epoch: %w", ref, RemoteName, err)
	}
	return commit, epoch, nil
}

func (r Remote) stamp(ctx context.Context, epoch int) (string, error) {
	empty, err := r.git.Tree(ctx, "")
	if err != nil {
		return "", err
	}
	return r.git.WithIdentity(ctx).CommitTree(ctx, empty, fmt.Sprintf(epochSubject, epoch)+"\n\n"+rand.Text())
}
