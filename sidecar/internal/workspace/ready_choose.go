package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/words"
)

// filesToCopy lists what the workspace is to get from the checkout at top.
func (w Workspace) filesToCopy(ctx context.Context, setup Setup, top string, submodules []string) (files, error) {
	s := setup.finder(top)
	var names []string
	for _, folder := range append(submodules, "") {
		more, err := w.notInGit(ctx, top, folder)
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	wanted := s.withinLimits(names)
	if len(wanted) > 0 {
		tracked, err := w.git.List(ctx, "ls-files", "-z", "--recurse-submodules")
		if err != nil {
			return nil, err
		}
		wanted.dropTracked(tracked)
	}
	if err := s.addNamed(wanted, w.target.prefix, setup.Copy); err != nil {
		return nil, err
	}
	s.report(setup, wanted)
	return wanted, nil
}

func (s Setup) finder(top string) finder {
	if s.Run.Dir == "" {
		return finder{top: top}
	}
	home, _ := os.Stat(s.Run.Project.Home()) // without it, there is nothing to avoid
	return finder{top: top, home: home}
}

// notInGit lists what git ignores, and what baselines leave out, in the repository at folder.
func (w Workspace) notInGit(ctx context.Context, top, folder string) (names []string, err error) {
	dir := filepath.Join(top, folder)
	ignored, others, err := gitcli.Git{Dir: dir}.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	if len(others) > 0 {
		pending, _, err := readPending(ctx, dir, w.target.options)
		if err != nil {
			return nil, err
		}
		for _, leftOut := range pending.LeftOut {
			ignored = append(ignored, leftOut.Path)
		}
	}
	for _, name := range ignored {
		if name = path.Join(folder, name); !strings.HasPrefix(name+"/", w.target.prefix+project.Folder+"/") {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *finder) withinLimits(names []string) files {
	found, sizes := map[string]files{}, map[string]int64{}
	for _, name := range names {
		found[name] = s.find(name)
		for _, f := range found[name] {
			if f.isLoose() {
				sizes[name] += f.info.Size()
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	wanted, room := files{}, int64(maxOtherBytes)
	for _, name := range names {
		if room -= sizes[name]; room < 0 {
			s.tooLarge = append(s.tooLarge, name)
		} else {
			maps.Copy(wanted, found[name])
		}
	}
	return wanted
}

// addNamed adds what laneCopy names, whatever it is.
func (s finder) addNamed(wanted files, prefix string, patterns []string) error {
	s.withCaches, s.unlimited = true, true
	for _, pattern := range patterns {
		if !filepath.IsLocal(pattern) {
			return fmt.Errorf("laneCopy: %q is outside the project; name a path from its folder, such as .env", pattern)
		}
		matches, err := fs.Glob(os.DirFS(filepath.Join(s.top, prefix)), filepath.ToSlash(filepath.Clean(pattern)))
		if err != nil {
			return fmt.Errorf("laneCopy: %q: %w", pattern, err)
		}
		for _, match := range matches {
			for name, f := range s.find(path.Join(prefix, match)) {
				if _, chosen := wanted[name]; !chosen {
					wanted[name] = f
				}
			}
		}
	}
	return nil
}

func (s *finder) report(setup Setup, wanted files) {
	tell := func(what string, names []string) {
		names = slices.DeleteFunc(names, func(name string) bool { return wanted[name].info != nil })
		if slices.Sort(names); len(names) > 0 {
			setup.tell("Not copied to worktrees, %s: %s.", what, words.Few(slices.Compact(names), 12))
		}
	}
	tell("being caches or other worktrees", s.caches)
	tell("being over the limit ("+limits+") unless laneCopy names them", s.tooLarge)
	tell("being unreadable", s.unreadable)
}
