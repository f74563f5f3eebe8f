package repo

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/repo/objects"
)

// directStager works a baseline out in memory. Its trees are of the project's folder.
type directStager struct {
	p     *plan
	trees objects.Trees
	files []*index.Entry // the project's part of the index after `git add -A`
}

func (s *directStager) stage(ctx context.Context, store bool) (err error) {
	p, prefix := s.p, s.p.r.dir.Prefix
	if s.files, p.LeftOut, err = s.readFiles(ctx, store); err != nil {
		return err
	}
	if store {
		before := s.p.view.Index.Under(prefix)
		p.indexIsCurrent = slices.EqualFunc(before, s.files, func(a, b *index.Entry) bool {
			return a.Name == b.Name && a.Mode == b.Mode && a.Hash == b.Hash && a.IntentToAdd == b.IntentToAdd
		})
		p.staged = s.trees.DraftIndex(prefix, slices.DeleteFunc(before, func(e *index.Entry) bool { return e.IntentToAdd })).String()
	}
	committed, err := s.trees.FolderAt(p.head, prefix)
	p.committed, p.onDisk = committed.String(), s.trees.DraftIndex(prefix, s.files).String()
	return err
}

func (s *directStager) readFiles(ctx context.Context, store bool) ([]*index.Entry, []protocol.LeftOut, error) {
	if !store {
		return s.p.r.files.Entries(ctx, s.p.view, nil)
	}
	if err := s.p.r.objects.RefreshPacks(); err != nil {
		return nil, nil, err
	}
	written := s.p.r.objects.NewBatch()
	files, leftOut, err := s.p.r.files.Entries(ctx, s.p.view, written)
	return files, leftOut, written.Finish(err)
}

func (s *directStager) diff(ctx context.Context, from, to string) ([]Difference, error) {
	return s.trees.Diff(ctx, plumbing.NewHash(from), plumbing.NewHash(to))
}

func (s *directStager) readFile(_ context.Context, tree, path string) ([]byte, error) {
	return s.trees.ReadFile(plumbing.NewHash(tree), path)
}

func (s *directStager) commit(_ context.Context, project, subject string) (string, error) {
	whole, err := s.trees.FolderAt(s.p.head, "")
	if err != nil {
		return "", err
	}
	if whole, err = s.trees.Graft(whole, disk.Segments(s.p.r.dir.Prefix), plumbing.NewHash(project)); err != nil {
		return "", err
	}
	commit, err := s.trees.Commit(whole, plumbing.NewHash(s.p.head), userSignature(s.p.view.Settings), subject)
	return commit.String(), err
}

func (s *directStager) writeIndex(to *gitdir.Lock) error {
	encoded, err := s.p.view.Index.EncodeReplacing(s.p.r.dir.Prefix, s.files)
	if err != nil {
		return err
	}
	return to.Fill(encoded)
}

func (*directStager) discard() {}
