package workspace

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/runs"
)

// Hooks are what the run is judged by: the hooks that it began with, or that the
// user changed while it was stopped. What agents do to them does not count.
func Hooks(ctx context.Context, run runs.Run, config protocol.Config, begun bool) (map[string]*protocol.Hook, error) {
	if !config.CommitHooks {
		return nil, nil
	}
	record, err := run.Hooks()
	hooks := findHooks(ctx, run, config)
	for name, kept := range record.Kept {
		if begun && (record.Left == nil || reflect.DeepEqual(record.Left[name], hooks[name])) {
			hooks[name] = kept
		}
	}
	return hooks, err
}

// KeepHooks records Hooks for the run to work from. As the run stops, call leave
// with the edits that its hook has yet to pass.
func KeepHooks(ctx context.Context, run runs.Run, config protocol.Config, begun bool) (leave func(unjudged []protocol.Span) error, err error) {
	kept, err := Hooks(ctx, run, config, begun)
	if err != nil || len(kept) == 0 {
		return func([]protocol.Span) error { return nil }, cmp.Or(err, run.ForgetHooks())
	}
	record, _ := run.Hooks() // Hooks has read it
	record.Kept, record.Left = kept, nil
	leave = func(unjudged []protocol.Span) error {
		w, err := run.Worktree()
		if w == nil {
			record.Unjudged = unjudged
		}
		record.Left = findHooks(context.WithoutCancel(ctx), run, config)
		return cmp.Or(err, run.SetHooks(record))
	}
	return leave, run.SetHooks(record)
}

// Leftovers are an earlier run's edits that the hook never passed, if the user's
// checkout still has any of them uncommitted. A new run there takes them over.
func Leftovers(ctx context.Context, run runs.Run, config protocol.Config) ([]protocol.Span, error) {
	record, err := run.Hooks()
	if err != nil || len(record.Unjudged) == 0 || !config.CommitHooks {
		return nil, err
	}
	checkout, err := repo.Open(ctx, run.Project.Root, RepoOptions(run, config))
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	pending, _ := checkout.Pending(ctx) // the baseline says what is wrong
	uncommitted := map[string]bool{}
	for _, change := range pending.Changes {
		uncommitted[change.Path] = true
	}
	for _, span := range record.Unjudged {
		// A tree that `git gc` has pruned is weeks old, and by then the files are the user's.
		changes, _ := checkout.Changes(ctx, protocol.Snapshot{Tree: span.From}, protocol.Snapshot{Tree: span.To})
		if slices.ContainsFunc(changes, func(change protocol.Change) bool { return uncommitted[change.Path] }) {
			return record.Unjudged, nil
		}
	}
	return nil, nil
}
