package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/ignore"
)

// checkOutSubmodules checks out the submodules of the repository at folder, and theirs,
// from the clones in the user's checkout. It lists those that the user has.
func (w Workspace) checkOutSubmodules(ctx context.Context, setup Setup, user gitcli.Git, folder string) (populated []string, err error) {
	links, err := w.git.In(folder).Links(ctx)
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		name := path.Join(folder, link)
		commit, err := w.git.In(folder).Run(ctx, "rev-parse", ":0:"+link)
		if err != nil || !user.In(name).IsCheckout() { // in a conflict, it is at no one commit
			continue
		}
		// What lanes have committed in it is in the target's clone.
		from := w.target.git.In(name)
		if !from.HasCommit(ctx, commit) {
			from = user.In(name)
		}
		if !from.HasCommit(ctx, commit) {
			setup.tell("The submodule %s is not checked out in worktrees: your clone of it lacks the commit %.7s.", name, commit)
			continue
		}
		if err := w.checkOutSubmodule(ctx, from, w.git.In(name), commit); err != nil {
			return nil, within(name, err)
		}
		// Where git keeps a submodule's repository, it outlasts the folder. A link that is no submodule has no such place.
		_ = w.git.In(folder).Do(ctx, "submodule", "--quiet", "absorbgitdirs", "--", ":(literal)"+link)
		inner, err := w.checkOutSubmodules(ctx, setup, user, name)
		if err != nil {
			return nil, err
		}
		populated = append(append(populated, name), inner...)
	}
	return populated, ctx.Err()
}

func (w Workspace) checkOutSubmodule(ctx context.Context, from, clone gitcli.Git, commit string) error {
	if clone.IsCheckout() {
		if r, err := readRecord(w.Path); err != nil || w.Branch != "" && !r.Unfinished {
			return err // it may hold work
		}
	} else if err := w.cloneSubmodule(ctx, from, clone); err != nil {
		return err
	}
	if err := clone.Detach(ctx, commit); err != nil {
		return err
	}
	return clone.Do(ctx, "clean", "--quiet", "-ffdx")
}

// cloneSubmodule borrows the objects of from, and takes over its remote, so that a
// push does not go to the user. A kill leaves no half of it in the workspace.
func (w Workspace) cloneSubmodule(ctx context.Context, from, clone gitcli.Git) error {
	draft := gitcli.Git{Dir: w.Path + ".clone"}
	defer os.RemoveAll(draft.Dir)
	if err := os.RemoveAll(draft.Dir); err != nil {
		return err
	}
	if err := from.Do(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--origin="+gitcli.Origin, "--", from.Dir, draft.Dir); err != nil {
		return err
	}
	const urlKey, branches = "remote." + gitcli.Origin + ".url", "refs/remotes/" + gitcli.Origin + "/*"
	url, _ := from.Run(ctx, "config", urlKey) // it may have none
	err := errors.Join(
		draft.Do(ctx, "update-ref", "--no-deref", "-d", "refs/remotes/"+gitcli.Origin+"/HEAD"),
		draft.Do(ctx, "fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--", from.Dir, "+"+branches+":"+branches),
		draft.Do(ctx, "config", "--", urlKey, url),
		os.MkdirAll(clone.Dir, 0o755),
	)
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(draft.Dir, ".git"), filepath.Join(clone.Dir, ".git"))
}

// ignoreCopies keeps what is copied into a submodule out of its commits, and from seeming a change to it.
func (w Workspace) ignoreCopies(ctx context.Context, submodules []string, copies files) error {
	for _, submodule := range submodules {
		var rules strings.Builder
		for name, f := range copies {
			if inner, ok := strings.CutPrefix(name, submodule+"/"); ok && (f.within == name || f.isLoose()) {
				rules.WriteString(ignore.Literal(inner) + "\n")
			}
		}
		exclude, err := w.git.In(submodule).Path(ctx, "info/exclude")
		if err != nil {
			return err
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(exclude), 0o755), os.WriteFile(exclude, []byte(rules.String()), 0o600)); err != nil {
			return err
		}
	}
	return nil
}
