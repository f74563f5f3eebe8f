package codex

import (
	"context"

	"autodev/sidecar/internal/agent"
)

// RunWithDeadHook takes a turn whose hook stops being served once the session is open.
func RunWithDeadHook(ctx context.Context, turn agent.Turn) error {
	c := newConversation(turn.Attempt(), defaultRetryLimit)
	c.SessionOpened = func(agent.Session) { _ = c.hook.Close() }
	return c.converse(ctx)
}
