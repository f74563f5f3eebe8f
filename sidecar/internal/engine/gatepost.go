package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

// admitGrant refuses a gate that asks for what cannot be granted. It spells a path
// with no link in it, so that the user sees what is really opened.
func (e *engine) admitGrant(post *protocol.Post) error {
	grant, ok := rules.GrantIn(post.Action)
	switch {
	case ok && !e.confined():
		return errors.New("this run has no sandbox, so there is nothing to grant")
	case !ok && rules.AsksForGrant(post.Action) && e.confined():
		return rules.ErrGrantForm
	case !ok:
		return nil
	}
	if grant.IsPath() {
		grant.Value = disk.RealPathOr(filepath.Clean(project.ExpandHome(grant.Value)))
		if err := workspace.Grantable(e.Run, grant.Value, grant.Kind == rules.GrantWrite); err != nil {
			return fmt.Errorf("%q %w", grant.Value, err)
		}
		if !disk.Exists(grant.Value) {
			return fmt.Errorf("%q does not exist, so it cannot be opened; first post a gate for the command that makes it", grant.Value)
		}
	}
	post.Action = grant.Action()
	if _, ok := rules.GrantIn(post.Action); !ok { // A link may lead to any name.
		return rules.ErrGrantForm
	}
	return nil
}

// gatePolicy is the job's policy for the open gate, less the patterns that do not count.
func (e *engine) gatePolicy(ctx context.Context) rules.Policy {
	return func(action, text string) (approved bool, by string, decided bool) {
		approved, by, decided = e.job.Policy(action, text)
		if approval := (rules.Approval{Action: action, By: by}); approved && approval.ByUser() && e.confined() && e.doubt(ctx, approval) != "" {
			by, auto := gate.Mode(e.team.Config)
			return auto, by, auto
		}
		return approved, by, decided
	}
}

// describeGate adds to a gate's post what its action would run, and what it would push.
func (e *engine) describeGate(ctx context.Context, post *protocol.Post) {
	if _, isGrant := rules.GrantIn(post.Action); isGrant {
		return
	}
	root := gatePath(e.repo.Root())
	for _, push := range gate.Classify(post.Action, gate.Place{Dir: root, Checkout: root, Env: e.Env}).Pushes {
		// Git is not run in another folder of the agent's choosing.
		sent, goes := protocol.Push{Remote: push.Remote, Unknown: true}, true
		if push.Dir == root && !push.AfterChanges {
			sent, goes = workspace.Outgoing(ctx, e.repo.Git(), push.Remote, push.Sources, e.ledger.Secrets)
		}
		if goes {
			post.Pushes = append(post.Pushes, sent)
		}
	}
	files := e.scriptsOf(ctx, post.Action)
	if post.Edited = e.edited(ctx, files); e.confined() {
		post.Seal = sealOf(files, post.Snapshot)
	}
}
