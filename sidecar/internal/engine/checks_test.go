package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

func yardstickOf(run *protocol.ChecksRun) string {
	if run.Yardstick == nil {
		return "nothing"
	}
	var facts []string
	for _, file := range run.Yardstick.Files {
		facts = append(facts, fmt.Sprint(file.Kind, " ", file.Path))
	}
	for _, result := range run.Yardstick.Results {
		facts = append(facts, fmt.Sprint(result.Name, " ", result.Passed, " ", result.Problem))
	}
	return strings.TrimSpace(strings.Join(facts, "; "))
}

func TestChecksRunAgainWithTheTestsThatTheRunBeganWith(t *testing.T) {
	s := newScene(t, `{"maxAcceptChecks": 9, "maxTalkTurns": 9, "checks": [{"name": "tests", "run": "./test.sh"}]}`)
	delete(s.files, "participants/reviewer.md")
	s.must(s.Confirm(s.files))
	s.sh(`printf '#!/bin/sh\n[ ! -e needs-no-copy ] || [ -e .git/marker ] &&\ncmp a.txt testdata/want && echo ok\n' > test.sh && chmod +x test.sh &&
		mkdir testdata && echo two > testdata/want && touch .git/marker && git add . && git commit -qm tests`)
	var script []cue
	for _, c := range []struct{ work, want string }{
		{"cp a.txt testdata/want", "modified testdata/want; tests false exited with code 1"},
		{"git checkout -q testdata && sed -i.bak 's/^cmp/exit=0 true/' test.sh", "modified test.sh; tests false exited with code 1"},
		{"echo two > a.txt", "modified test.sh; tests true"},
		{"touch needs-no-copy", "modified test.sh; tests false cannot be judged, as it fails in a copy of the work even with the run's own tests: it exited with code 1"},
		{"git checkout -q test.sh", "nothing"},
		{"rm needs-no-copy && echo '*.py' > .git/info/exclude && echo collect_ignore > conftest.py", "added conftest.py; tests true"},
	} {
		script = append(script, builder(func(a *actor) { a.sh(c.work); a.post("done", "") }), audit(func(a *actor) {
			state, err := ledger.Read(s.Run)
			a.must(err)
			if got := yardstickOf(state.Checks); got != c.want {
				t.Errorf("%s: got %q, want %q", c.work, got, c.want)
			}
			a.use("verdict", args{"accept": false, "text": "No."})
		}))
	}
	s.play(protocol.AwaitingUser, append(script, builder(asks))...)
}

func TestCheckThatPassesWithTheFilesUnchangedIsFlakyUntilTheEnd(t *testing.T) {
	s := newScene(t, `{"maxAcceptChecks": 9, "checks": [{"name": "luck", "run": "cat .git/luck"}, {"name": "two", "run": "grep two a.txt"}]}`)
	state := s.play(protocol.Completed,
		builder(posts("done", "")),
		reviewer(func(a *actor) { s.sh("echo good > .git/luck"); a.post("done", "") }),
		builder(func(a *actor) { a.write("a.txt", "two\n"); a.post("done", "") }),
		audit(accepts))
	if results := state.Checks.Results; !results[0].Flaky || results[1].Flaky {
		t.Errorf("got %+v", results)
	}
}
