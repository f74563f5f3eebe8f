package repo

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/gitcli"
)

// reflogMoves is how much of HEAD's reflog the git program is asked for.
const reflogMoves = 1000

// program is any format but the classic one, which is left to the git program.
type program struct{ *Repo }

// git runs in the project's folder. It syncs what it writes, waits for locks as
// long as AutoDev does, and fetches nothing that a partial clone lacks.
func (l layout) git() gitcli.Git {
	patience := strconv.FormatInt(lockPatience.Milliseconds(), 10)
	return gitcli.Git{
		Dir: l.projectDir(),
		Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "GIT_COMMITTER_NAME=" + ownName, "GIT_COMMITTER_EMAIL=" + ownEmail},
		Config: []string{
			"core.fsync=all", "core.safecrlf=false", "i18n.commitEncoding=UTF-8",
			"core.filesRefLockTimeout=" + patience, "core.packedRefsTimeout=" + patience, "reftable.lockTimeout=" + patience,
		},
	}
}

// resolve is "" for a name that leads to no object.
func resolve(ctx context.Context, git gitcli.Git, name string) (string, error) {
	return git.Ask(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name)
}

// splitNULs splits the output of a command that ends each with a NUL.
func splitNULs(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

func (p program) head(ctx context.Context) (string, error) { return resolve(ctx, p.git(), headRef) }

func (p program) branch(ctx context.Context) (string, error) {
	name, err := p.git().Ask(ctx, "symbolic-ref", "--quiet", headRef)
	return strings.TrimPrefix(name, "refs/heads/"), err
}

func (p program) advance(ctx context.Context, from, to, message string) error {
	branch, err := p.branch(ctx)
	if err != nil {
		return err
	}
	names := []string{headRef}
	if branch != "" {
		names = append(names, "refs/heads/"+branch)
	}
	if err := p.awaitLocks(ctx, names...); err != nil {
		return err
	}
	return p.git().Finish(ctx, "update-ref", "--create-reflog", "-m", message, headRef, to, from)
}

func (p program) setRef(ctx context.Context, name, commit string) error {
	if err := p.awaitLocks(ctx, name); err != nil {
		return err
	}
	return p.git().Finish(ctx, "update-ref", name, commit)
}

// awaitLocks names a lock that stays in the way of refs, as git does not always.
func (p program) awaitLocks(ctx context.Context, refs ...string) error {
	var targets []string
	for _, dir := range p.GitDirs() {
		targets = append(targets, filepath.Join(dir, "reftable", "tables.list"))
	}
	for _, name := range refs {
		targets = append(targets, p.refPath("", name))
	}
	for _, target := range targets {
		if exists(target + ".lock") {
			held, err := p.acquire(ctx, target)
			if err != nil {
				return err
			}
			held.release()
		}
	}
	return nil
}

func (p program) hasPseudoRef(name string) bool {
	hash, _ := resolve(context.Background(), p.git(), name) // a broken git is reported by whatever needs it next
	return hash != ""
}

func (p program) moves(ctx context.Context) ([]move, error) {
	log, err := p.git().Run(ctx, "log", "--walk-reflogs", "-z", "--format=%H %gs", "--max-count="+strconv.Itoa(reflogMoves), headRef, "--")
	var moves []move
	from := ""
	for _, line := range slices.Backward(splitNULs(log)) {
		to, message, _ := strings.Cut(line, " ")
		moves, from = append(moves, move{from, to, message}), to
	}
	return moves, err
}

func (p program) commitsBetween(ctx context.Context, old []string, tip string) ([]logged, error) {
	revisions := []string{tip}
	for _, commit := range old {
		if commit != "" {
			revisions = append(revisions, "^"+commit)
		}
	}
	log, err := p.git().Reading(strings.Join(revisions, "\n")+"\n").Run(ctx, "log", "-z", "--format=%H %P%n%ce%n%B", "--max-count="+strconv.Itoa(walkLimit), "--ignore-missing", "--stdin")
	var commits []logged
	for _, record := range splitNULs(log) {
		hashes, rest, _ := strings.Cut(record, "\n")
		committer, message, _ := strings.Cut(rest, "\n")
		hash, parents, _ := strings.Cut(hashes, " ")
		parent, _, _ := strings.Cut(parents, " ")
		commits = append(commits, logged{hash, parent, isBaseline(committer, message)})
	}
	return commits, err
}

func (p program) projectAt(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return "", nil
	}
	tree, err := resolve(ctx, p.git(), commit+"^{tree}")
	if err != nil {
		return "", err
	} else if tree == "" {
		return "", fmt.Errorf("read commit %s: %w", commit, plumbing.ErrObjectNotFound)
	}
	listing, err := p.git().Run(ctx, "ls-tree", "-z", tree)
	entries := slices.DeleteFunc(splitNULs(listing), func(entry string) bool { return nameInListing(entry) == ownFolder })
	return strings.Join(entries, "\x00"), err
}

// nameInListing takes a line of `git ls-tree`.
func nameInListing(entry string) string {
	_, name, _ := strings.Cut(entry, "\t")
	return name
}
