package gitconfig

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/refs"
)

// HasForeignObjects reports whether objects are other than plain SHA-1 ones. An
// unknown extension might mean anything.
func (c Config) HasForeignObjects() bool {
	harmless := []string{"noop", "noop-v1", "worktreeconfig", "preciousobjects", "partialclone", "relativeworktrees", "refstorage"}
	return slices.ContainsFunc(c, func(s setting) bool {
		name, isExtension := strings.CutPrefix(s.key, "extensions.")
		return isExtension && !slices.Contains(harmless, name) && s != setting{"extensions.objectformat", "sha1"}
	})
}

// HasPlainRefs reports whether refs are SHA-1 hashes in files.
func (c Config) HasPlainRefs() bool {
	return !c.HasForeignObjects() && cmp.Or(c.Text("extensions.refstorage"), "files") == "files"
}

// OpenRefs picks the way to read and write the repository's refs.
func (c Config) OpenRefs(l gitdir.Layout) refs.Store {
	if c.HasPlainRefs() {
		return refs.InFiles(l)
	}
	return refs.ViaGit(l)
}

// IsSparse reports whether only part of the tree is checked out.
func (c Config) IsSparse() bool { return c.Flag("core.sparsecheckout", false) }

// IsWorkTree is false beside a bare .git, and where core.worktree names another folder.
func (c Config) IsWorkTree(l gitdir.Layout) bool {
	if l.GitDir != l.CommonDir {
		return true
	}
	if dir, ok := c.Lookup("core.worktree"); ok {
		dir, err := disk.RealPath(disk.RelativeTo(l.GitDir, dir))
		return err == nil && dir == l.Top
	}
	return !c.Flag("core.bare", false)
}

// IsSubmodule reports whether .gitmodules names a folder.
func IsSubmodule(l gitdir.Layout, dir string) bool {
	file := l.OnDisk(".gitmodules")
	text, _ := disk.ReadText(file) // One that cannot be read declares none.
	settings, _ := parse(file, text)
	return slices.ContainsFunc(settings, func(s setting) bool {
		return strings.HasSuffix(s.key, ".path") && path.Clean(s.value) == dir
	})
}
