package refs

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitdir"
)

// reflogMoves is how much of HEAD's reflog the git program is asked for.
const reflogMoves = 1000

// ViaGit leaves the refs to the git program, as a reftable and SHA-256 need.
func ViaGit(dir gitdir.Layout) Store { return throughGit{dir} }

type throughGit struct{ gitdir.Layout }

func (p throughGit) Resolve(ctx context.Context, name string) (string, error) {
	return p.Git().Resolve(ctx, name)
}

func (p throughGit) Branch(ctx context.Context) (string, error) { return p.Git().Branch(ctx) }

func (p throughGit) Advance(ctx context.Context, from, to, message string) error {
	branch, err := p.Branch(ctx)
	if err != nil {
		return err
	}
	names := []string{Head}
	if branch != "" {
		names = append(names, gitcli.Heads+branch)
	}
	if err := p.awaitLocks(ctx, names...); err != nil {
		return err
	}
	return p.Git().Finish(ctx, "update-ref", "--create-reflog", "-m", message, Head, to, from)
}

func (p throughGit) Moves(ctx context.Context) ([]move, error) {
	log, err := p.Git().List(ctx, "log", "--walk-reflogs", "-z", "--format=%H %gs", "--max-count="+strconv.Itoa(reflogMoves), Head, "--")
	var moves []move
	from := ""
	for _, line := range slices.Backward(log) {
		to, message, _ := strings.Cut(line, " ")
		moves, from = append(moves, move{from, to, message}), to
	}
	return moves, err
}

func (p throughGit) Set(ctx context.Context, name, commit string) error {
	if err := p.awaitLocks(ctx, Own+name); err != nil {
		return err
	}
	return p.Git().Finish(ctx, "update-ref", "--no-deref", Own+name, commit)
}

func (p throughGit) List(ctx context.Context, folder, prefix string) (map[string]string, error) {
	inner, _ := path.Split(prefix)
	listing, err := p.Git().Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", folder+inner)
	commits := map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		if commit, name, ok := strings.Cut(line, " "+folder); ok && strings.HasPrefix(name, prefix) {
			commits[name] = commit
		}
	}
	return commits, err
}

func (p throughGit) Delete(ctx context.Context, names []string) error {
	var refs []string
	var deletions strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		refs = append(refs, Own+name)
		fmt.Fprintf(&deletions, "delete %s%s\n", Own, name)
	}
	if err := p.awaitLocks(ctx, refs...); err != nil {
		return err
	}
	return p.Git().Reading(deletions.String()).Finish(ctx, "update-ref", "--no-deref", "--stdin")
}

// awaitLocks names a lock that stays in the way of refs, as git does not always.
func (p throughGit) awaitLocks(ctx context.Context, refs ...string) error {
	var targets []string
	for _, dir := range []string{p.GitDir, p.CommonDir} {
		targets = append(targets, filepath.Join(dir, "reftable", "tables.list"))
	}
	for _, name := range refs {
		targets = append(targets, p.RefPath("", name))
	}
	for _, target := range targets {
		if disk.Exists(target + ".lock") {
			held, err := p.Lock(ctx, target)
			if err != nil {
				return err
			}
			held.Release()
		}
	}
	return nil
}
