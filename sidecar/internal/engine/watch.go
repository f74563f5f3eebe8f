package engine

import (
	"context"
	"sync/atomic"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/rules"
)

// longStep is how long an agent may have worked before its next act has its account checked.
const longStep = 20 * time.Minute

// watch follows a turn's account and context. It has no timer: it checks them when the agent's program reports something.
type watch struct {
	// due is the handoff that the agent has been asked to write a packet for. The turn's mu guards it.
	due *protocol.AccountHandoff
	// context is in percent, and checked in Unix seconds.
	context, checked atomic.Int64
	checkDue         alarm.Wakeup
}

// watchCapacity tells the agent, once, if it should hand off or stop.
func (t *turn) watchCapacity() {
	if t.launch.ForPacket || t.independent() {
		return
	}
	var warning string
	for warning == "" {
		if alarm.Await(t.life, t.watch.checkDue) != nil {
			return
		}
		warning = t.capacityWarning(t.life)
	}
	select {
	case t.listening.interjections <- agent.Interjection{Text: warning}:
	case <-t.life.Done():
	}
}

func (t *turn) capacityWarning(ctx context.Context) string {
	t.watch.checked.Store(time.Now().Unix())
	config, filled := t.team.Config, float64(t.watch.context.Load())
	if rules.Short(t.readAccount(ctx, t.settings)) {
		// A reading can be slow, so the pool's are taken before the agent's tools are kept waiting.
		t.machine.Survey(ctx, t.pool, capacity.Policy{})
	} else if filled < config.ContextHandoffPercent {
		return ""
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if ctx.Err() != nil || t.state.InTurn() != nil {
		return ""
	}
	room := t.findRoom(ctx, t.launch.Name, t.settings)
	if handoff, due := t.state.HandoffDue(t.launch.Name, config, room, filled); due {
		t.watch.due = &handoff
		t.Note("%s is asked to hand off, because %s.", t.launch.Name, handoff.Why)
		return t.prompts.AskForPacket(handoff, true)
	}
	if room.Own.Bar != "" {
		t.Note("%s is asked to end its turn, as @%s is spent: %s.", t.launch.Name, room.Own.Account, room.Own.Reason)
		return t.prompts.AskToStop(room.Own)
	}
	return ""
}

func (g *watch) agentActed() {
	if time.Since(time.Unix(g.checked.Load(), 0)) > longStep {
		g.checkDue.Send()
	}
}

func (g *watch) contextFilled(percent float64) {
	g.context.Store(int64(percent))
	g.checkDue.Send()
}

func (t *turn) keepReading(reading protocol.Reading) {
	if err := t.machine.Record(t.accountOf(t.settings), reading); err != nil {
		t.Warn("Cannot keep the reading of @%s: %v", t.launch.Account, err)
	}
	t.watch.checkDue.Send()
}
