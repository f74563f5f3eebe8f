package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// beginStint records what the user has changed since the swarm stopped, before that is published.
func (f *shared) beginStint(ctx context.Context) error {
	if len(f.listed().Stints) == 0 {
		return nil // the first is listed with the swarm
	}
	return f.withTargetHeld(ctx, func(target *workspace.Target) error {
		left, leftErr := forge.Open(target, f.ID).Published(ctx)
		tip, tipErr := target.Tip(ctx)
		// A branch that lacks some of the swarm's work differs by more than the user's changes.
		if left == "" || left == tip || !target.Git().Reaches(ctx, tip, left) {
			return cmp.Or(leftErr, tipErr)
		}
		return f.changeListing(func(l *place.Listing) {
			if n := len(l.Stints); n > 0 && l.Stints[n-1].From != tip {
				l.Stints[n-1].To = left
				l.Stints = append(l.Stints, place.Stint{From: tip})
			}
		})
	})
}

// Inherited takes all that changed while the swarm ran, since a lead whose machine was lost could not say what it did.
func (f *shared) Inherited(ctx context.Context) (work engine.Inherited) {
	ledOnlyHere := acts.Read(f.Log, func(s *plan.State) bool {
		return !slices.ContainsFunc(s.Epochs, func(e protocol.Epoch) bool { return e.To.Host != f.Name })
	})
	if ledOnlyHere {
		return work
	}
	target, err := f.Workspaces.Target(ctx, "")
	stints := f.listed().Stints
	if err != nil || len(stints) == 0 {
		return engine.Inherited{Unknown: true}
	}
	if f.IsWorker() {
		work.Base = target.Git().Commit(ctx, stints[0].From)
	}
	for _, stint := range stints {
		to := cmp.Or(stint.To, "refs/heads/"+target.Branch)
		// It fails if the user has rewritten the branch, and this machine never had the old commits.
		names, err := target.Git().List(ctx, "diff-tree", "-r", "-z", "--name-only", "--end-of-options", stint.From, to)
		work.Unknown = work.Unknown || err != nil
		for _, name := range names {
			if path, inside := strings.CutPrefix(name, target.Folder()); inside {
				work.Paths = append(work.Paths, path)
			}
		}
	}
	return work
}
