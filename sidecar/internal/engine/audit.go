package engine

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
)

// audit has a fresh, read-only session judge the open claim.
func (e *engine) audit(ctx context.Context, auditor protocol.Participant) error {
	evidence, err := e.evidence(ctx)
	if err != nil {
		return err
	}
	auditor.Writes = false
	t := e.newTurn(protocol.Audit, protocol.RoleAudit, auditor)
	t.why = "audit"
	t.brief, t.prompt = e.prompts.AuditBrief(e.team), e.prompts.Audit(evidence)
	if e.Outside.AuditNews != nil {
		t.prompt += e.Outside.AuditNews()
	}
	t.tools = []tools.Tool{tools.Verdict(inTurn(t, t.verdict))}

	outcome, err := t.run(ctx)
	if err == nil && outcome == protocol.OutcomeSilent {
		_, err = e.ledger.Post(e.state.NoVerdict(auditor.Name))
	}
	return err
}

func (e *engine) evidence(ctx context.Context) (evidence prompt.Evidence, err error) {
	base := e.state.Begin.Base
	evidence = prompt.Evidence{Base: base.Head, MoreMessages: e.state.UserTotal - len(e.state.UserPosts)}
	if evidence.Messages, err = ledger.PostsAt(e.Run, e.state.UserPosts...); err != nil {
		return evidence, err
	}
	if e.state.Checked(e.team.Config.Checks) {
		evidence.Checks = e.state.Checks.Results
	}
	now, err := e.snapshot(ctx)
	if err != nil {
		return evidence, err
	}
	if e.repo.Verify(ctx, now.Tree, base.Tree) != nil && base.Head != "" {
		if committed, err := e.repo.Committed(base.Head); err == nil {
			base = committed
		}
	}
	if evidence.Changes, err = e.repo.Changes(ctx, base, now); err != nil {
		return evidence, fmt.Errorf("compare the checkout with the run's start: %w", err)
	}
	filesOf := func(snapshot protocol.Snapshot) func(string) ([]byte, error) {
		return func(path string) ([]byte, error) { return e.repo.ReadFile(ctx, snapshot, path) }
	}
	evidence.Weakened = check.WeakenedTests(evidence.Changes, filesOf(base), filesOf(now))
	return evidence, nil
}

func (t *turn) verdict(ctx context.Context, args tools.VerdictArgs) (string, error) {
	post, err := t.state.AdmitVerdict(args.Accept, args.Text)
	if err != nil {
		return "", err
	}
	// The checks may have changed files since the last checkpoint.
	if err := t.must(t.measure(ctx, &post)); err != nil {
		return "", err
	}
	_, err = t.conclude(post)
	return "Your verdict is recorded. The audit is over; do nothing more.", err
}
