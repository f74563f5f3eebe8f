package restore

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/disk"
)

// want is what a path should become.
type want struct {
	state
	// over is a file that may be deleted whatever the ignore rules say: an
	// earlier plan wrote it, or had already chosen to delete it.
	over state
}

// findNested notes the submodules that are not checked out.
func (p *planner) findNested(ctx context.Context) error {
	all, err := p.Repo.Differences(ctx, "", p.present.Tree)
	for _, difference := range all {
		if difference.To.IsLink() {
			p.spared[difference.Path] = whyNested
		}
	}
	return err
}

// wantTree asks for a snapshot's files: all of them, or only those in among.
func (p *planner) wantTree(ctx context.Context, target protocol.Snapshot, among map[string]bool) error {
	p.then = &target
	differences, err := p.Repo.Differences(ctx, p.present.Tree, target.Tree)
	for _, difference := range differences {
		if difference.From.IsLink() || difference.To.IsLink() {
			p.spared[difference.Path] = whyNested
		}
	}
	// Deletions come first, so that a write to another spelling of the name wins.
	for _, deletions := range []bool{true, false} {
		for _, difference := range differences {
			if name := difference.Path; deletions == (difference.To.Mode == filemode.Empty) && (among == nil || among[name]) && p.mayTouch(name) {
				p.wanted[p.disk.spelling(name)] = want{state: restored(difference, p.disk.state(name))}
			}
		}
	}
	return err
}

// restored is a tree's file, with what the tree does not record taken from the file on disk.
func restored(difference repo.Difference, found state) state {
	to := difference.To
	switch {
	case to.Mode == filemode.Empty:
		return state{}
	case to.Mode == difference.From.Mode && found.Kind == file:
		// The file keeps its mode even where git was told not to trust modes or symlinks.
	case to.Mode == filemode.Symlink:
		return state{Kind: symlink, Hash: to.Hash}
	case found.Kind != file && to.Mode == filemode.Executable:
		return state{Kind: file, Hash: to.Hash, Perm: 0o777, Masked: true}
	case found.Kind != file:
		return state{Kind: file, Hash: to.Hash, Perm: 0o666, Masked: true}
	case to.Mode != filemode.Executable:
		found.Perm &^= 0o111
	case found.Perm&executable == 0:
		found.Perm |= executable | found.Perm&0o044>>2 // whoever may read it may run it
	}
	found.Hash = to.Hash
	return found
}

// wantLaterEditsUndone asks for the files that changed after a restore to be as
// they were before it. Those that it only brought into view are not among them.
func (p *planner) wantLaterEditsUndone(ctx context.Context, last record) error {
	if last.Before.Tree == "" {
		return nil
	}
	since, err := p.Repo.Differences(ctx, last.After.Tree, p.present.Tree)
	if err != nil {
		return err
	}
	edited := map[string]bool{}
	for _, difference := range since {
		edited[difference.Path] = true
	}
	return p.wantTree(ctx, last.Before, edited)
}

// wantSteps asks for the outcome of recorded steps.
func (p *planner) wantSteps(steps []step) {
	for _, s := range steps {
		name := string(s.Path)
		if !p.mayTouch(name) {
			continue
		}
		p.wanted[name] = want{s.After, s.Before}
		// A folder with no step of its own was there before and after, even if empty.
		for dir := range disk.Parents(name) {
			if _, known := p.wanted[dir]; !known {
				p.wanted[dir] = want{state: newFolder()}
			}
		}
	}
}

// mayTouch refuses, and reports, a path that is not the project's own.
func (p *planner) mayTouch(name string) bool {
	if isReserved(name) {
		p.spared[name] = whyReserved
		return false
	}
	for _, dir := range append(slices.Collect(disk.Parents(name)), name) {
		if p.spared[dir] == whyNested {
			return false
		}
	}
	return true
}

// isReserved knows paths that lead out of the project, and every spelling that
// some file system reads as .git or .autodev.
func isReserved(name string) bool {
	if _, err := filepath.Localize(strings.ToValidUTF8(name, "_")); name == "." || err != nil {
		return true
	}
	for i, part := range strings.Split(name, "/") {
		part, _, _ = strings.Cut(part, ":")
		part = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return unicode.ToLower(r)
		}, strings.TrimRight(part, ". "))
		if part == ".git" || part == "git~1" || i == 0 && (part == project.Folder || part == "autode~1" || part == stagingFolder) {
			return true
		}
	}
	return false
}
