package swarm

import (
	"context"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
)

// sharedThread is how far a thread is on the board.
type sharedThread struct {
	mu sync.Mutex
	// records counts every machine's, and seq is the last post of this machine's.
	records, seq int64
	opened       bool
}

// shareThread puts a thread's new posts on the board, for the user to read on any machine. The feed stays here.
func (h *host) shareThread(ctx context.Context, address string, folder project.Project) error {
	if h.fleet == nil {
		return nil
	}
	known, _ := h.fleet.threads.LoadOrStore(address, new(sharedThread))
	t, log := known.(*sharedThread), h.fleet.Thread(address)
	t.mu.Lock()
	defer t.mu.Unlock()
	catchUp := func() error {
		return log.After(ctx, t.records, func(n int64, shared place.SharedPost) error {
			if t.records = n; shared.Host == h.name {
				t.seq = shared.Post.Seq
			}
			return nil
		})
	}
	var err error
	if !t.opened {
		err = catchUp()
		t.opened = err == nil
	}
	readErr := journal.ReadAfter(folder.ThreadPath(), t.seq, func(post protocol.Post) bool {
		post.Text, post.Action = h.withhold(post.Text), h.withhold(post.Action)
		for err == nil && t.seq < post.Seq {
			var stored bool
			if stored, err = log.Append(ctx, t.records+1, place.SharedPost{Host: h.name, Post: post}); stored {
				t.records, t.seq = t.records+1, post.Seq
			} else if err == nil {
				err = catchUp()
			}
		}
		return err == nil
	})
	if err != nil {
		return err
	}
	return readErr
}

func (h *host) withhold(text string) string { return handoff.Withhold(text, h.Env) }

// discreet is an act as other machines may see it: without the secrets that an agent or a check let slip.
func (h *host) discreet(act protocol.Act) protocol.Act {
	if h.fleet == nil {
		return act
	}
	act.Report = h.withhold(act.Report)
	letter := func(l *protocol.Letter) { l.Text, l.Assumption = h.withhold(l.Text), h.withhold(l.Assumption) }
	act.Notify, act.Ask = edited(act.Notify, letter), edited(act.Ask, letter)
	act.Reply = edited(act.Reply, func(r *protocol.Reply) { r.Text = h.withhold(r.Text) })
	act.Escalate = edited(act.Escalate, func(e *protocol.Escalation) { e.Text = h.withhold(e.Text) })
	act.Exit = edited(act.Exit, func(e *protocol.LaneExit) { e.Blocked = h.withhold(e.Blocked) })
	act.MergeStep = edited(act.MergeStep, func(s *protocol.MergeStep) { s.Text = h.withhold(s.Text) })
	act.LeadDown = edited(act.LeadDown, func(d *protocol.LeadDown) { d.Why = h.withhold(d.Why) })
	act.Decide = edited(act.Decide, func(d *protocol.Decision) {
		d.Choice, d.Why, d.Reverse = h.withhold(d.Choice), h.withhold(d.Why), h.withhold(d.Reverse)
	})
	return act
}

// edited changes a copy.
func edited[T any](original *T, edit func(*T)) *T {
	if original == nil {
		return nil
	}
	changed := *original
	edit(&changed)
	return &changed
}
