package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/engine/check/yardstick"
	"autodev/sidecar/internal/engine/scripts"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/words"
)

// checkYardstick follows a pass of the checks that found nothing wrong with the files now.
func (e *engine) checkYardstick(ctx context.Context, pass check.Pass, now protocol.Snapshot, passed []protocol.CheckResult) (*protocol.Yardstick, error) {
	compared, err := e.compareYardstick(ctx, now)
	if err != nil {
		return nil, err
	}
	if pass.Copy = e.scratchCopy(forJudging, now); pass.Dir != e.job.Workspace.Dir {
		pass.Copy = e.placeForChecks // a copy already, and the one that has what lanes installed
	}
	found, err := pass.Again(ctx, compared, passed)
	if found != nil && slices.ContainsFunc(found.Results, func(result protocol.CheckResult) bool { return !result.Passed }) {
		e.Note("The run has changed %s that the checks rest on, so the audit must say why the goal calls for that.", words.Count(len(found.Files), "file"))
	}
	return found, err
}

// compareYardstick finds what the run has done to the tests, fixtures and check settings that it began with.
func (e *engine) compareYardstick(ctx context.Context, now protocol.Snapshot) (compared yardstick.Comparison, err error) {
	work := yardstick.Work{Checks: e.team.Config.Checks, Read: func(hash string) (string, error) { return e.repo.ReadBlob(ctx, hash) }}
	base := e.firstFiles(ctx, now)
	work.Ignored = e.newlyIgnored(base, now)
	var all []repo.Difference
	if work.Changed, err = e.repo.Differences(ctx, base.Tree, now.Tree); err == nil && len(work.Changed)+len(work.Ignored) > 0 {
		all, err = e.repo.Differences(ctx, "", base.Tree)
	}
	work.Base = gitcli.After(all)
	dir := e.job.Workspace.Dir
	for _, c := range work.Checks {
		for _, file := range scripts.Of(c.Run, scripts.Place{Dir: dir}) {
			if path, err := filepath.Rel(dir, file.Path); err == nil {
				work.Named = append(work.Named, filepath.ToSlash(path))
			}
		}
	}
	if err == nil {
		compared, err = yardstick.Compare(work)
	}
	if err != nil {
		return compared, fmt.Errorf("compare the tests with those that the run began with: %w", err)
	}
	return compared, nil
}

// newlyIgnored lists the ignored files that the run has made, as far as its private copies tell.
func (e *engine) newlyIgnored(base, now protocol.Snapshot) (added []repo.Difference) {
	had, hadErr := e.repo.Copies(base)
	has, hasErr := e.repo.Copies(now)
	if hadErr != nil || hasErr != nil || base != e.state.Begin.Base {
		return nil
	}
	for path, file := range has {
		if _, old := had[path]; !old && file.Mode.IsRegular() {
			added = append(added, repo.Difference{Path: path, To: repo.Entry{Mode: filemode.Regular, Hash: file.Hash.String()}})
		}
	}
	return added
}

// firstFiles is what the run began with. The commit stands in for a snapshot that is damaged, or that another machine took.
func (e *engine) firstFiles(ctx context.Context, now protocol.Snapshot) protocol.Snapshot {
	base := e.state.Begin.Base
	if commit := cmp.Or(e.state.Pull.Base, e.inherited(ctx).Base, base.Head); commit != "" && (commit != base.Head || e.repo.Verify(ctx, now.Tree, base.Tree) != nil) {
		if committed, err := e.repo.Committed(commit); err == nil {
			return committed
		}
	}
	return base
}
