package rpc

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rpc/rpctest"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/plan"
)

// scriptedHost appends acts to the board, as a daemon would.
type scriptedHost struct {
	*fixture
	swarm plan.State
	log   board.Log[protocol.Act]
}

// newSwarm has a lead, a deputy, and the lanes api and docs at work.
func newSwarm(t *testing.T) *scriptedHost {
	t.Helper()
	f := newFixture(t)
	f.writeTeam()
	f.write("config.json", `{"checkpoints": false, "shareLeadAccount": true}`)
	f.write("participants/planner.md", "---\nprovider: claude\nlead: true\n---\nPlan.\n")
	f.confirm()
	f.store(begin("r1"))
	h := &scriptedHost{fixture: f, log: board.Log[protocol.Act]{Board: board.Files{Dir: f.run.BoardDir()}, Folder: "r1/acts"}}
	h.act(protocol.User, protocol.Act{Team: new(rpctest.Call(f.Client, protocol.MethodProposal, protocol.Target{}).Team)})
	account := protocol.Capacity{Account: "claude", Provider: protocol.Claude, Level: protocol.LevelOK, Headroom: new(64.0), Line: "capacity=ok 64% @claude"}
	h.act(protocol.System, protocol.Act{Offer: &protocol.Offer{Accounts: []protocol.OfferedAccount{{Capacity: account, Slots: 1}}}})
	h.act(protocol.System, protocol.Act{Succession: &protocol.Succession{
		Kind: protocol.FirstClaim, To: protocol.Seat{Name: "planner", Host: "here", Account: "claude", Provider: protocol.Claude},
	}})
	h.act(protocol.Lead, protocol.Act{Plan: &protocol.Plan{Tasks: []protocol.Task{{ID: "api", Brief: "Add it."}, {ID: "docs", Brief: "Tell of it."}}}})
	for _, task := range []string{"api", "docs"} {
		h.act(protocol.System, protocol.Act{Dispatch: &protocol.Dispatch{Task: task, Account: "claude"}})
	}
	return h
}

func (h *scriptedHost) act(from string, act protocol.Act) {
	h.t.Helper()
	act.From, act.Host, act.Epoch, act.Attempt, act.TS = from, "here", 1, 1, protocol.At(time.Now())
	act, err := h.swarm.Admit(act)
	h.Must(err)
	_, err = h.log.Append(h.t.Context(), act.Seq, act)
	h.Must(err)
	h.swarm.Apply(act)
}

func TestLanesGateReachesASubscriberAndOnlyItsVerdictClosesIt(t *testing.T) {
	h := newSwarm(t)
	if lanes := h.subscribe(protocol.SubscribeParams{}).View.Swarm.Lanes; len(lanes) != 2 || lanes[0].Capacity != "capacity=ok 64% @claude" {
		t.Fatalf("got %+v", lanes)
	}
	h.act("api", protocol.Act{Escalate: &protocol.Escalation{Text: "Ready.", Action: "git push", Gate: "g3"}})
	need := h.AwaitView(func(view protocol.RunView) bool { return len(view.NeedsYou) == 1 }).NeedsYou[0]
	want := protocol.Need{ID: "e1", Kind: protocol.NeedGate, From: "api", Text: "Ready.", Action: "git push", Class: "C1", Lane: "api", LaneSeq: 3, Digest: need.Digest}
	worktree := runs.LaneWorktree("r1", "api")
	want.Worktree = &protocol.WorktreeView{Path: h.run.WorktreePath(worktree), Branch: worktree.Branch(), Elsewhere: true}
	if !reflect.DeepEqual(need, want) {
		t.Fatalf("got %+v", need)
	}
	h.Must(journal.MkdirAll(want.Worktree.Path))
	if got := rpctest.Call(h.Client, protocol.MethodStatus, protocol.StatusParams{}).NeedsYou[0].Worktree; got.Elsewhere {
		t.Errorf("got %+v, though the worktree is here", got)
	}
	if h.Request(string(protocol.MethodApprove), protocol.ItemParams{ID: "e1", Digest: "of another run's e1"}, nil) == nil {
		t.Fatal("a card of another gate approved this one")
	}
	item := protocol.ItemParams{ID: "e1", Digest: need.Digest}
	if _, err := rpctest.Try(h.Client, protocol.MethodAnswer, protocol.AnswerParams{ItemParams: item, Text: "yes"}); err == nil || !strings.Contains(err.Error(), "is a gate") {
		t.Fatalf("an answer to a gate: %v", err)
	}
	// No daemon can start here, and the verdict is stored all the same.
	_, _ = rpctest.Try(h.Client, protocol.MethodDeny, protocol.DenyParams{ItemParams: item, Reason: "Not yet."})
	h.AwaitView(func(view protocol.RunView) bool { return len(view.NeedsYou) == 0 })
	marks := rpctest.Call(h.Client, protocol.MethodTimeline, protocol.TimelineParams{Skip: len(h.swarm.Timeline)})
	if len(marks) != 1 || !strings.Contains(marks[0].Text, "Denied: git push") {
		t.Errorf("got %+v", marks)
	}
}

func TestLanesThreadIsReadAndFollowedByItsTask(t *testing.T) {
	h := newSwarm(t)
	h.subscribe(protocol.SubscribeParams{Lane: "api"})
	h.Must(journal.MkdirAll(h.run.Lane("api").Dir))
	run := h.run
	h.run = run.Lane("api")
	h.store(begin("r1-api"), say("In the lane."))
	if posts := h.hold(nil, seqIs(1)); posts[0].Text != "In the lane." {
		t.Errorf("got %+v", posts)
	}
	for lane, want := range map[string]int{"API": 1, "docs": 0, "": 0} {
		if page := rpctest.Call(h.Client, protocol.MethodThread, protocol.PageParams{Lane: lane}); len(page.Posts) != want {
			t.Errorf("lane %q: got %+v", lane, page)
		}
	}
	if _, err := rpctest.Try(h.Client, protocol.MethodThread, protocol.PageParams{Lane: ".."}); err == nil || !strings.Contains(err.Error(), "its tasks are api, docs") {
		t.Errorf("got %v", err)
	}
}

func TestUserNamesTheSuccessorAndReleasesTheLead(t *testing.T) {
	h := newSwarm(t)
	if _, err := rpctest.Try(h.Client, protocol.MethodHandover, protocol.HandoverParams{Name: "bob"}); err == nil || !strings.Contains(err.Error(), "choose from builder") {
		t.Errorf("got %v", err)
	}
	if record := rpctest.Call(h.Client, protocol.MethodHandover, protocol.HandoverParams{Name: "docs"}); record.Succession[0].Name != "docs" {
		t.Errorf("got %+v", record.Succession)
	}
	if record := rpctest.Call(h.Client, protocol.MethodTakeover, protocol.Target{}); record.Down == "" {
		t.Errorf("got %+v", record)
	}
	if record := rpctest.Call(h.Client, protocol.MethodReleaseLead, protocol.Target{}); record.Lead != "" || record.Epoch != 1 {
		t.Errorf("got %+v", record)
	}
}

func TestRunWithNoLeadSaysHowToHaveOne(t *testing.T) {
	f := newFixture(t)
	if _, err := rpctest.Try(f.Client, protocol.MethodLanes, protocol.Target{}); err == nil || !strings.Contains(err.Error(), "run --swarm") {
		t.Errorf("got %v", err)
	}
}
