package gitcli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Files holds entries by their paths from the top of the repository. The zero Entry deletes one.
type Files map[string]Entry

// After is the files as some differences leave them.
func After(differences []Difference) Files {
	files := Files{}
	for _, d := range differences {
		files[d.Path] = d.To
	}
	return files
}

// Files lists all that a tree holds.
func (g Git) Files(ctx context.Context, tree string) (Files, error) {
	items, err := g.List(ctx, "ls-tree", "-r", "-z", "--full-tree", tree)
	all := Files{}
	for _, item := range items {
		about, name, _ := strings.Cut(item, "\t")
		fields := strings.Fields(about) // the mode, the type and the hash
		all[name] = parseEntry(fields[0], fields[2])
	}
	return all, err
}

// StageFiles puts files in the index, and touches none on disk. A deletion needs a hash too, for which anyHash serves.
func (g Git) StageFiles(ctx context.Context, files Files, anyHash string) error {
	var entries strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entries.WriteString(files[name].Mode.String() + " " + cmp.Or(files[name].Hash, anyHash) + "\t" + name + "\x00")
	}
	return g.Reading(entries.String()).Do(ctx, "update-index", "-z", "--index-info")
}

// Overlay stores a tree, given by its hash, with these files in place of its own. The options are those of `git write-tree`.
func (g Git) Overlay(ctx context.Context, tree string, files Files, options ...string) (string, error) {
	if len(files) == 0 {
		return tree, nil
	}
	index, err := g.WithConfig("core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false").newIndex()
	if err != nil {
		return "", err
	}
	defer index.Discard()
	if err := errors.Join(index.Do(ctx, "read-tree", tree), index.StageFiles(ctx, files, tree)); err != nil {
		return "", err
	}
	return index.Run(ctx, append([]string{"write-tree"}, options...)...)
}
