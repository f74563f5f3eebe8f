package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
)

// FollowMove ties a project whose folder was renamed to its runs and worktrees again.
// Each step can be repeated, and the last records that all are done.
func FollowMove(ctx context.Context, p project.Project) error {
	// Outside a repository there are no worktrees.
	if user, err := gitcli.Top(ctx, p.Root); err == nil {
		_ = user.Do(ctx, "worktree", "repair") // it fails if any is gone, and mends the rest
		for _, folder := range disk.Names(p.WorktreesDir()) {
			path, _ := filepath.EvalSymlinks(filepath.Join(p.WorktreesDir(), folder))
			if err := follow(ctx, path, user); err != nil {
				return err
			}
		}
	}
	return p.ClaimDir()
}

// follow makes user the checkout that the workspace at path came from, if that is a worktree of it.
func follow(ctx context.Context, path string, user gitcli.Git) error {
	r, _ := readRecord(path) // whatever uses a damaged one reports it
	if entry, _ := user.WorktreeEntry(ctx, path); entry == "" || r.From == "" || r.From == user.Dir {
		return nil
	}
	if err := relinkSubmodules(ctx, gitcli.Git{Dir: path}, r.From, user.Dir); err != nil {
		return err
	}
	r.From = user.Dir
	return journal.WriteJSON(recordPath(path), r)
}

// relinkSubmodules mends what `git worktree repair` does not: a worktree's submodules
// are kept in the repository that moved, and borrow their objects from it.
func relinkSubmodules(ctx context.Context, git gitcli.Git, from, to string) (err error) {
	moved := func(path string) string {
		if rest, ok := strings.CutPrefix(filepath.Clean(path), from+string(filepath.Separator)); ok {
			return filepath.Join(to, rest)
		}
		return path
	}
	links, _ := git.Links(ctx) // one that git cannot read is kept as it is
	for _, link := range links {
		inner := git.In(link)
		pointer := filepath.Join(inner.Dir, ".git")
		text, _, _ := disk.ReadFile(pointer)
		store, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
		if store = moved(disk.RelativeTo(inner.Dir, store)); !ok || !disk.Exists(store) {
			continue
		}
		alternates := filepath.Join(store, "objects", "info", "alternates")
		if lender, _, _ := disk.ReadFile(alternates); len(lender) > 0 {
			err = errors.Join(err, journal.WriteFile(alternates, []byte(moved(strings.TrimSpace(string(lender)))+"\n"), 0o644))
		}
		err = errors.Join(err,
			git.Do(ctx, "config", "--file", filepath.Join(store, "config"), "core.worktree", inner.Dir),
			journal.WriteFile(pointer, []byte("gitdir: "+store+"\n"), 0o644),
			relinkSubmodules(ctx, inner, from, to))
	}
	return err
}
