package review

import (
	"strings"
	"testing"

	"autodev/shared/protocol"
)

func TestABranchIsNamedAndDescribedFromTheGoal(t *testing.T) {
	long := strings.Repeat("word ", 20)
	for goal, want := range map[string]string{
		"fix the tests.\n":                   "fix-the-tests|Fix the tests\n\nDone.",
		"# Goal\r\n\r\nfix: the --json flag": "fix-the-json-flag|fix: the --json flag\n\nDone.",
		"# Port it\nAll of it.":              "port-it|Port it\n\nDone.",
		"Add a\nflag. Then test it.":         "add-a-flag|Add a flag\n\nAdd a flag. Then test it.\n\nDone.",
		"\x1b[31m???":                        "team-work|???\n\nDone.",
		long:                                 "word-word-word-word-word-word-word-word|W" + long[1:69] + "\n\n" + long[:69] + "\n" + long[:29] + "\n\nDone.",
	} {
		message := commitMessage(goal, "Done.")
		if got := branchName(message) + "|" + message; got != want {
			t.Errorf("%q gives %q", goal, got)
		}
	}
}

func TestWhatAStartFindsAfterACrashIsTheUsersUnlessATurnDied(t *testing.T) {
	files := func(tree string) protocol.Snapshot { return protocol.Snapshot{Tree: tree} }
	for died, want := range map[bool]string{false: "posted", true: "found"} {
		r := retracer{trail: trail{since: files("base"), seen: files("base")}}
		r.addEntry(protocol.Entry{Launch: &protocol.Launch{}})
		r.addPost(protocol.Post{From: "builder", Snapshot: files("posted")})
		if died {
			r.addEntry(protocol.Entry{Launch: &protocol.Launch{}})
		}
		r.addEntry(protocol.Entry{Found: new(files("found"))})
		if teams := r.closed()[0]; teams.by != byTeam || teams.to.Tree != want {
			t.Errorf("if a turn died (%v), the team's step is %+v", died, teams)
		}
	}
}
