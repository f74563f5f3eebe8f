package direct

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/scan"
)

const attributesFile = ".gitattributes"

// Git is the faster at storing more files than this, or a larger one.
const (
	maxFiles     = 32
	maxFileBytes = 1 << 20
)

func (c checkout) TreeWith(commit string, paths []string) (string, error) {
	head, err := c.named(commit)
	if err != nil {
		return "", err
	}
	// With one of these, git may take a name for .git, and refuse it.
	isOdd := func(r rune) bool { return r == '\\' || !unicode.IsPrint(r) }
	if len(paths) > maxFiles || strings.ContainsFunc(strings.Join(paths, ""), isOdd) {
		return "", gitcli.ErrNeedsGit
	}
	settings, err := gitconfig.Read(c.dir)
	if err != nil || settings.IsSparse() || !settings.Flag("core.filemode", true) || scan.Converts(c.dir, settings, paths) {
		return "", gitcli.ErrNeedsGit
	}
	batch := c.store.NewBatch()
	tree, err := c.stage(batch, head[0].TreeHash, "", paths)
	if err = batch.Finish(err); err != nil || tree.IsZero() {
		return "", gitcli.ErrNeedsGit
	}
	return tree.String(), nil
}

// stage stores the tree of dir with some paths in it as they are on disk. That of an empty one is zero.
// It takes only plain files and folders, where tree has the same kind or nothing.
func (c checkout) stage(batch *objects.Batch, tree plumbing.Hash, dir string, paths []string) (plumbing.Hash, error) {
	entries, err := c.trees.Folder(tree)
	if err != nil || len(paths) == 0 {
		return tree, err
	}
	if entries[attributesFile].Mode != filemode.Empty && !disk.Exists(c.dir.OnDisk(dir+attributesFile)) {
		return tree, gitcli.ErrNeedsGit // git then reads the staged one
	}
	entries, inside := maps.Clone(entries), map[string][]string{}
	for _, path := range paths {
		name, rest, _ := strings.Cut(path, "/")
		inside[name] = append(inside[name], rest)
	}
	for name, paths := range inside {
		was, hash := entries[name], plumbing.ZeroHash
		stat, err := disk.Lstat(c.dir.OnDisk(dir + name))
		bothAre := func(kinds ...filemode.FileMode) bool {
			return (was.Mode == filemode.Empty || slices.Contains(kinds, was.Mode)) && (disk.IsAbsent(err) || slices.Contains(kinds, stat.Mode))
		}
		switch {
		case !slices.Contains(paths, "") && bothAre(filemode.Dir):
			stat.Mode = filemode.Dir // one that is gone from the disk keeps the files that are not staged
			hash, err = c.stage(batch, was.Hash, dir+name+"/", paths)
		case !slices.Equal(paths, []string{""}) || !bothAre(filemode.Regular, filemode.Executable) || stat.Size > maxFileBytes:
			err = gitcli.ErrNeedsGit
		case err == nil:
			hash, _, err = batch.PutFile(c.dir.OnDisk(dir+name), stat)
		default: // it was deleted
			err = nil
		}
		if err != nil {
			return plumbing.ZeroHash, err
		}
		entries.Set(name, stat.Mode, hash)
	}
	if len(entries) == 0 {
		return plumbing.ZeroHash, nil
	}
	return batch.Put(plumbing.TreeObject, entries.Encode())
}
