package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

const push = "git push origin main"

func (a *actor) may(command string) {
	a.Helper()
	if err := a.Ask(agent.Request{Command: command, Dir: a.Dir}); err != nil {
		a.Errorf("%s: %v", command, err)
	}
}

func (a *actor) mayNot(command, reason string) {
	a.Helper()
	a.has(fmt.Sprint(a.Ask(agent.Request{Command: command, Dir: a.Dir})), reason)
}

// decide has the builder declare a gate, and the user answer it while the run is stopped.
func (s *scene) decide(action string, verdict protocol.Request) {
	state := s.play(protocol.Gated, builder(func(a *actor) { a.use("post", args{"kind": "gate", "text": "May I?", "action": action}) }))
	verdict.Item = state.Gate.ID()
	s.request(verdict)
}

// then plays one turn of the builder's.
func (s *scene) then(act func(*actor)) {
	s.play(protocol.AwaitingUser, builder(func(a *actor) { act(a); asks(a); a.mayNot("ls", "turn") }))
}

func TestAnApprovalIsJournalledAsUsedBeforeItsOneUse(t *testing.T) {
	s := newScene(t, `{}`)
	s.decide(push, protocol.Request{Kind: protocol.RequestApprove})
	s.then(func(a *actor) {
		a.may("rm -rf node_modules")
		a.mayNot(push+" --force", "post a gate")
		a.has(fmt.Sprint(a.Ask(agent.Request{Command: push, Dir: t.TempDir()})), "post a gate")
		a.may(push + " 2>&1")
		if state, err := ledger.Read(s.Run); err != nil || !state.Approvals[0].Used {
			t.Errorf("on disk: %+v, %v", state.Approvals, err)
		}
		a.mayNot(push, "has been used")
	})
}

func TestOnlyAnApprovalForTheRunOutlastsItsUseAndItsCommit(t *testing.T) {
	for _, forRun := range []bool{false, true} {
		s := newScene(t, `{}`)
		s.decide(push, protocol.Request{Kind: protocol.RequestApprove, ForRun: forRun})
		s.then(func(a *actor) {
			if a.sh("git commit -q --allow-empty -m More"); forRun {
				a.may(push)
				a.may(push)
			} else {
				a.mayNot(push, "HEAD has moved")
			}
		})
	}
}

func TestADeniedActionNeverRunsEvenIfItIsOnNoList(t *testing.T) {
	s := newScene(t, `{}`)
	s.decide("./tidy.sh --all", protocol.Request{Kind: protocol.RequestDeny})
	s.then(func(a *actor) {
		a.mayNot("ls && ./tidy.sh '--all'", "was denied")
		a.may("cat tidy.sh")
	})
}

func TestSettingsDecideUndeclaredCommandsAndDeeds(t *testing.T) {
	s := newScene(t, `{"gateAutoApprove": ["git push origin *"], "gateAutoDeny": ["--force", "curl"]}`)
	s.then(func(a *actor) {
		a.may("npm test && " + push)
		a.must(a.Ask(agent.Request{Deed: "npm test && " + push}))
		a.mayNot(push+" && npm publish", "publishes")
		a.mayNot(push+" --force", `gateAutoDeny "--force"`)
		a.mayNot("curl localhost", `gateAutoDeny "curl"`)
		a.has(fmt.Sprint(a.Ask(agent.Request{Deed: "Write /etc/hosts"})), "post a gate")
	})
	s.has(s.thread()[0].Text, `approved by gateAutoApprove "git push origin *"`)
}

func TestAnActionCutShortByACrashIsNotApprovedAgainByItself(t *testing.T) {
	s := newScene(t, `{"gateMode": "auto"}`)
	l, err := ledger.Open(s.Run)
	s.must(err)
	s.must(l.Record(protocol.Entry{Launch: &protocol.Launch{Name: "builder", Role: protocol.RoleParticipant}}))
	s.must(l.Record(protocol.Entry{Taken: &protocol.Taken{Action: "npm publish"}}))
	s.must(l.Close())

	state := s.play(protocol.Gated, builder(func(a *actor) {
		a.may(push)
		a.mayNot("npm publish", "before a crash")
		a.use("post", args{"kind": "gate", "text": "It did not happen.", "action": "npm publish"})
	}))
	s.request(protocol.Request{Kind: protocol.RequestApprove, Item: state.Gate.ID()})
	s.then(func(a *actor) { a.may("npm publish") })
}

func TestWorkIsKeptBeforeACommandDiscardsIt(t *testing.T) {
	s := newScene(t, `{}`)
	s.then(func(a *actor) {
		a.may("git checkout .") // with nothing to keep
		a.write("a.txt", "precious")
		a.may("git reset --hard")
		a.sh("git reset --hard")
	})
	kept := s.thread()[0]
	s.has(kept.Text, "git reset --hard")
	ref := s.sh("git for-each-ref --format='%(refname)' 'refs/autodev/*/1'")
	if !kept.Checkpoint || s.sh("git show "+ref+":a.txt") != "precious" || strings.Contains(s.read(filepath.Join(s.Project.Root, "a.txt")), "precious") {
		t.Errorf("got %+v", kept)
	}
}

func TestACommandThatDiscardsChangesLeavesTheMemoryWhole(t *testing.T) {
	s := newScene(t, `{}`)
	reset := func(a *actor) {
		a.may("git reset --hard")
		a.sh("git reset --hard")
	}
	s.then(func(a *actor) {
		a.use("remember", args{"text": "First."})
		reset(a)
		a.use("remember", args{"text": "Second."})
		a.sh("echo 'By the user.' >>.autodev/memory.md")
		a.use("remember", args{"text": "Third."})
		reset(a)
	})
	memory := s.read(s.Project.MemoryPath())
	for _, text := range []string{"First.", "Second.", "Third.", "By the user."} {
		if strings.Count(memory, text) != 1 {
			t.Errorf("want %q once in:\n%s", text, memory)
		}
	}
}

func TestWhatTheUserEditsAtAGateIsKeptThoughNotCommitted(t *testing.T) {
	s := newScene(t, `{}`)
	s.decide(push, protocol.Request{Kind: protocol.RequestApprove})
	s.write("a.txt", "the user's")
	s.then(func(a *actor) { a.write("a.txt", "the agent's") })
	s.has(s.sh("git gc -q --prune=now; git show $(git for-each-ref --format='%(refname)' 'refs/autodev/*/saved/**'):a.txt"), "the user's")
	s.lacks(s.sh("git show HEAD:a.txt"), "the user's")
}

func TestAConfirmedCheckNeedsNoGate(t *testing.T) {
	s := newScene(t, `{"checks": [{"name": "tests", "run": "true || rails db:reset"}]}`)
	s.then(func(a *actor) {
		a.may("true || rails db:reset")
		a.mayNot("rails db:reset", "drops a database")
	})
}

func TestNoSettingLetsAnAuditActAndNothingRunsAfterATurn(t *testing.T) {
	s := newScene(t, `{"gateMode": "auto"}`)
	var late func(agent.Request) error
	s.play(protocol.Completed, builder(func(a *actor) { late = a.Permit; a.post("done", "") }), audit(func(a *actor) {
		a.mayNot(push, "a judge does nothing that cannot be undone")
		s.has(fmt.Sprint(late(agent.Request{Command: "ls"})), "turn is over")
		accepts(a)
	}))
}

func TestNoSettingLetsAnAgentActAsTheUser(t *testing.T) {
	s := newScene(t, `{"gateMode": "auto", "gateAutoApprove": ["*"]}`)
	s.then(func(a *actor) {
		a.mayNot(`env -i "$AUTODEV_BIN" approve`, "only the user")
		a.mayNot(`echo {} >"$AUTODEV_RUN_DIR/inbox/1.json"`, "AutoDev's own folder")
		a.may(`cat "$AUTODEV_RUN_DIR/thread.jsonl" >copy`)
	})
}

func TestACleanNeedsAGateIfItWouldTakeAFileThatCheckpointsLeaveOut(t *testing.T) {
	s := newScene(t, `{}`)
	s.then(func(a *actor) {
		a.may("git clean -fd")
		a.write(".env", "KEY=1")
		a.mayNot("git reset --hard && git clean -fd", `deletes ".env"`)
		a.may("git clean -fd build")
		a.may("git clean -fd --exclude=.env")
	})
}

func TestOnlyWhatTheUserApprovesHasTheForgesToken(t *testing.T) {
	t.Parallel()
	s := newScene(t, `{"checks": [{"name": "bare", "run": "echo [$GH_TOKEN$GITHUB_TOKEN]", "expect": "^..$"}]}`)
	s.box.Env = append(s.box.Env, "GH_TOKEN=one", "GITHUB_TOKEN=two")
	const action = "echo $GH_TOKEN"
	s.decide(action, protocol.Request{Kind: protocol.RequestApprove})
	s.play(protocol.Completed, builder(func(a *actor) {
		a.lacks(fmt.Sprint(a.Env), " GH_TOKEN=")
		a.mayNot(action, "run_approved")
		a.has(a.use("run_approved", args{}), "one")
		a.post("done", "")
	}), audit(accepts))
}

func TestAWorktreeLosesNothingOfTheUsersStash(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	worktree := t.TempDir()
	entry := s.sh("echo mine >a.txt && git stash -q && git worktree add -q -b team " + worktree + " && git rev-parse stash")
	p, err := project.Find(worktree, t.TempDir())
	s.must(err)
	s.Run = runs.Current(p)
	s.must(s.Confirm(s.files))
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.may("git stash list")
		a.mayNot("git stash && make; git stash pop", "share this stash")
		a.sh("git stash drop -q") // as a script might
		asks(a)
	}))
	s.has(s.read(s.FeedPath()), "git stash store "+entry)
	s.has(s.sh("git gc -q --prune=now && git stash store "+entry+" && git stash show -p"), "+mine")
}
