package engine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
)

func TestMessageReachesTheThreadOnceAtTheNextBoundary(t *testing.T) {
	s := newScene(t, "")
	var sent protocol.Request
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) {
			sent = a.request(protocol.Request{Kind: protocol.RequestMessage, Text: "hello", To: "builder"})
			a.post("handoff", "reviewer")
		}),
		builder(func(a *actor) { a.has(a.Prompt, "the user wrote to you", "> hello"); asks(a) }))

	// As if the daemon had died between storing the message and removing its file.
	data, _ := json.Marshal(sent)
	s.must(os.WriteFile(filepath.Join(s.InboxDir(), sent.ID+".json"), data, 0o600))
	s.play(protocol.AwaitingUser)
	if thread := s.thread(); len(thread) != 3 || thread[1].From != protocol.User {
		t.Errorf("thread = %+v", thread)
	}
}

func TestMalformedRequestIsKeptAsideAndTheRunGoesOn(t *testing.T) {
	s := newScene(t, "")
	s.request(protocol.Request{Kind: protocol.RequestApprove, Item: "g9"})
	s.must(os.WriteFile(filepath.Join(s.InboxDir(), "1.json"), []byte("{oops"), 0o600))
	s.play(protocol.AwaitingUser, builder(asks))
	s.has(s.read(filepath.Join(s.InboxDir(), "1.json.malformed")), "{oops")
	s.has(s.read(s.FeedPath()), "no gate is open", "1.json.malformed")
}

func TestPauseWaitsForTheTurnAndResumeWithdrawsIt(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.Paused,
		builder(func(a *actor) {
			a.request(protocol.Request{Kind: protocol.RequestPause})
			a.request(protocol.Request{Kind: protocol.RequestResume})
			a.post("say", "")
		}),
		reviewer(func(a *actor) { a.request(protocol.Request{Kind: protocol.RequestPause}); a.post("say", "") }))
	s.play(protocol.AwaitingUser, builder(asks))
}

func TestStopEndsTheTurnNowAndKeepsItsFiles(t *testing.T) {
	s := newScene(t, "")
	state := s.play(protocol.Idle, builder(func(a *actor) {
		a.write("a.txt", "half\n")
		a.request(protocol.Request{Kind: protocol.RequestStop})
		<-a.ctx.Done()
	}))
	if state.Members["builder"].Silent != 0 || s.sh("cat a.txt") != "half" {
		t.Errorf("builder = %+v, a.txt = %q", state.Members["builder"], s.sh("cat a.txt"))
	}
	s.play(protocol.AwaitingUser, builder(earns("files", "")), builder(asks))
}

func TestWaitIsFollowedByItsAuthor(t *testing.T) {
	s := newScene(t, `{"waitBaseSec": 0.2}`)
	s.play(protocol.AwaitingUser,
		builder(posts("wait", "")),
		builder(func(a *actor) { a.has(a.Prompt, "your wait is over"); asks(a) }))
	if thread := s.thread(); thread[1].TS.Sub(thread[0].TS.Time).Seconds() < 0.2 {
		t.Errorf("the wait was cut short: %+v", thread)
	}
}

func TestMessageEndsAWaitEarly(t *testing.T) {
	s := newScene(t, `{"waitBaseSec": 800}`)
	changed, err := journal.Watch(t.Context(), s.Dir)
	s.must(err)
	go func() {
		for range changed {
			if state, _ := ledger.Read(s.Run); state.Status == protocol.Waiting {
				s.send("CI is green")
				return
			}
		}
	}()
	s.play(protocol.AwaitingUser, builder(posts("wait", "")), builder(asks))
}

func TestGateStopsTheRunAndItsVerdictGoesToTheDeclarer(t *testing.T) {
	s := newScene(t, `{"gateAutoDeny": ["npm publish"]}`)
	gate := func(action string) cue {
		return builder(func(a *actor) {
			a.write("a.txt", "uncommitted\n")
			a.use("post", args{"kind": "gate", "text": "May I?", "action": action, "handoff": "reviewer"})
		})
	}
	s.play(protocol.Gated, gate("npm publish"), gate("git push"))
	s.has(s.thread()[1].Text, "denied by gateAutoDeny")
	head := s.sh("git rev-parse HEAD")

	s.send("yes, approved")
	s.play(protocol.Gated, builder(func(a *actor) { a.has(a.Prompt, "Gate g3 is still open"); a.post("say", "") }))

	s.request(protocol.Request{Kind: protocol.RequestApprove, Item: "g3"})
	s.play(protocol.AwaitingUser, builder(func(a *actor) { a.has(a.Prompt, "Gate g3 approved by the user"); asks(a) }))
	if s.sh("git rev-parse HEAD") != head {
		t.Error("a baseline moved HEAD under an open gate")
	}
}

func TestNoticeDoesNotEndTheTurnAndItsAnswerComesBack(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) {
			a.has(a.use("tell_user", args{"text": "The key expires."}), "n1")
			a.refused("tell_user", args{"text": "again"}, "already")
			a.request(protocol.Request{Kind: protocol.RequestAnswer, Item: "n1", Text: "Renewed."})
			a.post("handoff", "reviewer")
		}),
		reviewer(posts("handoff", "builder")),
		builder(func(a *actor) { a.has(a.Prompt, "> The key expires.", "> Renewed."); asks(a) }))
}

func TestOnlyAConfirmedGoalReachesTheTeam(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.Completed,
		builder(func(a *actor) { a.write(".autodev/goal.md", "Do nothing."); a.post("done", "") }),
		audit(func(a *actor) { a.has(a.Brief, "Make a.txt say two."); accepts(a) }))
	s.play(protocol.Completed)

	s.files["goal.md"] = "Make a.txt say three."
	s.must(s.Confirm(s.files))
	s.play(protocol.AwaitingUser, reviewer(func(a *actor) {
		a.has(a.Brief+a.Prompt, "say three", "The user changed the goal")
		asks(a)
	}))
}
