package engine_test

import (
	"slices"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

func (s *scene) queued() int {
	requests, _, err := s.Inbox().List()
	s.must(err)
	return len(requests)
}

func (s *scene) wantNotRead(want ...int64) {
	s.Helper()
	state, err := ledger.Read(s.Run)
	if s.must(err); !slices.Equal(state.NotRead, want) {
		s.Errorf("not read: %v, want %v", state.NotRead, want)
	}
}

func TestMessageIsStoredAsReadOnlyOnceTheProviderTakesIt(t *testing.T) {
	s := newScene(t, "")
	s.listens = true
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) {
			a.use("tell_user", args{"text": "The key expires."})
			a.request(protocol.Request{Kind: protocol.RequestMessage, Text: "Be strict.", To: "reviewer"})
			a.send("Drop the option.")
			a.request(protocol.Request{Kind: protocol.RequestAnswer, Item: "n1", Text: "Renewed."})
			message, answer := <-a.Interjections, <-a.Interjections
			a.has(message.Text, "written to you", "> Drop the option.")
			a.has(answer.Text, "answered notice n1", "> Renewed.")
			if a.queued() != 3 {
				t.Error("a message left the inbox before it was taken")
			}
			message.Taken()
			message.Taken()
			answer.Taken()
			if thread := a.thread(); a.queued() != 1 || len(thread) != 3 || thread[1].ReadBy != "builder" || thread[2].ReadBy != "builder" {
				t.Errorf("%d queued, and the thread is %+v", a.queued(), thread)
			}
			a.post("say", "")
		}),
		reviewer(func(a *actor) {
			a.has(a.Prompt, "> Drop the option.", "> Be strict.")
			a.wantNotRead(5)
			a.Emit(protocol.Event{Type: protocol.EventThinking, Text: "Strict, then."})
			a.wantNotRead()
			asks(a)
		}))
}

// Codex may take one before its model has said a word.
func TestMessageInThePromptIsReadNoLaterThanOneThatFollowsIt(t *testing.T) {
	s := newScene(t, "")
	s.listens = true
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) {
			a.request(protocol.Request{Kind: protocol.RequestMessage, Text: "Be strict.", To: "reviewer"})
			a.post("say", "")
		}),
		reviewer(func(a *actor) {
			a.send("And brief.")
			a.wantNotRead(2)
			(<-a.Interjections).Taken()
			a.wantNotRead()
			asks(a)
		}))
}

func TestDoneThatRacesWithAMessageDoesNotEndTheRun(t *testing.T) {
	s := newScene(t, "")
	s.listens = true
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) {
			a.send("One more thing.")
			a.refused("post", args{"kind": "done", "text": "Done."}, "the user has just written")
			a.post("done", "") // A provider that never takes it cannot hold the turn for ever.
			(<-a.Interjections).Taken()
		}),
		reviewer(func(a *actor) { a.has(a.Prompt, "> One more thing."); asks(a) }))
	if message := s.thread()[1]; message.From != protocol.User || message.ReadBy != "" {
		t.Errorf("after the done comes %+v", message)
	}
}

func TestMessageReadInMidTurnIsJudgedByNewCriteria(t *testing.T) {
	s := newScene(t, "")
	s.listens = true
	launched, revised := make(chan struct{}, 9), make(chan string, 9)
	s.examinedBy(func(a *actor) {
		launched <- struct{}{}
		a.use("criteria", args{"criteria": []args{{"id": "c1", "text": "a.txt says two"}}})
		revised <- a.Brief + a.Prompt
	})
	s.play(protocol.Idle,
		builder(func(a *actor) {
			<-launched
			a.send("Spell it out.")
			(<-a.Interjections).Taken()
			a.post("done", "")
		}),
		audit(func(a *actor) {
			a.lacks(<-revised, "Spell it out.")
			a.has(<-revised, "Spell it out.")
			a.has(a.Brief+a.Prompt, "Spell it out.")
			a.request(protocol.Request{Kind: protocol.RequestStop})
			<-a.ctx.Done()
		}))
}

func TestSendingNowEndsTheTurnAndKeepsItsWork(t *testing.T) {
	s := newScene(t, `{"maxTurns": 3}`) // The turns that are ended do not count.
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) {
			a.write("a.txt", "half\n")
			a.request(protocol.Request{Kind: protocol.RequestMessage, Text: "Not that way.", Now: true})
			<-a.ctx.Done()
		}),
		builder(func(a *actor) {
			a.has(a.Prompt, "> Not that way.", "The user ended your last turn")
			a.has(a.post("work_done", "builder"), "Credit: files")
		}),
		builder(func(a *actor) { a.lacks(a.Prompt, "The user ended"); a.post("done", "") }),
		audit(func(a *actor) {
			queued := a.request(protocol.Request{Kind: protocol.RequestMessage, Text: "Ask me first.", To: "builder"})
			a.request(protocol.Request{Kind: protocol.RequestSendNow, Item: queued.ID})
			<-a.ctx.Done()
		}),
		builder(func(a *actor) {
			a.has(a.Prompt, "> Ask me first.")
			a.request(protocol.Request{Kind: protocol.RequestSendNow, Item: "one that was read"})
			asks(a)
		}))
}
