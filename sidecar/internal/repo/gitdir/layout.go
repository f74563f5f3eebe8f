// Package gitdir finds a repository's folders, and replaces files in them under
// git's own locks and permissions. It does not know what the files mean.
package gitdir

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
)

// Layout says where the parts of a repository are. Its folders are real,
// absolute paths.
type Layout struct {
	Top       string // the top of the work tree
	Prefix    string // from root to the project: "" or "apps/web/"
	GitDir    string // HEAD and the index
	CommonDir string // objects, refs and config; not gitDir in a linked worktree
	Sharing   Sharing
}

// Discover leaves gitDir empty for a folder that is in no work tree.
func Discover(projectDir string) (Layout, error) {
	project, err := disk.RealPath(projectDir)
	if err != nil {
		return Layout{}, fmt.Errorf("open the project's folder: %w", err)
	}
	prefix := ""
	for dir := project; filepath.Base(dir) != ".git"; dir = filepath.Dir(dir) {
		found, ok, err := RepositoryAt(dir)
		if ok || err != nil {
			found.Prefix = prefix
			return found, err
		}
		if dir == filepath.Dir(dir) {
			break
		}
		prefix = filepath.Base(dir) + "/" + prefix
	}
	return Layout{Top: project}, nil
}

// RepositoryAt reports whether dir is the top of a work tree.
func RepositoryAt(dir string) (Layout, bool, error) {
	gitDir := filepath.Join(dir, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return Layout{}, false, disk.UnlessAbsent(err)
	}
	if info.Mode().IsRegular() {
		if gitDir, err = followPointer(gitDir, "gitdir: "); err != nil {
			return Layout{}, false, fmt.Errorf("%s does not lead to a repository (if one was moved, run `git worktree repair`): %w", filepath.Join(dir, ".git"), err)
		}
	} else if gitDir, err = disk.RealPath(gitDir); err != nil {
		return Layout{}, false, disk.UnlessAbsent(err)
	}
	if !disk.Exists(filepath.Join(gitDir, "HEAD")) {
		return Layout{}, false, nil
	}
	commonDir, pointer := gitDir, filepath.Join(gitDir, "commondir")
	if text, _ := disk.ReadText(pointer); text == "../..\n" { // as git writes it, and a real path's parents are real
		commonDir = filepath.Dir(filepath.Dir(gitDir))
	} else if disk.Exists(pointer) {
		if commonDir, err = followPointer(pointer, ""); err != nil {
			return Layout{}, false, err
		}
	}
	return Layout{Top: dir, GitDir: gitDir, CommonDir: commonDir}, true, nil
}

// followPointer resolves a file that holds a label and a path.
func followPointer(file, label string) (string, error) {
	text, err := disk.ReadText(file)
	if err != nil {
		return "", err
	}
	return disk.RealPath(disk.RelativeTo(filepath.Dir(file), strings.TrimPrefix(strings.TrimRight(text, "\n"), label)))
}

// OnDisk turns a path from the top of the work tree into an absolute one.
func (l Layout) OnDisk(path string) string {
	return filepath.Join(l.Top, filepath.FromSlash(path))
}

// ProjectDir is the project's folder.
func (l Layout) ProjectDir() string { return l.OnDisk(l.Prefix) }

// ExcludePath locates the ignore rules that are kept out of the work tree.
func (l Layout) ExcludePath() string { return filepath.Join(l.CommonDir, "info", "exclude") }

// IndexPath locates the index.
func (l Layout) IndexPath() string { return filepath.Join(l.GitDir, "index") }

// RefPath locates a ref's file, or with area "logs" its reflog.
func (l Layout) RefPath(area, name string) string {
	dir := l.CommonDir
	if !strings.HasPrefix(name, "refs/") {
		dir = l.GitDir
	}
	return filepath.Join(dir, area, filepath.FromSlash(name))
}

// PackedRefsPath locates the file that `git gc` moves refs to.
func (l Layout) PackedRefsPath() string { return filepath.Join(l.CommonDir, "packed-refs") }

// Git runs in the project's folder. It syncs what it writes, waits for locks as
// long as AutoDev does, and fetches nothing that a partial clone lacks.
func (l Layout) Git() gitcli.Git {
	patience := strconv.FormatInt(lockPatience.Milliseconds(), 10)
	return gitcli.Git{
		Dir: l.ProjectDir(),
		Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "GIT_COMMITTER_NAME=" + gitcli.OwnName, "GIT_COMMITTER_EMAIL=" + gitcli.OwnEmail},
		Config: []string{
			"core.fsync=all", "core.safecrlf=false", "i18n.commitEncoding=UTF-8",
			"core.filesRefLockTimeout=" + patience, "core.packedRefsTimeout=" + patience, "reftable.lockTimeout=" + patience,
		},
	}
}
