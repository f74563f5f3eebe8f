package claude

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const (
	maxEventBytes = 16 << 20
	// outboxSize lets Claude Code's output be read while it is slow to take input.
	outboxSize = 256
)

// launch runs Claude Code once, and returns when it is gone.
func launch(ctx context.Context, attempt *agent.Attempt) error {
	ctx, end := attempt.WithGrace(ctx, agent.Grace)
	defer end(nil)
	child, err := attempt.Start(ctx, cli, arguments(attempt.Turn)...)
	if err != nil {
		return err
	}
	defer child.Close()
	c := newConversation(attempt, child, sync.OnceFunc(func() {
		time.AfterFunc(agent.Grace, func() { end(nil) })
		_ = child.Stdin.Close()
	}))
	var writing sync.WaitGroup
	writing.Go(func() {
		for message := range c.outbox {
			_ = json.NewEncoder(child.Stdin).Encode(message) // A Claude Code that takes no input is exiting, and its exit says why.
		}
	})
	c.open()
	_ = proc.Lines(child.Stdout, maxEventBytes, c.receive) // A child's output has no error but its end.
	c.dismiss()
	close(c.outbox)
	writing.Wait()
	return c.conclude()
}
