package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rules"
)

// runChecks judges a claim, or with none, the files that the run begins with.
func (e *engine) runChecks(ctx context.Context, claim int64) error {
	before, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	if err := journal.MkdirAll(e.Run.ChecksDir()); err != nil {
		return err
	}
	run := protocol.ChecksRun{Claim: claim, Digest: rules.ChecksDigest(e.team.Config.Checks)}
	dir, discard, err := e.placeForChecks(ctx)
	if err == nil {
		defer discard()
	} else if claim != 0 || ctx.Err() != nil {
		return err
	} else {
		// The opening checks decide nothing. With no digest, their figures are not taken for the base's.
		e.Warn("The opening checks run in the checkout as it is: %v", err)
		dir, run.Digest = e.job.Workspace.Dir, ""
		if refusal := check.Refusal(err.Error()); refusal != "" {
			run.Refusal = "As the run began, AutoDev " + refusal
		}
	}
	pass := check.Pass{
		Checks: e.team.Config.Checks, Dir: dir, Shell: e.shell(nil), Emit: e.Emit,
		Log: func(name string) string { return e.checkLog(fmt.Sprint(claim, "-", name)) },
	}
	if claim != 0 {
		pass.Base, pass.Commit = e.scratchCopy(forJudging, e.state.Begin.Base), e.agentsCommit(ctx, before)
		pass.Copy = e.scratchCopy(forJudging, before)
	}
	if opening := e.state.OpeningChecks; opening != nil && opening.Digest == run.Digest {
		pass.OpeningResults = opening.Results
	}
	if run.Results, err = pass.Run(ctx); err != nil {
		return err
	}
	for _, result := range run.Results {
		if refusal := check.Refusal(result.Problem); refusal != "" && claim == 0 && run.Refusal == "" {
			run.Refusal = fmt.Sprintf("As the run began, the check %q %s", result.Name, refusal)
		}
	}
	if last := e.state.Checks; last != nil && last.Claim != 0 {
		markFlaky(run.Results, last.Results, last.Tree == before.Tree && last.Digest == run.Digest)
	}
	// With any other goal, the notice that asks about them has their output.
	if names, evidence := rules.Failures(run.Results); claim == 0 && len(names) > 0 && rules.MendsChecks(e.team.Goal) {
		e.Note("As the run began, %s", evidence)
	}
	after, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	if err := e.discountChanges(ctx, before, after); err != nil {
		return err
	}
	run.Tree, run.Question = after.Tree, e.state.QuestionOfChecks(run, e.team.Goal)
	// A lane's work is compared as a part of the run's, once it is merged.
	if isLane := e.job.Workspace.NewWork != nil; claim != 0 && run.Passed() && !isLane {
		if run.Yardstick, err = e.checkYardstick(ctx, pass, after, run.Results); err != nil {
			return err
		}
	}
	return e.ledger.Record(protocol.Entry{Checks: &run})
}

// markFlaky hands the mark on from each pass to the next, so that it lasts as long as the run.
func markFlaky(results, last []protocol.CheckResult, sameFiles bool) {
	for i, result := range results {
		results[i].Flaky = slices.ContainsFunc(last, func(old protocol.CheckResult) bool {
			return old.Name == result.Name && (old.Flaky || sameFiles && !old.Passed && result.Passed)
		})
	}
}

func (e *engine) placeForChecks(ctx context.Context) (dir string, discard func(), err error) {
	w := e.job.Workspace
	if w.ForChecks == nil || len(e.team.Config.Checks) == 0 {
		return w.Dir, func() {}, nil
	}
	return w.ForChecks(ctx, e.shell(nil))
}

func (e *engine) checkLog(name string) string {
	return filepath.Join(e.Run.ChecksDir(), name+".log")
}
