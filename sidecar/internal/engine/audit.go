package engine

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// audit has the open claim judged.
func (e *engine) audit(ctx context.Context, auditor protocol.Participant) error {
	now, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	evidence, err := e.evidence(ctx, now)
	if err != nil {
		return err
	}
	goal, err := e.goal()
	if err != nil {
		return err
	}
	t := e.judge(protocol.Audit, auditor, Role{
		Name: protocol.RoleAudit, Brief: e.prompts.AuditBrief(e.team, goal), Prompt: e.prompts.Audit(evidence), Dir: e.job.Workspace.Dir,
	})
	if e.Run.WantsPull() { // Nobody reads the work before it is pushed, so the verdict holds for these files alone.
		t.role.Files = now
	}
	overruled := false
	t.role.AddTools(t.verdictTool(func(ctx context.Context, verdict rules.Verdict) (protocol.Post, error) {
		post, err := t.state.AdmitVerdict(verdict)
		if overruled = errors.Is(err, rules.ErrCannotAccept); err != nil {
			return post, err
		}
		post.Review.Tree = t.role.Files.Tree
		if post.Snapshot, err = t.snapshot(ctx); err == nil {
			err = t.measure(ctx, &post) // The checks may have changed files since the last checkpoint.
		}
		return post, t.must(err)
	}))
	if evidence.NoExam {
		t.role.AddTools(t.criteriaTool(e.base(ctx), e.state.CopyOfCriteria(), t.standInForExaminer))
	}
	if e.job.Examiner != nil || len(evidence.Criteria) > 0 {
		t.role.AddTools(t.proveTool(e.base(ctx)))
	}
	t.role = e.driver.Role(Turn{turn: t, Team: e.team, Self: auditor}, t.role)
	outcome, err := t.run(ctx)
	if err == nil && outcome == protocol.OutcomeSilent {
		_, err = e.ledger.Post(e.state.NoVerdict(auditor.Name, overruled))
	}
	return err
}

// evidence is what the audit of the files now is given beside the goal.
func (e *engine) evidence(ctx context.Context, now protocol.Snapshot) (evidence prompt.Evidence, err error) {
	evidence = prompt.Evidence{Base: e.state.BaseCommit(), Criteria: e.state.Criteria, NoExam: e.state.Exam.Problem != ""}
	if evidence.News, err = ledger.PostsAt(e.Run, e.state.Pull.Posts...); err != nil {
		return evidence, err
	}
	if evidence.Doubts, err = e.doubts(); err != nil {
		return evidence, err
	}
	if evidence.Changes, err = e.repo.Changes(ctx, e.firstFiles(ctx, now), now); err != nil {
		return evidence, fmt.Errorf("compare the checkout with the run's start: %w", err)
	}
	if !e.state.Checked(e.team.Config.Checks) { // With no checks, the yardstick's files are only listed.
		compared, err := e.compareYardstick(ctx, now)
		evidence.Yardstick = compared.Altered()
		return evidence, err
	}
	evidence.Checks = e.state.Checks.Results
	if found := e.state.Checks.Yardstick; found != nil {
		evidence.Yardstick = found.Files
		_, evidence.YardstickFailures = rules.Failures(found.Results)
	}
	return evidence, nil
}
