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

// process is one running Claude Code.
type process struct {
	child  *proc.Child
	outbox chan object
	// dismiss tells it that there is nothing more to say, and ends it if it has not exited within agent.Grace.
	dismiss func()
}

// launch runs Claude Code once, and returns when it is gone.
func launch(ctx context.Context, turn agent.Turn) agent.Attempt {
	child, err := turn.Start(cli, arguments(turn)...)
	if err != nil {
		return agent.Attempt{Result: agent.Result{Session: turn.Session}, Failure: cli.StartFailure(turn.Program, err)}
	}
	defer child.Close()
	live, end := turn.WithGrace(ctx, agent.Grace)
	defer end(nil)
	context.AfterFunc(live, child.End)

	p := &process{child: child, outbox: make(chan object, outboxSize)}
	p.dismiss = sync.OnceFunc(func() {
		time.AfterFunc(agent.Grace, func() { end(nil) })
		_ = child.Stdin.Close()
	})
	var writing sync.WaitGroup
	writing.Go(p.write)

	talk := newConversation(turn, p)
	talk.open()
	if err := proc.Lines(child.Stdout, maxEventBytes, talk.receive); err != nil {
		talk.warn("Could not read from Claude Code: " + err.Error())
	}
	p.dismiss()
	close(p.outbox)
	writing.Wait()
	return talk.conclude()
}

// write ignores errors: a Claude Code that takes no input is exiting, and its exit says why.
func (p *process) write() {
	encoder := json.NewEncoder(p.child.Stdin)
	for message := range p.outbox {
		_ = encoder.Encode(message)
	}
}
