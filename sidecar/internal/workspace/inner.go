package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A link is what git records of an inner repository: one commit, and none of its
// files. A submodule is a link that .gitmodules names.
const linkMode = "160000"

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

// in is git in a folder of g's. Unless that is a checkout, git would act on g's repository.
func (g git) in(path string) git {
	return git{dir: filepath.Join(g.dir, filepath.FromSlash(path)), env: g.env}
}

func (g git) isCheckout() bool {
	return exists(filepath.Join(g.dir, ".git"))
}

// holdsStrayFiles is true of a link's folder that has files but no repository. `git status` is silent on them.
func (g git) holdsStrayFiles() bool {
	entries, _ := os.ReadDir(g.dir)
	return len(entries) > 0 && !g.isCheckout()
}

// links lists the paths of those in the index.
func (g git) links(ctx context.Context) (paths []string, err error) {
	entries, err := g.paths(ctx, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, linkMode) {
			paths = append(paths, path)
		}
	}
	return slices.Compact(paths), err
}

// ignored lists the files and folders that git ignores, inside submodules too.
func (g git) ignored(ctx context.Context) ([]string, error) {
	names, _, errNames := g.untracked(ctx)
	links, errLinks := g.links(ctx)
	for _, link := range slices.DeleteFunc(links, func(link string) bool { return !g.in(link).isCheckout() }) {
		inside, err := g.in(link).ignored(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range inside {
			names = append(names, link+"/"+name)
		}
	}
	return names, errors.Join(errNames, errLinks)
}

func (g git) isSubmodule(ctx context.Context, tree, path string) bool {
	settings, _ := g.paths(ctx, "config", "-z", "--blob", tree+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	return slices.ContainsFunc(settings, func(setting string) bool { return strings.HasSuffix(setting, "\n"+path) })
}

// holds reports whether g is a checkout that has commit.
func (g git) holds(ctx context.Context, commit string) bool {
	return g.isCheckout() && g.resolve(ctx, commit) != ""
}

// isPublished reports whether a remote of g's had commit, when it was last asked.
func (g git) isPublished(ctx context.Context, commit string) bool {
	if !g.isCheckout() {
		return false
	}
	beyond, err := g.run(ctx, "rev-list", "-1", commit, "--not", "--remotes")
	return err == nil && beyond == ""
}

// obtain fetches a commit that g lacks, from another clone or else from its remote.
func (g git) obtain(ctx context.Context, commit string, other git) error {
	if g.holds(ctx, commit) {
		return nil
	}
	from := RemoteName
	if other.dir != "" && other.holds(ctx, commit) {
		from = other.dir
	}
	return g.fetchCommit(ctx, from, commit)
}

func (g git) fetchCommit(ctx context.Context, from, refspec string) error {
	return g.with("GIT_TERMINAL_PROMPT=0").do(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", from, refspec)
}

// deliverLinks sees to it that every commit which the work links to outlives the
// source. It returns the parents for the work's commit: if only an earlier commit
// has a link that leads nowhere, its commits become one.
func (s source) deliverLinks(ctx context.Context, w work) (parents []string, err error) {
	now, err := s.git.edits(ctx, w.base, w.tree)
	if err != nil {
		return nil, err
	}
	earlier, err := s.git.history(ctx, w.base, w.parents...)
	if err != nil {
		return nil, err
	}
	for i, edit := range slices.Concat(now, earlier) {
		if !edit.isLink {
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

func (s source) deliver(ctx context.Context, tree string, link edit) error {
	clone, home := s.git.in(link.path), s.home.in(link.path)
	switch {
	case home.holds(ctx, link.new):
	case !s.git.isSubmodule(ctx, tree, link.path):
		return &InnerError{link.path, notSubmodule}
	case !clone.holds(ctx, link.new):
		return &InnerError{link.path, fmt.Sprintf("is a submodule at the commit %.12s, which no clone here has. Fetch it, or put the submodule back as it was", link.new)}
	case home.isCheckout():
		if err := home.obtain(ctx, link.new, clone); err != nil {
			return within(link.path, err)
		}
	case clone.isPublished(ctx, link.new):
		return nil
	default:
		return &InnerError{link.path, noClone}
	}
	return within(link.path, home.finish(ctx, "update-ref", keptRefs+link.new, link.new))
}

// CheckTravels refuses, with an *InnerError, a commit of the lane's that would be incomplete in any other clone.
func (l Lane) CheckTravels(ctx context.Context, commit string) error {
	edits, err := l.git.edits(ctx, "--merge-base", heads+l.target.Branch, commit)
	for _, edit := range edits {
		if edit.isLink && !l.git.in(edit.path).isPublished(ctx, edit.new) && !l.source().home.in(edit.path).isPublished(ctx, edit.new) {
			return &InnerError{edit.path, cannotTravel}
		}
	}
	return err
}

// moveSubmodules checks out, in each submodule whose link differs between two
// trees, the second's commit. One left behind would look like an edit that undoes
// the move, and be committed as one. After an error, nothing has moved.
func (g git) moveSubmodules(ctx context.Context, from, to string) (undo func(), err error) {
	var undos []func()
	undo = func() {
		for _, undo := range slices.Backward(undos) {
			undo()
		}
	}
	edits, err := g.edits(ctx, from, to)
	for _, link := range edits {
		clone := g.in(link.path)
		if !link.isLink || !clone.isCheckout() {
			continue
		}
		back, err := clone.advance(ctx, link)
		if err != nil {
			undo()
			return nil, fmt.Errorf("the submodule %s cannot move to %.12s: %w", link.path, link.new, err)
		}
		undos = append(undos, back)
	}
	return undo, err
}

// advance is moveTo, unless that would leave commits of the user's behind.
func (g git) advance(ctx context.Context, link edit) (undo func(), err error) {
	if err := g.obtain(ctx, link.new, git{}); err != nil {
		return nil, err
	}
	switch head := g.resolve(ctx, "HEAD"); {
	case head == link.old, head != link.new && g.reaches(ctx, link.new, head):
		return g.moveTo(ctx, link.new)
	case g.reaches(ctx, head, link.new):
		return func() {}, nil
	}
	return nil, fmt.Errorf("it has other commits checked out; run `git merge %.12s` in it", link.new)
}

// moveTo detaches HEAD at commit, as `git submodule update` does. No branch moves, and no uncommitted edit is lost.
func (g git) moveTo(ctx context.Context, commit string) (undo func(), err error) {
	undoInner, err := g.moveSubmodules(ctx, "HEAD", commit)
	if err != nil {
		return nil, err
	}
	if err := g.finish(ctx, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit, "--"); err != nil {
		undoInner()
		return nil, err
	}
	return func() {
		_ = g.finish(ctx, "checkout", "--quiet", "@{-1}", "--") // if it stays, it is where the next try would put it
		undoInner()
	}, nil
}
