package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine/handoff"
)

func (s *scene) machine() capacity.Machine { return capacity.Machine{Home: filepath.Dir(s.Dir)} }

func (s *scene) declare(name string, provider protocol.Provider, metered bool) {
	s.must(s.machine().Add(protocol.Account{Name: name, Provider: provider, Dir: "/profiles/" + name, Metered: metered}))
}

func (s *scene) handoffs() (handoffs []protocol.AccountHandoff) {
	for _, post := range s.thread() {
		if post.AccountHandoff != nil {
			handoffs = append(handoffs, *post.AccountHandoff)
		}
	}
	return handoffs
}

func (s *scene) onlyHandoff() protocol.AccountHandoff {
	s.Helper()
	handoffs := s.handoffs()
	if len(handoffs) != 1 {
		s.Fatalf("want one handoff, got %+v", handoffs)
	}
	return handoffs[0]
}

func (s *scene) leased() (accounts []string) {
	leases, err := s.machine().Leases()
	s.must(err)
	for _, lease := range leases {
		accounts = append(accounts, lease.Account)
	}
	return accounts
}

func used(percent float64) protocol.Reading {
	return protocol.Reading{Windows: []protocol.Window{capacity.NewWindow("5h", percent, time.Now().Add(time.Hour))}}
}

// on is a turn that must be taken on that account.
func on(account string, act func(*actor)) func(*actor) {
	return func(a *actor) {
		if got := a.getenv(protocol.EnvAccount); got != account {
			a.Errorf("the turn is on @%s, want @%s", got, account)
		}
		act(a)
	}
}

func writesPacket(a *actor) {
	a.use("write_packet", args{"step": "halfway through b.txt", "not_verified": []string{"the build"}, "next": []string{"finish b.txt"}})
}

// runsLow leaves a file uncommitted, and hands off when it is told to.
func runsLow(a *actor) {
	a.write("b.txt", "half")
	a.Measured(used(92))
	a.has((<-a.Interjections).Text, "write_packet", "@claude is nearly used up")
	writesPacket(a)
}

// fillsUp posts, and only then is found to be nearly used up.
func fillsUp(a *actor) {
	a.result.Session.ID = "old"
	a.write("b.txt", "half")
	a.post("work_done", "builder")
	a.Measured(used(92))
}

func TestCriticalAccountHandsOffInMidTurnToAnotherProvider(t *testing.T) {
	s := newScene(t, "")
	s.files["participants/builder.md"] = "---\nprovider: claude\nmodel: opus\n---\nYou build."
	s.must(s.Confirm(s.files))
	s.send("Mind the tabs.")
	state := s.play(protocol.AwaitingUser,
		builder(on("claude", func(a *actor) {
			a.result.Session.ID = "old"
			a.refused("write_packet", args{"next": []string{"x"}}, "no handoff is due")
			runsLow(a)
			a.refused("post", args{"kind": "say", "text": "x"}, "turn is over")
		})),
		builder(on("codex", func(a *actor) {
			if a.provider != protocol.Codex || a.Model != "" || a.Dir != s.Project.Root || a.Session.ID != "" || !slices.Equal(a.leased(), []string{"codex"}) {
				t.Errorf("the successor runs on %s, leasing %v, as %+v", a.provider, a.leased(), a.Turn)
			}
			a.has(a.Prompt, "You are taking over", "> - finish b.txt", "run these again:\n> - the build", "> Mind the tabs.", "Read #1 in full")
			a.has(a.sh("git status --porcelain"), "?? b.txt")
			a.post("work_done", "builder")
		})),
		builder(on("codex", func(a *actor) { a.lacks(a.Prompt, "taking over"); asks(a) })))

	h := s.onlyHandoff()
	packet, err := handoff.Read(h.Packet)
	s.must(err)
	if !h.Accepted || h.IntentMissing || h.Reason != protocol.ReasonCapacityCritical || packet.From.Capacity != "capacity=critical 8% @claude" ||
		!slices.Equal(packet.Dirty, []string{"b.txt"}) || packet.Head != s.sh("git rev-parse HEAD") || packet.Branch != s.sh("git branch --show-current") {
		t.Errorf("got %+v with %+v", h, packet)
	}
	s.has(s.read(handoff.AcceptancePath(h.Packet)), `"profile": "codex"`)
	if len(s.leased()) > 0 || state.Members["builder"].Silent > 0 {
		t.Errorf("leases %v, state %+v", s.leased(), state.Members)
	}
}

func TestAccountFoundCriticalBetweenTurnsGetsATurnForItsPacket(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(fillsUp),
		builder(on("claude", func(a *actor) {
			a.has(a.Session.ID+a.Prompt, "old", "This turn is only for that")
			a.refused("post", args{"kind": "say", "text": "x"}, "write_packet")
			a.refused("write_packet", args{"next": []string{"use ghp_" + strings.Repeat("a1", 18)}}, "like a secret")
			writesPacket(a)
		})),
		builder(on("codex", asks)))
	s.lacks(s.read(s.onlyHandoff().Packet)+s.read(s.JournalPath()), "ghp_")
}

func TestIntentIsMarkedMissingWhenTheAgentCannotWriteIt(t *testing.T) {
	for name, act := range map[string]func(*actor){
		"silent": isSilent, "dead": fails(agent.Crashed, 0), "refused": fails(agent.UsageLimit, time.Hour),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			s.play(protocol.AwaitingUser, builder(fillsUp), builder(on("claude", act)),
				builder(on("codex", func(a *actor) { a.has(a.Prompt, "intent is missing"); a.lacks(a.Prompt, "without a post"); asks(a) })))
			if h := s.onlyHandoff(); !h.IntentMissing || !h.Accepted {
				t.Errorf("got %+v", h)
			}
		})
	}
}

func TestCriticalAccountWorksOnWhenItsOnlySuccessorIsLeased(t *testing.T) {
	s := newScene(t, "")
	s.declare("outsider", protocol.Codex, false)
	lease, err := s.machine().Lease(protocol.Account{Name: "codex"}, "another run")
	s.must(err)
	defer lease.Release()
	s.play(protocol.AwaitingUser, builder(fillsUp), builder(on("claude", asks)))
}

func TestAgentWithNoSuccessorIsToldToStopAtTheWeeklyReserve(t *testing.T) {
	s := newAloneScene(t, "")
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.Measured(protocol.Reading{Windows: []protocol.Window{capacity.NewWindow("7d", 96, time.Now().Add(time.Hour))}})
		a.has((<-a.Interjections).Text, "weekly reserve", "`post`")
		asks(a)
	}))
}

func TestFullContextHandsOffToAFreshSessionOnTheSameAccount(t *testing.T) {
	s := newScene(t, "")
	fresh := func(act func(*actor)) cue {
		return builder(on("claude", func(a *actor) {
			if a.Session.ID != "" {
				t.Errorf("resumed %q", a.Session.ID)
			}
			a.result.Session.ID = "full"
			act(a)
		}))
	}
	s.play(protocol.AwaitingUser,
		fresh(func(a *actor) { a.ContextFilled(61); a.has((<-a.Interjections).Text, "61% full"); writesPacket(a) }),
		fresh(func(a *actor) { a.write("b.txt", "x"); a.post("work_done", "builder"); a.result.ContextPercent = 70 }),
		builder(writesPacket), fresh(asks))
	if all := s.handoffs(); len(all) != 2 || all[1].Reason != protocol.ReasonContextPressure || all[0].Packet == all[1].Packet {
		t.Errorf("got %+v", all)
	}
}

func TestPacketIsAcceptedOnlyIfNothingChangedWhileTheRunWasDown(t *testing.T) {
	for mismatch, change := range map[string]func(*scene){
		"": func(s *scene) {
			s.must(s.machine().Record(protocol.Account{Name: "claude", Provider: protocol.Claude}, used(0)))
		},
		"the head commit was":   func(s *scene) { s.sh("git commit -q --allow-empty -m more") },
		"the branch was":        func(s *scene) { s.sh("git branch -m other") },
		"newly uncommitted":     func(s *scene) { s.write("c.txt", "new") },
		"no longer uncommitted": func(s *scene) { s.sh("rm b.txt") },
		"cannot be read":        func(s *scene) { s.must(os.RemoveAll(s.HandoffDir())) },
		"the contract": func(s *scene) {
			s.files["goal.md"] = "Something else."
			s.must(s.Confirm(s.files))
		},
	} {
		t.Run(mismatch, func(t *testing.T) {
			s := newScene(t, "")
			s.play(protocol.Paused, builder(func(a *actor) { a.request(protocol.Request{Kind: protocol.RequestPause}); runsLow(a) }))
			change(s)
			head := s.sh("git rev-parse HEAD")
			s.play(protocol.AwaitingUser, builder(on("codex", func(a *actor) { a.has(a.Prompt, mismatch); asks(a) })))
			h := s.onlyHandoff()
			_, err := os.Stat(handoff.AcceptancePath(h.Packet))
			if want := mismatch == ""; h.Accepted != want || (err == nil) != want || !want && len(h.Mismatches) != 1 {
				t.Errorf("got %+v; its record: %v", h, err)
			}
			if s.sh("git rev-parse HEAD") != head {
				t.Error("a baseline was made while the packet was unaccepted")
			}
		})
	}
}
