package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/objects"
)

// gitStager has the git program work a baseline out, on a copy of the index. Its
// trees are of the whole repository, and differ only in the project's folder.
type gitStager struct {
	p    *plan
	dir  gitdir.Layout
	git  gitcli.Git
	copy gitcli.IndexCopy
}

func (s *gitStager) discard() { s.copy.Discard() }

func (s *gitStager) stage(ctx context.Context, store bool) (err error) {
	if s.copy, err = s.dir.Git().CopyIndex(ctx); err != nil {
		return err
	}
	if s.git = s.copy.Git; !store {
		if err := s.divertWrites(filepath.Dir(s.copy.File)); err != nil {
			return err
		}
	}
	p := s.p
	if p.committed, err = s.git.Tree(ctx, p.head); err != nil {
		return err
	}
	if p.staged, err = s.writeTree(ctx); err != nil {
		return err
	}
	if err := p.StageAll(ctx, s.git, p.committed); err != nil {
		return err
	}
	p.onDisk, err = s.writeTree(ctx)
	p.indexIsCurrent = p.staged == p.onDisk
	return err
}

// divertWrites sends new objects to the folder scratch.
func (s *gitStager) divertWrites(scratch string) error {
	info := filepath.Join(scratch, "objects", "info")
	s.git = s.git.With("GIT_OBJECT_DIRECTORY="+filepath.Dir(info)).
		WithConfig("core.fsync=none", "core.splitIndex=false", "lfs.storage="+filepath.Join(scratch, "lfs"))
	if err := os.MkdirAll(info, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(info, "alternates"), []byte(filepath.Join(s.dir.CommonDir, "objects")+"\n"), 0o600)
}

// writeTree gives HEAD's tree with the project's folder as it is staged.
func (s *gitStager) writeTree(ctx context.Context) (string, error) {
	tree, err := s.git.Run(ctx, "write-tree", "--missing-ok")
	if err != nil || s.dir.Prefix == "" {
		return tree, err
	}
	project, err := s.git.Resolve(ctx, tree+":"+s.dir.Prefix)
	if err != nil {
		return "", err
	}
	if tree, err = s.graft(ctx, "", disk.Segments(s.dir.Prefix), project); err != nil || tree != "" {
		return tree, err
	}
	return s.git.Tree(ctx, "")
}

// graft stores a copy of the committed folder dir that has sub at path. A tree with no files is "".
func (s *gitStager) graft(ctx context.Context, dir string, path []string, sub string) (string, error) {
	if len(path) == 0 {
		return sub, nil
	}
	sub, err := s.graft(ctx, dir+path[0]+"/", path[1:], sub)
	if err != nil {
		return "", err
	}
	tree, err := s.git.Resolve(ctx, s.p.committed+":"+dir)
	var listing []string
	if tree != "" {
		listing, err = s.git.List(ctx, "ls-tree", "-z", "--full-tree", tree)
	}
	entries := slices.DeleteFunc(listing, func(entry string) bool { return nameInListing(entry) == path[0] })
	if sub != "" {
		entries = append(entries, fmt.Sprintf("040000 tree %s\t%s", sub, path[0]))
	}
	if err != nil || len(entries) == 0 {
		return "", err
	}
	return s.git.Reading(strings.Join(entries, "\x00")+"\x00").Run(ctx, "mktree", "-z", "--missing")
}

func (s *gitStager) changes(ctx context.Context, from, to string) (changes []protocol.Change, err error) {
	edits, err := s.git.Edits(ctx, "--no-renames", "--relative", from, to)
	for _, edit := range edits {
		changes = append(changes, objects.ChangeOf(edit.Path, !edit.IsAdded, !edit.IsDeleted))
	}
	slices.SortFunc(changes, func(a, b protocol.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

func (s *gitStager) readFile(ctx context.Context, tree, path string) ([]byte, error) {
	blob, err := s.git.Resolve(ctx, tree+":"+s.dir.Prefix+path)
	if err != nil {
		return nil, err
	}
	output, err := s.git.Reading(blob+"\n").Run(ctx, "cat-file", "--batch=%(objecttype)")
	content, isBlob := strings.CutPrefix(output, "blob\n")
	if err == nil && !isBlob {
		err = fs.ErrNotExist
	}
	return []byte(content), err
}

func (s *gitStager) commit(ctx context.Context, tree, subject string) (string, error) {
	author := userSignature(s.p.view.Settings)
	return s.git.As("AUTHOR", author.Name, author.Email).CommitTree(ctx, tree, subject, s.p.head)
}

// writeIndex fills AutoDev's lock, not git's, so that one left by a crash can be told from another's.
func (s *gitStager) writeIndex(to *gitdir.Lock) error {
	content, info, err := disk.ReadFile(s.copy.File)
	if err != nil {
		return err
	}
	return errors.Join(to.Fill(content), os.Chtimes(to.Path, info.ModTime(), info.ModTime())) // as in CopyIndex
}
