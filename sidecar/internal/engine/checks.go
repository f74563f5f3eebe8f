package engine

import (
	"context"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rules"
)

// runChecks runs every check, so that one report shows all that is red.
func (e *engine) runChecks(ctx context.Context, claim int64) error {
	before, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	if err := journal.MkdirAll(e.Project.ChecksDir()); err != nil {
		return err
	}
	dir, discard, err := e.placeForChecks(ctx)
	if err != nil {
		return err
	}
	defer discard()
	run := protocol.ChecksRun{Claim: claim, Digest: rules.ChecksDigest(e.team.Config.Checks)}
	for i, c := range e.team.Config.Checks {
		e.emit(protocol.Event{Type: protocol.EventCheckStart, From: c.Name, Text: c.Run})
		log := filepath.Join(e.Project.ChecksDir(), fmt.Sprintf("%d-%d.log", claim, i+1))
		result, err := check.Run(ctx, c, dir, e.environment(nil), log)
		if err == nil && claim != 0 && result.Figure != nil {
			var base *float64
			base, err = e.baseFigure(ctx, run.Digest, i)
			result = check.Compare(c.Metric, result, base)
		}
		if err != nil {
			return err
		}
		outcome := check.Outcome(result)
		e.emit(protocol.Event{Type: protocol.EventCheckEnd, From: c.Name, Text: outcome})
		run.Results = append(run.Results, result)
	}
	after, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	if err := e.discountChanges(ctx, before, after); err != nil {
		return err
	}
	run.Tree = after.Tree
	return e.ledger.Record(protocol.Entry{Checks: &run})
}
