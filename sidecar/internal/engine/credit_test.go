package engine_test

import (
	"testing"

	"autodev/shared/protocol"
)

// earns runs a command, claims it as work and keeps the turn if it can.
func earns(credit, command string) func(*actor) {
	return func(a *actor) {
		a.sh(command)
		a.has(a.post("work_done", "builder"), "Credit: "+credit)
	}
}

func TestCreditComesFromTheRepository(t *testing.T) {
	back := reviewer(posts("handoff", "builder"))
	s := newScene(t, `{"maxTalkTurns": 50}`)
	s.play(protocol.AwaitingUser,
		builder(earns("none", "touch a.txt")), back,
		builder(earns("none", "git commit -q --allow-empty -m empty")), back,
		builder(earns("none", "echo x > .autodev/notes && echo '*.log' >> .git/info/exclude && echo x > x.log")), back,
		builder(earns("files", "echo two > a.txt")),
		builder(earns("none", "")), back,
		builder(earns("none", "echo one > a.txt")), back,
		builder(earns("commit", "echo three > a.txt && git commit -qam three")),
		builder(asks))
	thread := s.thread()
	if work := thread[len(thread)-2]; work.Changed != 1 || work.Changes[0] != (protocol.Change{Path: "a.txt", Kind: protocol.Modified}) {
		t.Errorf("changes = %+v", work.Changes)
	}
}

func TestBaselineCommitsTheUsersChangesAndEarnsNothing(t *testing.T) {
	s := newScene(t, "")
	s.write("a.txt", "the user's\n")
	s.play(protocol.AwaitingUser, builder(earns("none", "")), reviewer(asks))
	s.has(s.sh("git log -1 --format=%s && git show HEAD:a.txt"), "autodev: baseline before run", "the user's")
}

func TestChangesWhileCleanlyStoppedEarnNothing(t *testing.T) {
	for _, command := range []string{"echo mine > b.txt", "echo mine > a.txt && git commit -qam mine"} {
		s := newScene(t, "")
		s.play(protocol.AwaitingUser, builder(asks))
		s.sh(command)
		s.send("go on")
		s.play(protocol.AwaitingUser, builder(earns("none", "")), reviewer(asks))
	}
}

func TestUnclaimedWorkSurvivesTheUsersChanges(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(func(a *actor) { a.write("a.txt", "two\n"); asks(a) }))
	s.write("b.txt", "mine\n")
	s.send("go on")
	s.play(protocol.AwaitingUser, builder(earns("files", "")), builder(earns("none", "")), reviewer(asks))
}

func TestFilesLeftByASilentTurnGoToTheNextWorkDone(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(func(a *actor) { a.write("a.txt", "two\n") }), builder(earns("files", "")), builder(asks))
}

func TestFilesThatACheckWritesEarnNothing(t *testing.T) {
	s := newScene(t, `{"checks": [{"name": "build", "run": "echo built | tee out.txt"}]}`)
	s.play(protocol.AwaitingUser, builder(earns("none", "")), reviewer(asks))
}

func TestWithCheckpointsOffCreditWorksAndGitIsUntouched(t *testing.T) {
	s := newScene(t, `{"checkpoints": false}`)
	s.write("b.txt", "the user's\n")
	const listing = "find .git -type f | sort | xargs git hash-object"
	before := s.sh(listing)
	s.play(protocol.AwaitingUser, builder(earns("files", "echo two > a.txt")), builder(asks))
	if after := s.sh(listing); after != before {
		t.Errorf(".git changed from\n%s\nto\n%s", before, after)
	}
}

const conflict = `git checkout -qb side && echo side > a.txt && git commit -qam side &&
	git checkout -q - && echo main > a.txt && git commit -qam main && ! git merge side`

func TestMergeThatATurnLeftIsPassedOn(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(func(a *actor) { a.sh(conflict); asks(a) }))
	s.send("go on")
	s.play(protocol.AwaitingUser, builder(func(a *actor) { a.has(a.Prompt, "A git merge is unfinished"); asks(a) }))
}

func TestMergeThatTheUserLeftRefusesTheStart(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser, builder(asks))
	s.sh(conflict)
	for range 2 {
		if state, err := s.try(); err == nil || state.Status != protocol.Errored {
			t.Fatalf("status %s, error %v", state.Status, err)
		} else {
			s.has(state.Reason, "merge")
		}
	}
}
