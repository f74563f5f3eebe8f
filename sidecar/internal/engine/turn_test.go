package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/tools"
)

func TestTurnEndsAtItsFirstAcceptedPost(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.refused("post", args{"kind": "shout", "text": "x"}, `unknown kind "shout"`)
		a.refused("post", args{"kind": "say"}, `"text" is missing`)
		a.refused("post", args{"kind": "say", "text": 7}, `"text" must be a string`)
		a.refused("post", args{"kind": "say", "text": "x", "to": "user"}, `unknown argument "to"; post takes kind, text, handoff, action`)
		a.refused("post", args{"kind": "say", "text": strings.Repeat("x", 300_000)}, "300000 bytes")
		a.refused("verdict", args{"accept": true, "text": "x"}, "this turn's tools are")
		a.use("post", args{"kind": "say", "text": "first", "handoff": "@User", "action": nil})
		select {
		case <-a.Posted:
		default:
			t.Error("the provider was not told of the post")
		}
		a.refused("post", args{"kind": "say", "text": "second"}, "your turn is over")
		a.refused("remember", args{"text": "late"}, "your turn is over")
	}))
	if thread := s.thread(); len(thread) != 1 || thread[0].Text != "first" {
		t.Errorf("thread = %+v", thread)
	}
	s.has(s.read(s.ThreadPath()), `{"seq":1,"from":"builder","kind":"say","text":"first","handoff":"user","ts":"`)
}

func TestTokenIsGoodForOneTurn(t *testing.T) {
	s := newScene(t, "")
	var earlier string
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) { earlier = a.getenv(protocol.EnvToken); a.post("say", "") }),
		reviewer(func(a *actor) {
			for _, token := range []string{earlier, "", "short"} {
				if _, err := tools.Call(t.Context(), a.getenv(protocol.EnvSocket), token, "read_thread", nil); err == nil {
					t.Errorf("the token %q was let in", token)
				}
			}
			asks(a)
		}))
}

func TestOnlyPostsReachTheThreadAndAllReachesTheFeed(t *testing.T) {
	s := newScene(t, "")
	state := s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.Emit(protocol.Event{Type: protocol.EventThinking, Text: "pondering"})
		a.result.Usage = protocol.Usage{InputTokens: 10, OutputTokens: 5, CostUSD: 0.5}
		asks(a)
	}))
	s.lacks(s.read(s.ThreadPath()), "pondering")
	s.has(s.read(s.FeedPath()), `"from":"builder","text":"pondering"`, `"text":"a scripted say"`, `"text":"longest-silent"`)
	if spent := state.Spent["builder"]; spent.Turns != 1 || spent.Tokens() != 15 || spent.CostUSD != 0.5 {
		t.Errorf("spent = %+v", spent)
	}
}

func TestTurnWithoutAPostSeesTheSamePostsAgain(t *testing.T) {
	s := newScene(t, "")
	s.send("use tabs")
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) { a.has(a.Prompt, "> use tabs") }),
		builder(func(a *actor) { a.has(a.Prompt, "> use tabs", "ended without a post"); a.post("say", "") }),
		reviewer(posts("handoff", "builder")),
		builder(func(a *actor) { a.lacks(a.Prompt, "use tabs"); a.has(a.Prompt, "#3 reviewer handoff"); asks(a) }))
}

func TestThreeSilentTurnsPauseTheRunUntilItIsStarted(t *testing.T) {
	s := newScene(t, "")
	state := s.play(protocol.Paused, builder(isSilent), builder(isSilent), builder(isSilent))
	s.has(state.Reason, "builder")
	s.play(protocol.AwaitingUser, builder(isSilent), builder(asks))
}

func TestProviderFailurePausesWithItsMessageAndIsNoSilentTurn(t *testing.T) {
	s := newScene(t, "")
	state := s.play(protocol.Paused, builder(func(a *actor) {
		a.failure = &agent.Failure{Kind: agent.Unusable, Message: "It stopped early", Fix: "claude doctor"}
	}))
	s.has(state.Reason, "builder", "It stopped early", "claude doctor")
	if silent := state.Members["builder"].Silent; silent != 0 {
		t.Errorf("%d silent turns", silent)
	}
}

func TestSessionIsResumedUntilTheBriefChanges(t *testing.T) {
	s := newScene(t, "")
	var brief string
	resuming := func(id string) cue {
		return builder(func(a *actor) {
			if a.Session.ID != id {
				t.Errorf("resumed %q, want %q", a.Session.ID, id)
			}
			if id != "" && !strings.HasPrefix(a.Brief, brief) {
				t.Error("the brief is not byte-stable")
			}
			brief, a.result.Session.ID = a.Brief, "s1"
			asks(a)
		})
	}
	s.play(protocol.AwaitingUser, resuming(""))
	s.send("go on")
	s.play(protocol.AwaitingUser, resuming("s1"))

	s.files["participants/builder.md"] += " Carefully."
	s.must(s.Confirm(s.files))
	s.send("go on")
	s.play(protocol.AwaitingUser, resuming(""))

	s.must(os.WriteFile(s.SessionsPath(), []byte("{torn"), 0o600))
	s.send("go on")
	s.play(protocol.AwaitingUser, resuming(""))
}

func TestOldMessagesArriveWholeAndOldPostsAsACount(t *testing.T) {
	s := newScene(t, "")
	for i := 1; i <= 20; i++ {
		s.send(fmt.Sprintf("message %d.", i))
	}
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.has(a.Prompt, "> message 5.", "> message 20.", "4 messages from the user", `read_thread {"after":0,"limit":12}`)
		a.lacks(a.Prompt, "message 4.")
		a.has(a.use("read_thread", args{"after": 0, "limit": 12}), "> message 1.", "> message 12.", `Later: read_thread {"after":12}`)
		a.has(a.use("read_thread", args{"before": 3}), "> message 2.", `Later: read_thread {"after":2}`)
		a.has(a.use("read_thread", nil), `Earlier: read_thread {"before":11}`, "end of the thread")
		a.has(a.use("read_thread", args{"after": 99}), "The thread has 20 posts")
		asks(a)
	}))
}

func TestUnknownHandoffIsIgnoredWithOneWarning(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) { a.has(a.post("handoff", "ghost"), "names no participant") }),
		reviewer(isSilent), reviewer(asks))
	if n := strings.Count(s.read(s.FeedPath()), `"type":"warning","text":"The handoff to \"ghost\"`); n != 1 {
		t.Errorf("%d warnings", n)
	}
}

func TestMemoryIsCreatedAndKeptThroughTheTools(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.has(a.Brief, ".autodev/memory.md")
		id := func(reply string) string { return strings.TrimSuffix(strings.TrimPrefix(reply, "Remembered as "), ".") }
		kept, dropped := id(a.use("remember", args{"text": "tabs"})), id(a.use("remember", args{"text": "dead end"}))
		a.use("revise", args{"id": kept, "text": "spaces"})
		a.use("forget", args{"id": dropped})
		a.refused("forget", args{"id": "nonesuch"}, "nonesuch")
		asks(a)
	}))
	memory := s.read(s.Project.MemoryPath())
	s.has(memory, "spaces")
	s.lacks(memory, "dead end")
}
