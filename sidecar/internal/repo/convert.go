package repo

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/gitcli"
)

// Converter carries files between the two forms that they have: in a snapshot, the
// bytes on disk, and in a commit, what filters and line-end conversion make of those.
type Converter struct {
	r   *Repo
	git gitcli.Git
	// same means that the forms do not differ, and have the same hashes.
	same bool
}

// Converter is for these files.
func (r *Repo) Converter(files []Difference) (Converter, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	view, err := r.files.View()
	if err != nil {
		return Converter{}, err
	}
	fromTop := make([]string, len(files))
	for i, file := range files {
		fromTop[i] = r.FromTop(file.Path)
	}
	return Converter{r, r.Git(), !r.isPrivate() && !view.Converts(fromTop)}, nil
}

// Git is the git program at the top of the checkout.
func (r *Repo) Git() gitcli.Git { return r.git() }

// FromTop turns a path from the project's folder into one from the top of the repository.
func (r *Repo) FromTop(name string) string { return path.Clean(r.dir.Prefix + name) }

// FromProject is the reverse of FromTop. A file outside the project's folder begins with "../".
func (r *Repo) FromProject(name string) string {
	relative, _ := filepath.Rel(filepath.FromSlash(cmp.Or(r.dir.Prefix, ".")), filepath.FromSlash(name)) // both start at the top
	return filepath.ToSlash(relative)
}

// OnDisk is a commit's file as a checkout would write it.
func (c Converter) OnDisk(ctx context.Context, name string, committed Entry) (Entry, error) {
	if c.same || !committed.Mode.IsFile() {
		return committed, nil
	}
	args := []string{"cat-file", "--filters", "--path=" + c.r.FromTop(name), committed.Hash}
	if !isPlainFile(committed) {
		args = []string{"cat-file", "blob", committed.Hash}
	}
	content, err := c.git.Output(ctx, args...)
	if err == nil {
		committed.Hash, err = c.r.putPrivately(content)
	}
	return committed, err
}

// InGit stores a snapshot's file as `git add` would over was, the committed version.
func (c Converter) InGit(ctx context.Context, name string, file, was Entry) (Entry, error) {
	if !file.Mode.IsFile() || c.same && c.r.writesToGit() && c.r.objects.Has(plumbing.NewHash(file.Hash)) {
		return file, nil
	}
	content, err := c.r.ReadBlob(ctx, file.Hash)
	if err != nil {
		return file, err
	}
	how := "--path=" + c.r.FromTop(name)
	if !isPlainFile(file) || c.keepsCRLF(ctx, name, was) {
		how = "--no-filters"
	}
	file.Hash, err = c.git.WithConfig("core.safecrlf=false").Reading(content).Run(ctx, "hash-object", "-w", "--stdin", how)
	return file, err
}

// keepsCRLF is true of a text file that was committed with CRLF, which git then does not convert.
func (c Converter) keepsCRLF(ctx context.Context, name string, was Entry) bool {
	if c.same || !isPlainFile(was) {
		return false
	}
	content, _ := c.git.Output(ctx, "cat-file", "blob", was.Hash) // OnDisk has read it
	attributes, _ := c.git.Run(ctx, "check-attr", "filter", "working-tree-encoding", "--", c.r.FromTop(name))
	return strings.Contains(content, "\r\n") && strings.Count(attributes, ": unspecified") == 2
}

// CommitDifferences is Differences for two commits, with the files in their form on disk.
func (r *Repo) CommitDifferences(ctx context.Context, from, to string) ([]Difference, error) {
	all, err := r.Git().DiffSince(ctx, from, to)
	if err != nil {
		return nil, err
	}
	for i, d := range all {
		all[i].Path = r.FromProject(d.Path)
	}
	convert, err := r.Converter(all)
	for i := 0; err == nil && i < len(all); i++ {
		before, errBefore := convert.OnDisk(ctx, all[i].Path, all[i].From)
		after, errAfter := convert.OnDisk(ctx, all[i].Path, all[i].To)
		all[i].From, all[i].To, err = before, after, errors.Join(errBefore, errAfter)
	}
	return all, err
}
