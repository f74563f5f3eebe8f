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
	// dismissed is closed, by dismiss, once there is nothing more to say to it.
	dismissed chan struct{}
	dismiss   func()
}

// launch runs Claude Code once, and returns when it is gone.
func launch(ctx context.Context, turn agent.Turn) agent.Attempt {
	child, err := proc.Start(proc.Spec{Argv: cli.Command(turn.Program, arguments(turn)...), Dir: turn.Dir, Env: turn.Env})
	if err != nil {
		return agent.Attempt{Result: agent.Result{Session: turn.Session}, Failure: cli.StartFailure(turn.Program, err)}
	}
	defer child.Close()
	turn.Started(child.Process)

	p := &process{child: child, outbox: make(chan object, outboxSize), dismissed: make(chan struct{})}
	p.dismiss = sync.OnceFunc(func() { close(p.dismissed) })
	var running sync.WaitGroup
	running.Go(p.write)
	running.Go(func() { p.watch(ctx, turn.Posted) })

	talk := newConversation(turn, p)
	talk.open()
	if err := proc.Lines(child.Stdout, maxEventBytes, talk.receive); err != nil {
		talk.warn("Could not read from Claude Code: " + err.Error())
	}
	p.dismiss()
	close(p.outbox)
	running.Wait()
	return talk.conclude()
}

// write ignores errors: a Claude Code that takes no input is exiting, and its exit says why.
func (p *process) write() {
	encoder := json.NewEncoder(p.child.Stdin)
	for message := range p.outbox {
		_ = encoder.Encode(message)
	}
}

// watch returns when the process is gone, and ends it if it outstays the turn.
func (p *process) watch(ctx context.Context, posted <-chan struct{}) {
	defer p.child.End()
	dismissed := p.dismissed
	var overdue <-chan time.Time
	for {
		select {
		case <-posted:
			posted = nil
		case <-dismissed:
			dismissed = nil
			_ = p.child.Stdin.Close()
		case <-overdue:
			return
		case <-ctx.Done():
			return
		case <-p.child.Done():
			return
		}
		if overdue == nil {
			overdue = time.After(agent.Grace)
		}
	}
}
