package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"autodev/sidecar/internal/repo/gitcli"
)

// keptRefs holds, in a clone of a submodule, the commits that agents made in other clones of it.
const keptRefs = "refs/autodev/kept/"

// InnerError refuses work in an inner repository that would be lost on the way.
type InnerError struct {
	Path string
	// problem follows the path, and ends with the way to mend it.
	problem string
}

func (e *InnerError) Error() string { return e.Path + " " + e.problem }

const (
	notSubmodule = "is a git repository of its own and no submodule, so its files would not be merged. To make them part of the project, " +
		"move its .git folder out of the worktree, run `git rm -r --cached --ignore-unmatch` on it, and add it again. " +
		"If it is no part of the work, run the same command and list it in .gitignore"
	strayFiles = "holds files that git does not see, as it tracks that folder as an inner repository, and none is there. " +
		"To make them part of the project, run `git rm --cached` on it, and add it again. If it is a submodule, " +
		"move them away, run `git submodule update --init`, and put them back"
	noClone = "is a submodule at a commit that its remote is not known to have, and the user's checkout has no clone of it to keep that commit. " +
		"Push the commit, or have `git submodule update --init` run in the user's checkout, or put the submodule back as it was"
	cannotTravel = "is at a commit that its own remote is not known to have, and such a commit cannot travel in a pull request " +
		"or to another machine. Push the commit, or put that folder back as it was"
)

// within makes the paths in a submodule's error start at the checkout that holds it.
func within(path string, err error) error {
	if conflict, ok := errors.AsType[*ConflictError](err); ok {
		for i := range conflict.Paths {
			conflict.Paths[i] = path + "/" + conflict.Paths[i]
		}
	} else if inner, ok := errors.AsType[*InnerError](err); ok {
		inner.Path = path + "/" + inner.Path
	} else if err != nil {
		return fmt.Errorf("in %s: %w", path, err)
	}
	return err
}

// deliverLinks sees to it that every commit which the work links to outlives the
// work tree. It returns the parents for the work's commit: if only an earlier commit
// has a link that leads nowhere, its commits become one.
func (s workTree) deliverLinks(ctx context.Context, w work) (parents []string, err error) {
	now, err := s.git.Diff(ctx, w.base, w.tree)
	if err != nil {
		return nil, err
	}
	earlier, err := s.git.History(ctx, w.base, w.parents...)
	if err != nil {
		return nil, err
	}
	for i, edit := range slices.Concat(now, earlier) {
		if !edit.To.IsLink() {
			continue
		}
		err := s.deliver(ctx, w.tree, edit)
		if _, nowhere := errors.AsType[*InnerError](err); nowhere && i >= len(now) {
			return []string{w.base}, nil
		} else if err != nil {
			return nil, err
		}
	}
	return w.parents, nil
}

func (s workTree) deliver(ctx context.Context, tree string, link gitcli.Difference) error {
	clone, users := s.git.In(link.Path), s.user.In(link.Path)
	switch {
	case users.HasCommit(ctx, link.To.Hash):
	case !s.git.IsSubmodule(ctx, tree, link.Path):
		return &InnerError{link.Path, notSubmodule}
	case !clone.HasCommit(ctx, link.To.Hash):
		return &InnerError{link.Path, fmt.Sprintf("is a submodule at the commit %.12s, which no clone here has. Fetch it, or put the submodule back as it was", link.To.Hash)}
	case users.IsCheckout():
		if err := users.Obtain(ctx, link.To.Hash, clone); err != nil {
			return within(link.Path, err)
		}
	case clone.IsPublished(ctx, link.To.Hash):
		return nil
	default:
		return &InnerError{link.Path, noClone}
	}
	return within(link.Path, users.Finish(ctx, "update-ref", "--no-deref", keptRefs+link.To.Hash, link.To.Hash))
}

// CheckTravels refuses, with an *InnerError, a commit of the lane's that would be incomplete in any other clone.
func (l Lane) CheckTravels(ctx context.Context, commit string) error {
	links, err := unpublishedLinks(ctx, l.git, gitcli.Heads+l.target.Branch, commit)
	for _, link := range links {
		if !l.workTree().user.In(link.Path).IsPublished(ctx, link.To.Hash) {
			return &InnerError{link.Path, cannotTravel}
		}
	}
	return err
}

// CheckTravels is Lane.CheckTravels for what was committed in the target's own checkout since base.
func (t *Target) CheckTravels(ctx context.Context, base, commit string) error {
	links, err := unpublishedLinks(ctx, t.git, base, commit)
	for _, link := range links {
		if clone := t.git.In(link.Path); clone.HasCommit(ctx, link.To.Hash) {
			return &InnerError{clone.Dir, cannotTravel}
		}
	}
	return err
}

// unpublishedLinks lists the links that commit has changed, to commits that their remotes are not known to have.
func unpublishedLinks(ctx context.Context, g gitcli.Git, base, commit string) ([]gitcli.Difference, error) {
	edits, err := g.DiffSince(ctx, base, commit)
	return slices.DeleteFunc(edits, func(e gitcli.Difference) bool { return !e.To.IsLink() || g.In(e.Path).IsPublished(ctx, e.To.Hash) }), err
}
