package gitcli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
)

// In is git in a folder of g's. Unless that is a checkout, git would act on g's repository.
func (g Git) In(path string) Git {
	return Git{Dir: filepath.Join(g.Dir, filepath.FromSlash(path)), Env: g.Env, Direct: g.Direct, outer: cmp.Or(g.outer, g.Dir)}
}

// IsCheckout reports whether g is at the top of a checkout.
func (g Git) IsCheckout() bool { return g.has(".git") }

func (g Git) has(name string) bool { return disk.Exists(filepath.Join(g.Dir, name)) }

// HoldsStrayFiles is true of a link's folder that has files but no repository. `git status` is silent on them.
func (g Git) HoldsStrayFiles() bool { return !disk.IsEmptyFolder(g.Dir) && !g.IsCheckout() }

// AnyLinkHoldsStrayFiles reports whether any link's folder has files that git does not see. It is true too if git cannot tell.
func (g Git) AnyLinkHoldsStrayFiles(ctx context.Context) bool {
	links, err := g.Links(ctx)
	return err != nil || slices.ContainsFunc(links, func(path string) bool { return g.In(path).HoldsStrayFiles() })
}

// Links lists the paths of the links in the index.
func (g Git) Links(ctx context.Context) (paths []string, err error) {
	if paths, ok := directly(g, Direct.Links); ok {
		return paths, nil
	}
	entries, err := g.List(ctx, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, "160000") {
			paths = append(paths, path)
		}
	}
	return slices.Compact(paths), err
}

// IsSubmodule reports whether the .gitmodules of a tree names path.
func (g Git) IsSubmodule(ctx context.Context, tree, path string) bool {
	settings, _ := g.List(ctx, "config", "-z", "--blob", tree+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	return slices.ContainsFunc(settings, func(setting string) bool { return strings.HasSuffix(setting, "\n"+path) })
}

// HasCommit reports whether g is a checkout that has commit.
func (g Git) HasCommit(ctx context.Context, commit string) bool {
	return g.IsCheckout() && g.Commit(ctx, commit) != ""
}

// IsPublished reports whether a remote of g's had commit, when it was last asked.
func (g Git) IsPublished(ctx context.Context, commit string) bool {
	if !g.IsCheckout() {
		return false
	}
	beyond, err := g.Run(ctx, "rev-list", "-1", commit, "--not", "--remotes")
	return err == nil && beyond == ""
}

// OwnCommits lists, one on each line, those that HEAD, a ref or a stash reaches and no remote has.
func (g Git) OwnCommits(ctx context.Context) (string, error) {
	stashes, _ := g.Run(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // fails if there is none
	return g.Reading(stashes).Run(ctx, "rev-list", "--single-worktree", "--all", "--stdin", "--not", "--remotes")
}

// HasOwnCommits reports whether another clone lacks any of OwnCommits. It is true too if git cannot tell.
func (g Git) HasOwnCommits(ctx context.Context, other Git) bool {
	own, err := g.OwnCommits(ctx)
	if err != nil || own == "" {
		return err != nil
	}
	if !other.IsCheckout() && !other.has("objects") {
		return true
	}
	lacking, err := other.Reading(own).Run(ctx, "rev-list", "-1", "--single-worktree", "--stdin", "--not", "--all")
	return err != nil || lacking != ""
}

// Origin is the remote that AutoDev fetches from and pushes to.
const Origin = "origin"

// Obtain fetches a commit that g lacks, from another clone or else from its remote.
func (g Git) Obtain(ctx context.Context, commit string, other Git) error {
	if g.HasCommit(ctx, commit) {
		return nil
	}
	from := Origin
	if other.Dir != "" && other.HasCommit(ctx, commit) {
		from = other.Dir
	}
	return g.Fetch(ctx, from, commit)
}

// MoveSubmodules checks out, in each submodule whose link differs between two
// trees, the second's commit. One left behind would look like an edit that undoes
// the move, and be committed as one. After an error, nothing has moved.
func (g Git) MoveSubmodules(ctx context.Context, from, to string) (undo func(), err error) {
	var undos []func()
	undo = func() {
		for _, undo := range slices.Backward(undos) {
			undo()
		}
	}
	edits, err := g.Diff(ctx, from, to)
	for _, link := range edits {
		clone := g.In(link.Path)
		if !link.To.IsLink() || !clone.IsCheckout() {
			continue
		}
		back, err := clone.advance(ctx, link)
		if err != nil {
			undo()
			return nil, fmt.Errorf("the submodule %s cannot move to %.12s: %w", link.Path, link.To.Hash, err)
		}
		undos = append(undos, back)
	}
	return undo, err
}

// advance is MoveTo, unless that would leave commits of the user's behind.
func (g Git) advance(ctx context.Context, link Difference) (undo func(), err error) {
	if err := g.Obtain(ctx, link.To.Hash, Git{}); err != nil {
		return nil, err
	}
	switch head := g.Commit(ctx, "HEAD"); {
	case head == link.From.Hash, head != link.To.Hash && g.Reaches(ctx, link.To.Hash, head):
		return g.MoveTo(ctx, link.To.Hash)
	case g.Reaches(ctx, head, link.To.Hash):
		return func() {}, nil
	}
	return nil, fmt.Errorf("it has other commits checked out; run `git merge %.12s` in it", link.To.Hash)
}

// MoveTo detaches HEAD at commit, as `git submodule update` does. No branch moves, and no uncommitted edit is lost.
func (g Git) MoveTo(ctx context.Context, commit string) (undo func(), err error) {
	undoInner, err := g.MoveSubmodules(ctx, "HEAD", commit)
	if err != nil {
		return nil, err
	}
	if err := g.Finish(ctx, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit, "--"); err != nil {
		undoInner()
		return nil, err
	}
	return func() {
		_ = g.Finish(ctx, "checkout", "--quiet", "@{-1}", "--") // if it stays, it is where the next try would put it
		undoInner()
	}, nil
}
