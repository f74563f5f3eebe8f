package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
)

// gitPlan is a baseline worked out by the git program, on a copy of the index.
type gitPlan struct {
	layout
	survey
	git     gitcli.Git
	scratch string // the folder of the copy
	head    string

	// Trees of the whole repository, which differ only in the project's folder.
	committed, staged, onDisk string
}

// planWithGit stages everything. Unless it is to store, it writes nothing to .git.
// The caller must discard the plan.
func (r *Repo) planWithGit(ctx context.Context, found survey, store bool) (*gitPlan, error) {
	scratch, err := os.MkdirTemp("", "autodev-index-")
	if err != nil {
		return nil, err
	}
	p := &gitPlan{layout: r.layout, survey: found, scratch: scratch}
	p.git = r.git().With("GIT_INDEX_FILE=" + p.copyPath())
	if !store {
		err = p.divertWrites()
	}
	if err == nil {
		p.head, err = r.format.head(ctx)
	}
	if err == nil {
		err = p.stage(ctx)
	}
	if err != nil {
		p.discard()
		return nil, err
	}
	return p, nil
}

func (p *gitPlan) copyPath() string { return filepath.Join(p.scratch, "index") }

func (p *gitPlan) discard() { _ = os.RemoveAll(p.scratch) } // or else the system will

func (p *gitPlan) divertWrites() error {
	objects := filepath.Join(p.scratch, "objects")
	p.git = p.git.With("GIT_OBJECT_DIRECTORY=" + objects)
	p.git.Config = append(p.git.Config, "core.fsync=none", "core.splitIndex=false", "lfs.storage="+filepath.Join(p.scratch, "lfs"))
	if err := os.MkdirAll(filepath.Join(objects, "info"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(objects, "info", "alternates"), []byte(filepath.Join(p.commonDir, "objects")+"\n"), 0o600)
}

func (p *gitPlan) stage(ctx context.Context) error {
	content, written, err := readWithTime(p.indexPath())
	if err == nil {
		// By its time git knows which entries are too new to trust.
		err = errors.Join(os.WriteFile(p.copyPath(), content, 0o600), os.Chtimes(p.copyPath(), written, written))
	} else {
		err = unlessAbsent(err)
	}
	if err != nil {
		return err
	}
	if p.head == "" {
		p.committed, err = p.git.Run(ctx, "mktree")
	} else {
		p.committed, err = p.git.Run(ctx, "rev-parse", p.head+"^{tree}")
	}
	if err != nil {
		return err
	}
	if p.staged, err = p.writeTree(ctx); err != nil {
		return err
	}
	if err := p.StageAll(ctx, p.git, p.committed); err != nil {
		return err
	}
	if p.onDisk, err = p.writeTree(ctx); err != nil {
		return err
	}
	p.Changes, err = p.changes(ctx, p.committed, p.onDisk)
	return err
}

// writeTree gives HEAD's tree with the project's folder as it is staged.
func (p *gitPlan) writeTree(ctx context.Context) (string, error) {
	tree, err := p.git.Run(ctx, "write-tree", "--missing-ok")
	if err != nil || p.prefix == "" {
		return tree, err
	}
	project, err := resolve(ctx, p.git, tree+":"+p.prefix)
	if err != nil {
		return "", err
	}
	if tree, err = p.graft(ctx, "", segments(p.prefix), project); err != nil || tree != "" {
		return tree, err
	}
	return p.git.Run(ctx, "mktree")
}

// graft stores a copy of the committed folder dir that has sub at path. A tree with no files is "".
func (p *gitPlan) graft(ctx context.Context, dir string, path []string, sub string) (string, error) {
	if len(path) == 0 {
		return sub, nil
	}
	sub, err := p.graft(ctx, dir+path[0]+"/", path[1:], sub)
	if err != nil {
		return "", err
	}
	tree, err := resolve(ctx, p.git, p.committed+":"+dir)
	listing := ""
	if tree != "" {
		listing, err = p.git.Run(ctx, "ls-tree", "-z", "--full-tree", tree)
	}
	entries := slices.DeleteFunc(splitNULs(listing), func(entry string) bool { return nameInListing(entry) == path[0] })
	if sub != "" {
		entries = append(entries, fmt.Sprintf("040000 tree %s\t%s", sub, path[0]))
	}
	if err != nil || len(entries) == 0 {
		return "", err
	}
	return p.git.Reading(strings.Join(entries, "\x00")+"\x00").Run(ctx, "mktree", "-z", "--missing")
}

func (p *gitPlan) changes(ctx context.Context, from, to string) ([]protocol.Change, error) {
	listing, err := p.git.Run(ctx, "diff-tree", "-r", "-z", "--name-status", "--no-renames", "--relative", "--ignore-submodules=none", from, to)
	kinds := map[string]protocol.ChangeKind{"A": protocol.Added, "D": protocol.Deleted, "M": protocol.Modified, "T": protocol.Modified}
	var changes []protocol.Change
	for pair := range slices.Chunk(splitNULs(listing), 2) {
		changes = append(changes, protocol.Change{Path: pair[1], Kind: kinds[pair[0]]})
	}
	slices.SortFunc(changes, func(a, b protocol.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

func (p *gitPlan) commit(ctx context.Context, tree, subject string) (string, error) {
	author := userSignature(p.settings)
	args := []string{"commit-tree", "--no-gpg-sign", "-m", subject, tree}
	if p.head != "" {
		args = append(args, "-p", p.head)
	}
	return p.git.With("GIT_AUTHOR_NAME="+author.Name, "GIT_AUTHOR_EMAIL="+author.Email).Run(ctx, args...)
}

// baselineWithGit takes the same steps as carryOut. The index's lock is
// AutoDev's, not git's, so that one left by a crash can be told from another's.
func (r *Repo) baselineWithGit(ctx context.Context, found survey, indexLock *lock) (Baseline, error) {
	p, err := r.planWithGit(ctx, found, true)
	if err != nil {
		return Baseline{}, err
	}
	defer p.discard()
	done := Baseline{Pending: p.Pending}
	if p.staged == p.onDisk && len(p.Changes) == 0 {
		return done, nil
	}
	if done.Staged, err = r.keepStagedWithGit(ctx, p); err != nil {
		return done, err
	}
	content, written, err := readWithTime(p.copyPath())
	if err != nil {
		return done, err
	}
	if err := errors.Join(indexLock.fill(content), os.Chtimes(indexLock.path, written, written)); err != nil {
		return done, err
	}
	if len(p.Changes) > 0 {
		if done.Commit, err = p.commit(ctx, p.onDisk, baselineSubject); err != nil {
			return done, err
		}
		if err := r.format.advance(ctx, p.head, done.Commit, baselineMove); err != nil {
			return done, err
		}
	}
	return done, indexLock.commit()
}

func (r *Repo) keepStagedWithGit(ctx context.Context, p *gitPlan) (string, error) {
	staged, stagedErr := p.changes(ctx, p.committed, p.staged)
	unstaged, unstagedErr := p.changes(ctx, p.staged, p.onDisk)
	if err := errors.Join(stagedErr, unstagedErr); err != nil || !losesStaged(staged, unstaged) {
		return "", err
	}
	commit, err := p.commit(ctx, p.staged, stagedSubject)
	if err != nil {
		return "", err
	}
	name := stagedRef(p.staged)
	return name, r.format.setRef(ctx, name, commit)
}

func readWithTime(path string) ([]byte, time.Time, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, time.Time{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, time.Time{}, err
	}
	content, err := io.ReadAll(file)
	return content, info.ModTime(), err
}
