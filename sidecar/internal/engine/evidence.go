package engine

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// evidence is what the audit is given beside the goal.
func (e *engine) evidence(ctx context.Context) (evidence prompt.Evidence, err error) {
	evidence = prompt.Evidence{Base: e.state.BaseCommit(), Criteria: e.state.Criteria, NoExam: e.state.Exam.Problem != ""}
	if evidence.News, err = ledger.PostsAt(e.Run, e.state.Pull.Posts...); err != nil {
		return evidence, err
	}
	if e.state.Checked(e.team.Config.Checks) {
		evidence.Checks = e.state.Checks.Results
	}
	if evidence.Doubts, err = e.doubts(); err != nil {
		return evidence, err
	}
	now, err := e.snapshot(ctx)
	if err != nil {
		return evidence, err
	}
	if evidence.Changes, err = e.repo.Changes(ctx, e.firstFiles(ctx, now), now); err != nil {
		return evidence, fmt.Errorf("compare the checkout with the run's start: %w", err)
	}
	yardstick, err := e.yardstick(ctx, now)
	evidence.Yardstick = yardstick.Files
	_, evidence.YardstickFailures = rules.Failures(yardstick.Results)
	return evidence, err
}

// doubts are the proofs that the audit may mend, and so the only ones whose files it is shown.
func (e *engine) doubts() ([]prompt.Doubt, error) { return e.sources(e.state.Criteria, rules.Mendable) }

// sources reads the files of the proofs that a judge may be about to change.
func (e *engine) sources(criteria []protocol.Criterion, wanted func(protocol.ProofRecord) bool) (doubts []prompt.Doubt, err error) {
	for _, c := range criteria {
		for _, record := range c.Proofs {
			if !wanted(record) {
				continue
			}
			proof, err := e.Run.Proof(record.Digest)
			if err != nil {
				return nil, err
			}
			doubts = append(doubts, prompt.Doubt{ID: c.ID, ProofRecord: record, Files: proof.Files})
		}
	}
	return doubts, nil
}
