package control

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// passHook refuses to merge a worktree whose work the pre-commit hook refuses,
// as it may after a run that stopped short of done.
func (r *Run) passHook(ctx context.Context, w runs.Worktree, state *rules.State, config protocol.Config) error {
	current, err := r.Worktree()
	if err != nil || current != nil && current.Name == w.Name && !state.AwaitsHook(config) {
		return err
	}
	hooks, err := workspace.Hooks(ctx, r.Run, config, state.Started())
	if err != nil || hooks[""] == nil {
		return err
	}
	work, err := workspace.CopyOfWorktree(ctx, r.Run, w, config)
	if err != nil {
		return err
	}
	log := func(name string) string { return filepath.Join(r.ChecksDir(), "merge-"+name+".log") }
	setup := check.Setup(r.Run, config, r.Env, log("setup"))
	results, err := check.Pass{Env: r.Env, Log: log, Commit: &check.Commit{Hook: *hooks[""], Copy: work, Setup: setup, Base: w.Seed}}.Run(ctx)
	if names, evidence := rules.Failures(results); len(names) > 0 {
		return fmt.Errorf("nothing was merged, as the work does not pass your %s\n\n"+
			"Mend it in %s, or have the team do so with `autodev send`. To merge it as it is, set \"commitHooks\": false in .autodev/config.json, and confirm",
			evidence, r.WorktreePath(w))
	}
	return err
}

// hookNotice is empty if no hook will run.
func (r *Run) hookNotice(ctx context.Context, config protocol.Config, begun bool) (string, error) {
	hooks, err := workspace.Hooks(ctx, r.Run, config, begun)
	var paths []string
	for _, repo := range slices.Sorted(maps.Keys(hooks)) {
		paths = append(paths, path.Join(repo, hooks[repo].Path))
	}
	if len(paths) == 0 {
		return "", err
	}
	return "your pre-commit hook, on the agents' changes: " + strings.Join(paths, ", "), err
}
