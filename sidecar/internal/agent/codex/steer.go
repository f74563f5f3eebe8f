package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"autodev/sidecar/internal/agent"
)

// Listens is for agent.Listens.
func (Provider) Listens() bool { return true }

// steering holds the interjections that Codex has been sent, and has yet to add to the thread.
type steering struct {
	mu   sync.Mutex
	sent []agent.Interjection
}

// relayInterjections steers one turn until ctx ends. Codex refuses to steer a turn that is over, so none can start another.
func (c *conversation) relayInterjections(ctx context.Context, turnID string) {
	for count := 0; ; count++ {
		select {
		case <-ctx.Done():
			return
		case <-c.Posted:
			return
		case interjection := <-c.Interjections:
			c.steering.mu.Lock()
			c.steering.sent = append(c.steering.sent, interjection)
			c.steering.mu.Unlock()
			c.link.Send(object{"id": fmt.Sprint("steer-", count), "method": "turn/steer", "params": object{
				"threadId": c.threadID(), "expectedTurnId": turnID, "input": []object{{"type": "text", "text": interjection.Text}},
			}})
		}
	}
}

// taken returns the interjections in a userMessage item. Codex accepts a steer at once,
// but makes that item only as it puts the text in its next request.
func (s *steering) taken(message item) (taken []agent.Interjection) {
	var parts []struct{ Text string }
	_ = json.Unmarshal(message.Content, &parts) // What cannot be read stays queued.
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range parts {
		if i := slices.IndexFunc(s.sent, func(sent agent.Interjection) bool { return sent.Text == part.Text }); i >= 0 {
			taken = append(taken, s.sent[i])
			s.sent = slices.Delete(s.sent, i, i+1)
		}
	}
	return taken
}
