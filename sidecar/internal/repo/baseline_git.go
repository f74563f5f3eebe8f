package repo

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitdir"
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
	staged, err := s.git.Diff(ctx, s.p.committed, tree)
	inside := gitcli.After(staged)
	maps.DeleteFunc(inside, func(name string, _ Entry) bool { return !strings.HasPrefix(name, s.dir.Prefix) })
	if err != nil || len(inside) == len(staged) {
		return tree, err
	}
	return s.git.Overlay(ctx, s.p.committed, inside, "--missing-ok")
}

func (s *gitStager) diff(ctx context.Context, from, to string) ([]Difference, error) {
	all, err := s.git.Diff(ctx, from, to)
	// A file outside the project's folder differs only if it had the name of a folder above it.
	all = slices.DeleteFunc(all, func(d Difference) bool { return !strings.HasPrefix(d.Path, s.dir.Prefix) })
	for i, d := range all {
		all[i].Path = d.Path[len(s.dir.Prefix):]
	}
	return all, err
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
