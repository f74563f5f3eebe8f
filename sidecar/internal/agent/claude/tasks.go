package claude

import (
	"maps"
	"slices"
	"time"
)

// An agent may stop talking to wait for a background task, whose end wakes it.
// taskWait is how long it may, and wakeWait how long the waking may take.
const (
	taskWait = 10 * time.Minute
	wakeWait = 10 * time.Second
)

// tasks follows the commands and subagents that can outlast a reply.
type tasks struct {
	// running holds every task of the turn, and whether it still runs.
	running map[string]bool
	// idle is set while the agent has stopped talking, but may yet be woken.
	idle *time.Timer
	// giveUp ends the turn.
	giveUp func()
}

func (t *tasks) follow(event systemEvent) {
	ended := event.Subtype == "task_notification" || slices.Contains([]string{"completed", "failed", "killed"}, event.Patch.Status)
	switch {
	case event.Subtype == "task_started" && !event.Ambient:
		t.running[event.TaskID] = true
	case ended && t.running[event.TaskID]:
		t.running[event.TaskID] = false
	default:
		return
	}
	if t.idle != nil {
		t.awaitWaking()
	}
}

// awaitWaking gives up on an agent that has stopped talking, unless a task wakes it in time.
func (t *tasks) awaitWaking() {
	t.stopIdling()
	wait := wakeWait
	if slices.Contains(slices.Collect(maps.Values(t.running)), true) {
		wait = taskWait
	}
	t.idle = time.AfterFunc(wait, t.giveUp)
}

func (t *tasks) stopIdling() {
	if t.idle != nil {
		t.idle.Stop()
		t.idle = nil
	}
}
