package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/refs"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
)

// checkoutPolicy opens a checkout and what git needs to commit there, less all that would make a git outside run a program.
func checkoutPolicy(ctx context.Context, dir, home string) (policy sandbox.Policy) {
	found, _ := gitdir.Discover(dir) // One that is damaged is no repository to git either.
	if found.GitDir != "" && disk.Exists(filepath.Join(found.CommonDir, "objects")) {
		settings, _ := gitconfig.Read(found) // With settings that it cannot read, git does nothing.
		// A home that is kept in git is not the project, and neither is a folder that core.worktree names.
		if settings.IsWorkTree(found) && !isOrHolds(found.Top, home) {
			return repositoryPolicy(ctx, dir, found)
		}
	}
	policy.Write = []string{dir}
	return policy
}

// repositoryPolicy is checkoutPolicy, given the repository that dir is in.
func repositoryPolicy(ctx context.Context, dir string, repository gitdir.Layout) (policy sandbox.Policy) {
	top, own, common := repository.Top, repository.GitDir, repository.CommonDir
	policy.Write = []string{top, common, own}
	_ = os.MkdirAll(filepath.Join(common, "hooks"), 0o777) // Only what exists can be protected; else it is set aside afterwards.
	// An install script may set a hook up, and must not fail for that.
	policy.Lend = []string{filepath.Join(common, "hooks")}
	for _, folder := range []string{top, dir} {
		// Any other would lead git to a repository of the agent's choosing.
		if info, err := os.Stat(filepath.Join(folder, ".git")); err != nil || !info.IsDir() {
			policy.Protect = append(policy.Protect, filepath.Join(folder, ".git"))
		}
	}
	if _, err := os.Stat(filepath.Join(common, "worktrees")); err == nil {
		policy.Protect = append(policy.Protect, filepath.Join(common, "worktrees"))
	}
	policy.Protect = append(policy.Protect, filesThatGitRuns(ctx, top, common)...)
	for _, gitDir := range append(withSubmodules(common), withSubmodules(own)...) {
		for _, name := range []string{"config", "config.worktree", "hooks", "commondir", "gitdir"} {
			policy.Protect = append(policy.Protect, filepath.Join(gitDir, name))
		}
	}
	return policy
}

func isOrHolds(dir, path string) bool {
	path, _ = filepath.EvalSymlinks(path) // one that is missing is in no folder
	return sandbox.Holds(dir, path)
}

// withSubmodules lists a git folder and those of its submodules, at any depth.
func withSubmodules(gitDir string) []string {
	dirs := []string{gitDir}
	_ = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() && disk.Exists(filepath.Join(path, "HEAD")) {
			dirs = append(dirs, withSubmodules(path)...)
			return filepath.SkipDir
		}
		return nil
	})
	return dirs
}

// filesThatGitRuns lists the files of a checkout that the user's settings have git
// include or run, such as the script of a filter. A git outside the sandbox would use them.
func filesThatGitRuns(ctx context.Context, top, commonDir string) (files []string) {
	// Only git knows where its build keeps the system's settings. Without them, it runs nothing.
	items, _ := gitcli.Git{Dir: top}.List(ctx, "config", "--list", "--show-origin", "-z")
	project := filepath.Dir(commonDir)
	for item := range slices.Chunk(items[:len(items)/2*2], 2) {
		var named []string
		switch key, value, _ := strings.Cut(item[1], "\n"); {
		case gitcli.NamesProgram(key), key == "core.fsmonitor": // AutoDev's own git never runs that one
			named = strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t\"'!;|&", r) })
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"):
			named = []string{gitconfig.Included(filepath.Dir(strings.TrimPrefix(item[0], "file:")), value)}
		}
		for _, name := range named {
			path := disk.RelativeTo(top, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (isOrHolds(top, path) || isOrHolds(project, path)) {
				files = append(files, filepath.Clean(path))
			}
		}
	}
	return files
}

// othersRefs lists the files of the branches that the project's other runs work on, and for an added
// run, the user's own. Every worktree shares the folder that holds them, and must write it to commit.
func (s Shell) othersRefs(ctx context.Context, dir string) (files []string) {
	var names []string
	for _, other := range runs.Present(s.Run.Project) {
		if w, _ := other.Worktree(); w != nil && other.Dir != s.Run.Parent().Dir {
			names = append(names, branchRef(*w))
		}
	}
	if s.Run.AddedID() == "" && len(names) == 0 {
		return nil
	}
	user, err := gitdir.Discover(s.Run.Project.Root)
	if err != nil || user.CommonDir == "" {
		return nil
	}
	if s.Run.AddedID() != "" {
		branch, _ := user.Git().Branch(ctx) // A detached HEAD is on none.
		names, files = append(names, gitcli.Heads+branch), []string{user.RefPath("", refs.Head)}
	}
	own, _ := gitcli.Git{Dir: dir}.Branch(ctx)
	for _, name := range names {
		if name == gitcli.Heads+own || name == gitcli.Heads {
			continue
		}
		if err := refs.Unpack(ctx, user, name); err != nil && s.Warn != nil {
			s.Warn("The sandbox cannot guard %s: %v", name, err)
		}
		// Were a missing file listed, the one that its owner next writes would be set aside.
		if file := user.RefPath("", name); disk.Exists(file) {
			files = append(files, file)
		}
	}
	return files
}
