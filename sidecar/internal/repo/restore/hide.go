package restore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
)

// snapshotHiding takes the snapshot that follows a restore. What the restored ignore
// rules have brought into view is hidden again first, or the next start would commit it.
func (w *writer) snapshotHiding(ctx context.Context) (after protocol.Snapshot, hidden []string, err error) {
	if after, err = w.Repo.Snapshot(ctx); err != nil {
		return after, nil, err
	}
	if hidden, err = w.unignored(ctx, after); err != nil || len(hidden) == 0 {
		return after, nil, err
	}
	if err := w.Repo.Exclude(hidden); err != nil {
		return after, nil, fmt.Errorf("keep ignored files hidden: %w", err)
	}
	after, err = w.Repo.Snapshot(ctx)
	return after, hidden, err
}

// unignored lists what was ignored before the restore, is in view now, and is no
// part of what was restored. A folder stands for its files if that is true of all.
func (w *writer) unignored(ctx context.Context, after protocol.Snapshot) (paths []string, err error) {
	before := w.plan.record.Before
	if before.Tree == "" {
		return nil, nil
	}
	if target := w.plan.target; target != nil && target.Tree == after.Tree && !w.plan.record.Target.Ignored {
		return nil, nil // all that is in view was restored
	}
	restored, err := w.restoredPaths(ctx)
	if err != nil {
		return nil, err
	}
	differences, err := w.Repo.Differences(ctx, before.Tree, after.Tree)
	if err != nil {
		return nil, err
	}
	candidates := map[string]bool{}
	for _, d := range differences {
		if d.From.Mode == filemode.Empty && w.plan.record.Target.Ignored {
			paths = append(paths, d.Path) // the rule that hid it is gone, and was not restored
			continue
		}
		if d.From.Mode == filemode.Empty && !restored[d.Path] {
			candidates[d.Path] = true
			for dir := range disk.Parents(d.Path) {
				if !restored[dir] {
					candidates[dir+"/"] = true
				}
			}
		}
	}
	names := slices.Sorted(maps.Keys(candidates)) // a folder comes just before what it holds
	wasIgnored, err := w.Repo.Ignores(ctx, &before, names)
	for i, ignored := range wasIgnored {
		if name := strings.TrimSuffix(names[i], "/"); ignored && (len(paths) == 0 || !strings.HasPrefix(name, paths[len(paths)-1]+"/")) {
			paths = append(paths, name)
		}
	}
	return paths, err
}

// restoredPaths holds what the steps or the target name, and the folders above.
func (w *writer) restoredPaths(ctx context.Context) (map[string]bool, error) {
	paths := map[string]bool{}
	add := func(name string) {
		paths[name] = true
		for dir := range disk.Parents(name) {
			paths[dir] = true
		}
	}
	for _, s := range w.plan.record.Steps {
		add(string(s.Path))
	}
	if w.plan.target == nil {
		return paths, nil
	}
	files, err := w.Repo.Differences(ctx, "", w.plan.target.Tree)
	for _, file := range files {
		add(file.Path)
	}
	return paths, err
}
