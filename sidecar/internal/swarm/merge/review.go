package merge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/brief"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

// review has a fresh session judge a copy of the merged result. Its verdict goes on the lane's thread.
func (m *stage) review(ctx context.Context) (protocol.MergeStep, error) {
	began := time.Now()
	if !m.into.HasSubmodules(ctx, m.Result) {
		return m.reviewCopyOf(ctx, m.Workspaces.RepoDir(m.task.Repo), began)
	}
	// A copy has only the submodules of what it is made from.
	return m.onResult(ctx, func(dir string) (protocol.MergeStep, error) { return m.reviewCopyOf(ctx, dir, began) })
}

// reviewCopyOf takes from dir what git does not carry. Nothing that was built there since began belongs to the base.
func (m *stage) reviewCopyOf(ctx context.Context, dir string, began time.Time) (protocol.MergeStep, error) {
	// Else the review would take the set-up for a step that a crash cut short, and end what it left running.
	if err := ledger.FinishStep(m.Run.Lane(m.Task)); err != nil {
		return protocol.MergeStep{}, err
	}
	paths, err := m.into.ChangedPaths(ctx, m.Base, m.Result)
	if err != nil {
		return protocol.MergeStep{}, fmt.Errorf("%w: %w", errStale, err)
	}
	team := m.Team()
	team.Config.Checks = m.checksOf(m.Task)
	job := m.NewJob(team, engine.Workspace{Dir: dir, Head: engine.LeaveHead, Env: m.desk.Env}, m.Limits.Meter(m.Task), true)
	role := engine.Role{
		Name: protocol.RoleReview, Dir: dir, Files: protocol.Snapshot{Head: m.Result},
		Brief:  m.Briefs.ReviewBrief(team, m.task),
		Prompt: m.Briefs.Review(brief.Evidence{Base: m.Base, Paths: paths, Second: m.Stage == protocol.StageSecondReview}),
	}
	work := engine.Reviewed{Criteria: m.task.OpenCriteria(), Instructions: words.Digest(plan.Goal(m.task)), Base: protocol.Snapshot{Head: m.Base}, Since: began}
	defer m.Limits.Report(m.Task, m.desk.Logs.State)

	var tried []string
	// All tries share one deadline, or a provider that is always back soon would be tried for ever.
	deadline := time.Now().Add(time.Duration(team.Config.MaxLimitWaitHours * float64(time.Hour)))
	for len(tried) < team.Config.MaxAcceptChecks {
		reviewer, none := m.awaitReviewer(ctx, tried, deadline)
		if none != nil {
			return *none, ctx.Err()
		}
		verdict, failure := engine.Review(ctx, m.desk.Logs, m.desk.Options, job, reviewer, role, work)
		m.reviews.release(reviewer.Account)
		if err = failure; err == nil {
			step := failed(verdict.Text)
			if step.Criteria = rules.WithoutProofs(m.desk.Logs.State.Criteria); verdict.From != protocol.System {
				step.Text, step.Reviewer = "The reviewer says:\n\n"+words.Quote(verdict.Text), reviewer.Provider
			}
			if verdict.Review.Accepted {
				step.Outcome = protocol.StagePassed
			}
			return step, nil
		}
		if fault, ok := errors.AsType[check.SetupError](err); ok {
			return failed(fault.Error()), nil
		}
		if ctx.Err() != nil || m.Limits.Halted() {
			return protocol.MergeStep{}, err
		}
		worthWaiting := errors.Is(err, engine.ErrLostTurn) && m.desk.Logs.State.Streak(m.Accounts.CapacityOf(reviewer)).Until.After(time.Now())
		if !worthWaiting || time.Now().After(deadline) {
			tried = append(tried, reviewer.Name+"@"+reviewer.AccountName())
		}
	}
	return *stuck(protocol.ClassQuality, "%d reviews came to nothing; last, %v.", len(tried), err), nil
}
