package engine

import (
	"cmp"
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/rules"
)

// runProofs runs every proof that counts on a copy of the files as they stand. No model is called.
func (e *engine) runProofs(ctx context.Context) error {
	files, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	return e.runProofsOn(ctx, files)
}

func (e *engine) runProofsOn(ctx context.Context, files protocol.Snapshot) error {
	criteria := e.state.CopyOfCriteria()
	for _, c := range criteria {
		for i := range c.Proofs {
			record := &c.Proofs[i]
			if !rules.Counts(*record) {
				continue
			}
			if err := e.tryOnResult(ctx, c.ID, record, files); err != nil {
				return err
			}
			if rules.Fails(*record) {
				record.Failures++
			}
		}
	}
	return e.ledger.Record(protocol.Entry{Criteria: &protocol.Criteria{List: criteria, Proved: files.Tree}})
}

// tryOnBase keeps a new proof, and runs it on the files that lack the work.
func (t *turn) tryOnBase(ctx context.Context, c protocol.Criterion, proof protocol.Proof, base protocol.Snapshot) (trial prompt.Trial, err error) {
	trial.ID, trial.Run, trial.By = c.ID, proof.Run, t.role.Name
	if trial.Digest, err = t.Run.KeepProof(proof); err == nil {
		trial.Base, err = t.runProof(ctx, c.ID, trial.Digest, "base", base)
	}
	trial.Refusal = rules.CheckBase(c, trial.Base)
	return trial, err
}

func (e *engine) tryOnResult(ctx context.Context, id string, record *protocol.ProofRecord, files protocol.Snapshot) error {
	result, err := e.runProof(ctx, id, record.Digest, "result", files)
	record.Result, record.Refused = &result, check.Refusal(result.Problem) != ""
	return err
}

func (e *engine) runProof(ctx context.Context, id, digest, side string, files protocol.Snapshot) (protocol.CheckResult, error) {
	proof, err := e.Run.Proof(digest)
	if err != nil {
		return protocol.CheckResult{}, err
	}
	pass := check.Pass{Shell: e.shell(nil), Emit: e.Emit, Log: func(string) string { return e.Run.ProofLog(digest, side) }}
	if side == "base" {
		pass.Emit = nil // There a sound proof fails, which would read as bad news.
	}
	result, err := pass.Prove(ctx, fmt.Sprintf("proof of %s on the %s", id, side), proof, e.scratchCopy(forProving, files))
	if err != nil {
		return result, cmp.Or(ctx.Err(), fmt.Errorf("the proof of %s cannot be run on the %s: %w", id, side, err))
	}
	return result, nil
}
