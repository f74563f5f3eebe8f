package engine

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/workspace"
)

// pushesOf says what each `git push` in an action would send.
func (e *engine) pushesOf(ctx context.Context, action string) (all []protocol.Push) {
	root := gatePath(e.repo.Root())
	for _, push := range gate.Classify(action, gate.Place{Dir: root, Checkout: root, Env: e.Env}).Pushes {
		// Git is not run in another folder of the agent's choosing.
		sent, goes := protocol.Push{Remote: push.Remote, Unknown: true}, true
		if push.Dir == root && !push.AfterChanges {
			sent, goes = workspace.Outgoing(ctx, e.repo.Git(), push.Remote, push.Sources, e.ledger.Secrets)
		}
		if goes {
			all = append(all, sent)
		}
	}
	return all
}
