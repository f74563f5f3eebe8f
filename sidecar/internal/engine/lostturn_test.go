package engine_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/capacity"
)

func newAloneScene(t *testing.T, config string) *scene {
	s := newScene(t, config)
	delete(s.files, "participants/reviewer.md")
	s.must(s.Confirm(s.files))
	return s
}

// fails loses the turn. If resetsIn is zero, the provider names no reset.
func fails(kind agent.FailureKind, resetsIn time.Duration) func(*actor) {
	return func(a *actor) {
		failure := &agent.Failure{Kind: kind, Message: "a scripted " + string(kind)}
		if kind == agent.LoginNeeded {
			failure.Fix = string(a.provider) + " login"
		}
		if resetsIn != 0 {
			failure.ResetsAt = time.Now().Add(resetsIn)
		}
		a.failure = failure
	}
}

func TestRefusedWorkNeverMovesToAnotherSubscriptionOfItsProvider(t *testing.T) {
	s := newScene(t, `{"pool": ["second"], "maxLimitWaitHours": 1}`)
	s.declare("second", protocol.Claude, false)
	s.declare("key", protocol.Claude, true)
	// Not at once, and not by way of another provider.
	state := s.play(protocol.Paused,
		builder(on("claude", fails(agent.UsageLimit, 3*time.Hour))), builder(on("codex", fails(agent.UsageLimit, 2*time.Hour))),
		reviewer(on("second", posts("handoff", "builder"))))
	if wait := time.Until(state.Until.Time); state.Cause != protocol.CauseCapacity || wait.Round(time.Hour) != 2*time.Hour {
		t.Errorf("got %+v", state.StatusChange)
	}
	s.files["config.json"] = unexamined(`{"pool": ["second", "key"]}`)
	s.must(s.Confirm(s.files))
	s.play(protocol.AwaitingUser, builder(on("key", func(a *actor) { a.has(a.getenv("CLAUDE_CONFIG_DIR"), "key"); asks(a) })))
}

func TestAnotherSpeaksOnceInPlaceOfOneWithNoCapacity(t *testing.T) {
	s := newScene(t, `{"maxLimitWaitHours": 1}`)
	s.declare("second", protocol.Claude, false)
	s.files["participants/reviewer.md"] = "---\nprovider: claude\naccount: second\nwrites: false\n---\nYou review."
	s.must(s.Confirm(s.files))
	s.play(protocol.Paused, builder(fails(agent.UsageLimit, 2*time.Hour)),
		reviewer(on("second", func(a *actor) { a.has(a.Prompt, "no capacity"); a.post("handoff", "builder") })))
	s.send("Any news?")
	s.play(protocol.Paused, reviewer(posts("say", "")))
}

func TestLimitSleepsUntilItsResetAndCountsAgainstNobody(t *testing.T) {
	s := newAloneScene(t, `{"waitBaseSec": 0.01, "maxTalkTurns": 1, "maxAcceptChecks": 1}`)
	var reset time.Time
	limited := func(a *actor) {
		if time.Now().Before(reset) {
			t.Error("a turn was launched before the reset")
		}
		fails(agent.UsageLimit, 30*time.Millisecond)(a)
		reset = time.Now().Add(25 * time.Millisecond)
	}
	s.play(protocol.Completed, builder(limited), builder(limited), builder(limited), builder(posts("done", "")),
		audit(limited), audit(limited), audit(accepts))
	if thread := s.thread(); len(thread) != 2 {
		t.Errorf("got %+v", thread)
	}
}

func TestLimitedAuditMovesToAnotherProviderWithNoPacket(t *testing.T) {
	s := newScene(t, `{"maxAcceptChecks": 1}`)
	s.play(protocol.Completed, builder(posts("done", "")), audit(on("codex", fails(agent.UsageLimit, time.Hour))), audit(on("claude", accepts)))
	if len(s.handoffs()) > 0 {
		t.Errorf("got %+v", s.handoffs())
	}
}

func TestOutageIsRetriedAndThenTreatedAsALimit(t *testing.T) {
	s := newScene(t, `{"waitBaseSec": 0.2}`)
	down := builder(on("claude", fails(agent.Outage, 0)))
	s.play(protocol.AwaitingUser, down, down, down, down, builder(on("codex", asks)))
	s.has(s.read(s.FeedPath()), "builder lost its turn on @claude: a scripted outage")
}

func TestAFailureThatIsNotClassifiedIsRetriedAndNeverSetsAnAccountAside(t *testing.T) {
	s := newScene(t, `{"waitBaseSec": 0.02, "maxLimitWaitHours": 3}`)
	var last time.Time
	delay := 10 * time.Millisecond
	crashes := builder(on("codex", func(a *actor) {
		if time.Since(last) < delay {
			t.Errorf("it was tried again within %s", delay)
		}
		last, delay = time.Now(), 2*delay
		fails(agent.Crashed, 0)(a)
	}))
	state := s.play(protocol.AwaitingUser, builder(fails(agent.UsageLimit, 2*time.Hour)),
		crashes, crashes, crashes, crashes, crashes, builder(on("codex", asks)))
	if len(state.Notices) != 1 {
		t.Fatalf("the notices are %+v", state.Notices)
	}
	s.has(state.Notices[0].Text, "@codex has lost 4 turns in a row", "a scripted crashed")
}

func TestAccountThatNeedsALoginIsSetAsideUntilTheUserStartsTheRun(t *testing.T) {
	s := newScene(t, "")
	state := s.play(protocol.Paused, builder(on("claude", fails(agent.LoginNeeded, 0))), builder(on("codex", fails(agent.LoginNeeded, 0))))
	s.has(state.Reason, "builder", "codex login")
	s.has(state.Notices[0].Text, "@claude is set aside", "claude login")
	s.play(protocol.AwaitingUser, builder(on("codex", asks)))
}

func TestSuccessorThatCannotRunSendsTheWorkBackToWait(t *testing.T) {
	s := newScene(t, `{"maxLimitWaitHours": 1}`)
	state := s.play(protocol.Paused, builder(fails(agent.UsageLimit, 2*time.Hour)), builder(on("codex", fails(agent.NotInstalled, 0))))
	if state.Cause != protocol.CauseCapacity {
		t.Errorf("got %+v", state.StatusChange)
	}
}

func TestTwoFreshSessionsThatOverflowPauseTheRun(t *testing.T) {
	s := newScene(t, "")
	overflowing := func(session string) cue {
		return builder(func(a *actor) {
			if a.Session.ID != session {
				t.Errorf("resumed %q, want %q", a.Session.ID, session)
			}
			a.result.Session.ID = "s"
			fails(agent.ContextOverflow, 0)(a)
		})
	}
	state := s.play(protocol.Paused,
		builder(func(a *actor) { a.result.Session.ID = "s"; a.write("b.txt", "x"); a.post("work_done", "builder") }),
		overflowing("s"), overflowing(""), overflowing(""))
	s.has(state.Reason, "builder ran out of context")
	s.play(protocol.AwaitingUser, builder(func(a *actor) { a.has(a.Prompt, "ran out of context"); asks(a) }))
}

func TestTurnsShareOneReadingOfEachAccount(t *testing.T) {
	s := newScene(t, "")
	var read []string
	s.reader = func(protocol.Team, []string) capacity.Reader {
		return func(_ context.Context, account protocol.Account) (protocol.Reading, error) {
			read = append(read, account.Name)
			return used(10), nil
		}
	}
	s.play(protocol.Completed, builder(posts("say", "")), reviewer(posts("say", "")), builder(posts("done", "")), audit(accepts))
	if got := strings.Join(read, " "); got != "claude codex" {
		t.Errorf("read %s", got)
	}
}
