package swarm_test

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/runs"
)

func TestOneCostLimitCoversTheLeadAndEveryLane(t *testing.T) {
	var spending atomic.Int32
	state := newScene(t, project.Files{"config.json": `{"shareLeadAccount": true, "maxCostUsd": 20}`}).play(func(a *actor) {
		if a.role() == protocol.RoleLead {
			a.use("plan", `{"tasks":[{"id":"a","brief":"A."},{"id":"b","brief":"B."}]}`)
			a.post("wait")
			a.result.Usage.CostUSD = 2
			return
		}
		for a.ctx.Err() == nil {
			a.result.Usage.CostUSD++
			spending.Add(1)
			a.Emit(protocol.Event{Type: protocol.EventUsage, Usage: a.result.Usage})
		}
	})
	if state.Status != protocol.Paused || state.Cause != protocol.CauseCost {
		t.Errorf("the run is %s (%s), want it paused for its cost", state.Status, state.Reason)
	}
	// The lead's $2 count only once its turn has ended, and each lane hears of the limit at its next dollar.
	if spent := spending.Load(); spent < 18 || spent > 22 {
		t.Errorf("the lanes spent $%d, want what the lead left of $20", spent)
	}
}

// The review ends just after the packet is written, and the packet's turn lasts until the merge has tried to land.
func TestAMergeWaitsForTheAcceptanceOfTheLeadsPacket(t *testing.T) {
	for name, c := range map[string]struct{ users, mismatch string }{
		"alone":                {"true", ""},
		"with a user's commit": {"git commit -q --allow-empty -m Mine", "the head commit was"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, project.Files{"config.json": `{"shareLeadAccount": true}`, "participants/second.md": "---\nprovider: claude\n---\nYou build."})
			packed := make(chan struct{})
			handOver := sync.OnceFunc(func() {
				_, err := s.log().Append(t.Context(), protocol.Act{From: protocol.User, Successor: &protocol.Seat{Name: "second"}})
				s.check(err)
			})
			state := s.play(func(a *actor) {
				if a.role() == protocol.RoleReview {
					handOver()
					a.await(packed)
				}
				if !strings.Contains(a.Prompt, "AutoDev: hand off now") {
					a.playsAlong()
					return
				}
				a.use("write_packet", `{"step":"Merging.","next":["Finish."]}`)
				agenttest.Shell(t, s.box, s.run.Project.Root, c.users)
				close(packed)
				a.awaitNews("a: (lands once|merged)")
			})
			acceptance := s.log().State().Epochs[1].Acceptance
			if got := strings.Join(acceptance.Mismatches, " "); (got == "") != (c.mismatch == "") || !strings.Contains(got, c.mismatch) {
				t.Errorf("the mismatches are %q, want %q", got, c.mismatch)
			}
			if agenttest.Shell(t, s.box, s.run.Project.Root, "cat a.txt"); state.Status != protocol.Completed {
				t.Errorf("the run is %s (%s), want it completed", state.Status, state.Reason)
			}
		})
	}
}

func TestTheLeadsAccountIsLeasedUnlessLanesMayShareIt(t *testing.T) {
	for config, want := range map[string][]string{`{}`: {"claude"}, `{"shareLeadAccount": true}`: nil} {
		s := newScene(t, project.Files{"config.json": config})
		leased := func() (accounts []string) {
			leases, err := capacity.Machine{Home: filepath.Dir(s.run.Dir)}.Leases()
			s.check(err)
			for _, lease := range leases {
				accounts = append(accounts, lease.Account)
			}
			return accounts
		}
		s.play(func(a *actor) {
			if got := leased(); !slices.Equal(got, want) {
				t.Errorf("with %s, the lead leases %v, want %v", config, got, want)
			}
			a.use("post", `{"kind":"gate","text":"May I?","action":"npm publish"}`)
		})
		if left := leased(); left != nil {
			t.Errorf("a run that has stopped leases %v", left)
		}
	}
}

func TestAStartRemovesTheScratchWorktreesThatAKillLeft(t *testing.T) {
	s := newScene(t, project.Files{"config.json": `{"shareLeadAccount": true}`})
	script := func(a *actor) {
		if a.role() == protocol.RoleLane {
			a.use("post", `{"kind":"gate","text":"May I?","action":"npm publish"}`)
		} else {
			a.playsAlong()
		}
	}
	git := func(args string) string { return agenttest.Shell(t, s.box, s.run.Project.Root, "git worktree "+args) }
	s.play(script)
	git("add -q --detach " + runs.AddedAs(s.run.Project, runs.NewID()).Lane("a").ScratchPath("conflict"))
	before := git("list --porcelain")
	left := []string{s.run.Lane("a").ScratchPath("conflict"), s.run.Lane("archived").ScratchPath("conflict")}
	for _, purpose := range []string{"merge", "merge-99", "checks", "pull", "adopt"} {
		left = append(left, s.run.ScratchPath(purpose))
	}
	for _, path := range left {
		git("add -q --detach " + path)
	}
	s.play(script)
	if after := git("list --porcelain"); after != before || slices.ContainsFunc(left, disk.Exists) {
		t.Errorf("the worktrees are:\n%s\nwant:\n%s", after, before)
	}
}
