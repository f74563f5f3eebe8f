//go:build unix

package e2e

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
)

// puppet is a scripted model that holds each request until the test answers it.
type puppet struct {
	*testing.T
	requests chan mockmodel.Request
	replies  chan mockmodel.Reply
}

func newPuppet(t *testing.T) puppet {
	return puppet{t, make(chan mockmodel.Request), make(chan mockmodel.Reply)}
}

func (m puppet) script(r mockmodel.Request) mockmodel.Reply {
	select {
	case m.requests <- r:
		select {
		case reply := <-m.replies:
			return reply
		case <-m.Context().Done():
		}
	case <-m.Context().Done():
	}
	return mockmodel.Reply{Hang: true}
}

// next waits for a request, which must have all of parts.
func (m puppet) next(parts ...string) (r mockmodel.Request) {
	m.Helper()
	select {
	case r = <-m.requests:
		for _, part := range parts {
			if !strings.Contains(string(r.Raw), part) {
				m.Fatalf("the model's next request lacks %q; it ends with %+v", part, r.History[len(r.History)-1])
			}
		}
	case <-time.After(patience):
		m.Fatal("the scripted model was never asked")
	}
	return r
}

func (p sumProject) send(args ...string) (receipt protocol.Receipt) {
	if err := json.Unmarshal([]byte(p.autodev(0, append([]string{"send", "--json"}, args...)...)), &receipt); err != nil {
		p.Fatal(err)
	}
	return receipt
}

func TestAMessageReachesARealAgentInMidTurnAndOutlivesAKill(t *testing.T) {
	for _, cli := range gatedProviders {
		t.Run(string(cli.provider), func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			box.Confine()
			p := sumProject{t, box, agenttest.NewRepo(t, box)}
			p.write(".autodev/participants/builder.md", "---\nprovider: "+string(cli.provider)+"\n---\nYou build.\n")
			p.write(".autodev/goal.md", "Add the option.\n")
			p.configure("{}")
			m := newPuppet(t)
			cli.add(box, mockmodel.Start(t, m.script).URL)
			p.autodev(0, "start", "--yes")
			listens := cli.provider != protocol.Gemini

			m.next()
			if got := p.send("Drop the option.").Reach; (got.Reaches == protocol.AtToolCall) != listens || (got.Waits == "") != listens {
				t.Errorf("the sender is told %+v", got)
			}
			if queued := p.status().Queued; len(queued) != 1 {
				t.Fatalf("before the model has it, the queue is %+v", queued)
			}
			m.replies <- mockmodel.Calling(mockmodel.Shell("echo half > a.txt"))
			if listens {
				m.next("Drop the option.")
				m.replies <- mockmodel.Calling(mockmodel.Shell("true"))
			}
			m.next()
			m.replies <- mockmodel.Reply{Hang: true}

			// The provider is given this one too, and never takes it.
			p.send("Keep the old name.")
			if err := syscall.Kill(p.status().PID, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			m.next("Drop the option.", "Keep the old name.")
			readBy := ""
			if listens {
				readBy = "builder"
				p.send("Ask me first.")
				m.replies <- mockmodel.Calling(post("done", "Too soon.", "")) // AutoDev refuses it, or Codex drops it.
				m.next("Ask me first.")
			} else {
				m.replies <- mockmodel.Reply{Hang: true}
				p.send("--now", "Ask me first.")
				m.next("The user ended your last turn", "Ask me first.")
			}
			m.replies <- mockmodel.Calling(post("say", "May I?", "user"))
			p.autodev(3, "run")

			var thread []string
			for _, post := range p.thread() {
				thread = append(thread, post.Text+post.ReadBy)
			}
			if want := "Drop the option." + readBy + "|Keep the old name.|Ask me first." + readBy + "|May I?"; strings.Join(thread, "|") != want {
				t.Errorf("the thread is %q, want %q", thread, want)
			}
			if view := p.status(); len(view.Queued)+len(view.Unread) > 0 {
				t.Errorf("queued %+v, unread %v", view.Queued, view.Unread)
			}
		})
	}
}

func TestAMessageReachesARealLeadAndItsLaneInMidTurnAndOutlivesAKill(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	box.Confine()
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write(".autodev/participants/planner.md", "---\nprovider: claude\nlead: true\n---\nYou lead.\n")
	p.write(".autodev/participants/builder.md", "---\nprovider: codex\n---\nYou build.\n")
	p.write(".autodev/goal.md", "Add the option.\n")
	p.configure(`{"succession": ["planner"]}`) // No lane may have a deputy's account.
	// Each has a model of its own, as a model holds one request at a time.
	lead, lane := newPuppet(t), newPuppet(t)
	box.AddClaude(mockmodel.Start(t, lead.script).URL)
	box.AddCodex(mockmodel.Start(t, lane.script).URL)
	p.autodev(0, "start", "--yes")
	lead.next()
	lead.replies <- mockmodel.Calling(mockmodel.Tool("plan", json.RawMessage(`{"tasks": [{"id": "api", "brief": "Add it."}]}`)))
	lead.next()
	lane.next()

	if got := p.autodev(1, "send", "--to", "api", "Drop the option."); !strings.Contains(got, "every lane hears") {
		t.Errorf("a message to a lane is refused with %q", got)
	}
	p.send("Drop the option.")
	if queued := p.status().Queued; len(queued) != 1 || queued[0].Reader != "planner" {
		t.Fatalf("before the lead has it, the queue is %+v", queued)
	}
	lead.replies <- mockmodel.Calling(mockmodel.Shell("true"))
	lead.next("Drop the option.")
	lead.replies <- mockmodel.Calling(mockmodel.Shell("true"))
	lead.next()
	if queued := p.status().Queued; len(queued) != 0 {
		t.Fatalf("once the lead has read it, the queue is %+v", queued)
	}
	lane.replies <- mockmodel.Calling(post("done", "Too soon.", ""))
	lane.next("Drop the option.")

	lead.replies <- mockmodel.Reply{Hang: true}
	lane.replies <- mockmodel.Reply{Hang: true}
	p.send("--now", "Leave the database alone.")
	for _, m := range []puppet{lead, lane} {
		m.next("The user ended your last turn", "Leave the database alone.")
		m.replies <- mockmodel.Reply{Hang: true}
	}

	p.send("Keep the old name.")
	if err := syscall.Kill(p.status().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	lead.next("Drop the option.", "Leave the database alone.", "Keep the old name.")
	if prompt := lane.next("Drop the option.", "Leave the database alone.").Prompt(); strings.Count(prompt, "Drop the option.") > 1 {
		t.Errorf("the lane is told it twice:\n%s", prompt)
	}
	var thread []string
	for _, post := range p.thread() {
		thread = append(thread, post.Text+post.ReadBy)
	}
	if want := "Drop the option.planner|Leave the database alone.|Keep the old name."; strings.Join(thread, "|") != want {
		t.Errorf("the thread is %q, want %q", thread, want)
	}
}
