// Package forge moves a run's code to and from the git remote, and speaks to the site
// that hosts it, of issues and pull requests. It pushes only to refs/autodev/<run>/
// and to the branches of pull requests, and knows no plan or thread.
package forge

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/workspace"
)

// RemoteName names the remote.
const RemoteName = gitcli.Origin

// Remote is the git remote, as one run uses it.
type Remote struct {
	link
	// refs begins the run's own refs there.
	refs   string
	target *workspace.Target
}

// link is git between a clone and a remote's name or address.
type link struct {
	git     gitcli.Git
	address string
}

func linkTo(address string, clone gitcli.Git) link {
	return link{clone.With("GIT_TERMINAL_PROMPT=0"), address} // No one is there to type a password.
}

// Open gives the remote of a run whose lanes land on target.
func Open(target *workspace.Target, run string) Remote {
	return Remote{linkTo(RemoteName, target.Git()), "refs/autodev/" + run + "/", target}
}

// CheckRemote refuses a clone that has no remote to share code through.
func CheckRemote(ctx context.Context, dir string) error {
	top, err := gitcli.Top(ctx, dir)
	if err != nil {
		return err
	}
	if top.Do(ctx, "remote", "get-url", RemoteName) != nil {
		return fmt.Errorf("machines share code through the git remote %[1]s, and %[2]s has none; add it with `git remote add %[1]s URL`", RemoteName, dir)
	}
	return nil
}

// FetchBranch brings a branch's commit into this clone, and moves no ref. It
// returns "" if the remote has no such branch.
func (r Remote) FetchBranch(ctx context.Context, branch string) (string, error) {
	return r.fetch(ctx, gitcli.Heads+branch)
}

func (r Remote) fetch(ctx context.Context, ref string) (string, error) {
	commits, err := r.list(ctx, ref)
	if commits[ref] == "" {
		return "", err
	}
	return commits[ref], r.target.Fetch(ctx, commits[ref])
}

// list gives the commit of each ref at the remote that matches pattern.
func (l link) list(ctx context.Context, pattern string) (map[string]string, error) {
	listing, err := l.git.Run(ctx, "ls-remote", "--", l.address, pattern)
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[ref] = commit
	}
	return commits, err
}

func (l link) push(ctx context.Context, options []string, refspecs ...string) error {
	args := append([]string{"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}, options...)
	return l.git.Do(ctx, append(append(args, "--", l.address), refspecs...)...)
}

// send pushes a refspec, after the large files of its commit.
func (l link) send(ctx context.Context, commit, refspec string) error {
	if err := l.pushLFS(ctx, commit); err != nil {
		return err
	}
	return l.push(ctx, nil, refspec)
}

// pushLFS does what Git LFS leaves to a hook, in a clone that holds any of its objects.
func (l link) pushLFS(ctx context.Context, commit string) error {
	if !l.usesLFS(ctx) {
		return nil
	}
	return l.git.Do(ctx, "lfs", "push", l.address, commit)
}

func (l link) usesLFS(ctx context.Context) bool {
	common, _ := l.git.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir") // the next command says what is wrong
	return !disk.IsEmptyFolder(filepath.Join(common, "lfs", "objects"))
}
