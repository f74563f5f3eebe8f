package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// maxHookFileBytes is more than any script needs. A program is run where it is.
const maxHookFileBytes = 256 << 10

// hookSettings are the files from which hook managers learn what to run.
var hookSettings = []string{".pre-commit-config.y*ml", "lefthook*.*ml", ".lefthook*.*ml", ".lintstagedrc*", "lint-staged.config.*"}

// findHooks reads the pre-commit hook of the project's repository, and of each of its repos.
func findHooks(ctx context.Context, run runs.Run, config protocol.Config) map[string]*protocol.Hook {
	hooks := map[string]*protocol.Hook{}
	for _, repo := range append([]string{""}, config.Repos...) {
		if hook := locateHooks(ctx, run.Project.RepoDir(repo)).read(); hook != nil {
			hooks[repo] = hook
		}
	}
	return hooks
}

// HooksDir is where the user's git looks for hooks when it runs in dir. It is empty outside a repository.
func HooksDir(ctx context.Context, dir string) string { return locateHooks(ctx, dir).folder }

func locateHooks(ctx context.Context, dir string) *hookReader {
	top, err := gitcli.Top(ctx, dir)
	if err != nil {
		return &hookReader{}
	}
	objects, _ := top.Path(ctx, "objects")
	r := &hookReader{top: disk.RealPathOr(top.Dir), gitDir: disk.RealPathOr(filepath.Dir(objects))}
	folder := filepath.Join(r.gitDir, "hooks")
	// The last value is the one by which AutoDev turns hooks off for its own commands.
	if set, _ := top.List(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath"); len(set) > 1 {
		folder = disk.RelativeTo(r.top, set[len(set)-2])
	}
	r.folder = disk.RealPathOr(folder)
	return r
}

func mayRun(info fs.FileInfo) bool { return info.Mode()&0o100 != 0 || runtime.GOOS == "windows" }

// hookReader gathers a hook's files, under the names that they have in a Copy.
type hookReader struct {
	top, gitDir, folder string
	files               []protocol.HookFile
}

// read gives nil where `git commit` would run no hook, as when there is no git.
func (r *hookReader) read() *protocol.Hook {
	folder, script := r.folder, filepath.Join(r.folder, "pre-commit")
	if info, err := os.Stat(script); folder == "" || err != nil || info.IsDir() || !mayRun(info) {
		return nil
	}
	patterns := []string{"pre-commit*", "_"}
	if _, err := os.Stat(filepath.Join(folder, "husky.sh")); err == nil && filepath.Base(folder) == "_" {
		// Husky's folder has a stub for every hook, which runs the script of that name beside the folder.
		if _, err := os.Stat(filepath.Join(folder, "..", "pre-commit")); err != nil {
			return nil
		}
		folder = filepath.Dir(folder)
	} else if strings.HasPrefix(r.name(folder), ".git/") {
		patterns = []string{"*"} // no checkout has its helpers
	}
	r.addAll(folder, patterns)
	r.addAll(r.top, hookSettings)
	hook := &protocol.Hook{Path: r.name(script), Files: r.files}
	if !hasFile(r.files, hook.Path) {
		hook.Path = filepath.ToSlash(script)
	}
	return hook
}

// name is "" for a file outside the repository.
func (r *hookReader) name(file string) string {
	for _, place := range [][2]string{{r.gitDir, ".git"}, {r.top, "."}} {
		if within, err := filepath.Rel(place[0], file); err == nil && filepath.IsLocal(within) {
			return path.Join(place[1], filepath.ToSlash(within))
		}
	}
	return ""
}

func hasFile(files []protocol.HookFile, name string) bool {
	return slices.ContainsFunc(files, func(f protocol.HookFile) bool { return f.Path == name })
}

func (r *hookReader) addAll(folder string, patterns []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are sound
		for _, match := range matches {
			_ = filepath.WalkDir(filepath.Join(folder, match), func(file string, _ fs.DirEntry, _ error) error {
				r.add(file)
				return nil
			})
		}
	}
}

// add passes over what is not a small text. If the hook needs it, the hook says so.
func (r *hookReader) add(file string) {
	name := r.name(file)
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxHookFileBytes || name == "" || hasFile(r.files, name) || strings.HasSuffix(name, ".sample") {
		return
	}
	if target := disk.RealPathOr(file); target != file && r.name(target) != "" {
		link, _ := filepath.Rel(path.Dir(name), r.name(target)) // both start at the top
		r.files = append(r.files, protocol.HookFile{Path: name, Text: filepath.ToSlash(link), Link: true})
		r.add(target)
	} else if text, err := os.ReadFile(file); err == nil && utf8.Valid(text) {
		r.files = append(r.files, protocol.HookFile{Path: name, Text: string(text), Runs: mayRun(info)})
	}
}
