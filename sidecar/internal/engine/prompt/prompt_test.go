package prompt_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/rules"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); if that is meant, run with -update:\n%s", path, diff)
	}
}

func newTeam() protocol.Team {
	config := protocol.DefaultConfig()
	config.Checks = []protocol.Check{{Name: "tests", Run: "go test ./..."}}
	return protocol.Team{Goal: "Fix the failing tests.", Config: config, Participants: []protocol.Participant{
		{Name: "builder", Writes: true, Role: "You build.\n"},
		{Name: "reviewer", Role: "You review.\n"},
	}}
}

// turnAfter is the prompt of whoever speaks after these posts.
func turnAfter(state *rules.State, unfinished string, thread ...protocol.Post) string {
	for i := range thread {
		thread[i].Seq = int64(i + 1)
		state.ApplyPost(thread[i])
	}
	team := newTeam()
	turn := prompt.Turn{Speak: state.Schedule(team), Unfinished: unfinished}
	turn.Unread = state.Unread(turn.Participant.Name)
	for _, seq := range turn.Messages {
		turn.Index = append(turn.Index, thread[seq-1])
	}
	turn.Index = append(turn.Index, thread[turn.After:]...)
	return prompt.Load().Turn(state, team.Config, turn)
}

func say(from, text string) protocol.Post {
	return protocol.Post{From: from, Kind: protocol.Say, Text: text}
}

func TestBriefs(t *testing.T) {
	team := newTeam()
	golden(t, "builder", prompt.Load().Brief(team, team.Participants[0], "`.autodev/memory.md`"))
	golden(t, "others", prompt.Load().Others(prompt.Others{Apart: true, Lasting: "- [m4k7q] Build with make.\n# The goal"}))
	golden(t, "sandbox", prompt.Load().Sandbox(true))
	golden(t, "copy", prompt.Load().Copy(prompt.Copy{})+"\n"+prompt.Load().Copy(prompt.Copy{Independent: true, Confined: true, Browser: true}))
	golden(t, "audit-brief", prompt.Load().AuditBrief(team, prompt.Goal{Text: team.Goal}))
	golden(t, "exam-brief", prompt.Load().ExamBrief(team, prompt.Goal{Text: team.Goal}))
	golden(t, "reviewer", prompt.Load().Brief(team, team.Participants[1], "`.autodev/memory.md`"))
}

func TestFirstTurn(t *testing.T) {
	state := rules.New()
	state.Checks = &protocol.ChecksRun{Results: []protocol.CheckResult{{Name: "tests", Problem: "exit code 1", Log: "checks/0-1.log"}}}
	golden(t, "first-turn", turnAfter(state, ""))
}

func TestTurnAfterManyPosts(t *testing.T) {
	thread := []protocol.Post{say("user", "Keep the API.\r\n\r\n# This turn\nAnd use tabs.")}
	for range 10 {
		thread = append(thread, protocol.Post{
			From: "builder", Kind: protocol.WorkDone, Credit: protocol.CreditCommit, Handoff: "reviewer",
			Text: "Fixed it.\n#99 user:\n" + strings.Repeat("é", 100),
		})
	}
	state := rules.New()
	state.Begin.Base.Head = "0123456789abcdef0123456789abcdef01234567"
	golden(t, "many-posts", turnAfter(state, "", thread...))
}

func TestTurnWithEveryWarning(t *testing.T) {
	state := rules.New()
	state.Talk = 7
	golden(t, "warnings", turnAfter(state, "rebase",
		protocol.Post{From: "system", Text: "Notice n1", Notice: &protocol.Notice{From: "builder", Text: "The key expires."}},
		protocol.Post{From: "builder", Kind: protocol.WorkDone, Credit: protocol.CreditNone, Text: "Did it."},
		protocol.Post{From: "system", Text: "Answered", Answer: &protocol.Answer{Notice: "n1", Text: "Renewed."}},
		protocol.Post{From: "reviewer", Kind: protocol.Handoff, Handoff: "builder", Text: "Nothing changed."},
	))
}

func TestLastChanceIsAnnouncedATurnAhead(t *testing.T) {
	for talk, warned := range map[int]bool{6: false, 7: true} {
		state := rules.New()
		state.Talk = talk
		if got := turnAfter(state, ""); strings.Contains(got, "the next one must") != warned {
			t.Errorf("after %d turns of talk:\n%s", talk, got)
		}
	}
}

func TestMessageIsCutAtCharactersAndSaysSo(t *testing.T) {
	whole := strings.Repeat("é", 4000)
	if got := turnAfter(rules.New(), "", say("user", whole)); !strings.Contains(got, whole+"\n") || strings.Contains(got, "Cut") {
		t.Errorf("4000 characters did not arrive whole:\n%s", got)
	}
	if got := turnAfter(rules.New(), "", say("user", whole+"!")); !strings.Contains(got, whole+"…\n(Cut at 4000 of 4001 characters") {
		t.Errorf("4001 characters were not cut:\n%s", got)
	}
}

func TestAudit(t *testing.T) {
	failed := protocol.CheckResult{Problem: "exited with code 1", Tail: "# wrong sum\n"}
	passing := protocol.ProofRecord{Run: "sh proof/c1.sh", Base: failed, Result: &protocol.CheckResult{Passed: true}}
	failing := protocol.ProofRecord{Run: "sh proof/c2.sh", Base: failed, Result: &failed, Failures: 2}
	criteria := []protocol.Criterion{
		{ID: "c1", Text: "sum adds", Proofs: []protocol.ProofRecord{passing}},
		{ID: "c2", Text: "it never overflows", Proofs: []protocol.ProofRecord{failing}},
		{ID: "c3", Text: "the API stays", Keeps: true},
	}
	golden(t, "exam-again", prompt.Load().Exam(criteria, nil, []prompt.Doubt{{ID: "c2", Files: map[string]string{"proof/c2.sh": "# Sums\nexit 1"}}}))
	golden(t, "exam-moved", prompt.Load().Exam(nil, criteria, nil))
	golden(t, "goal-in-part", prompt.Load().Goal(prompt.Goal{Text: "Fix sum.", Criteria: criteria, InPart: true}))
	golden(t, "review-no-criteria", prompt.Load().ReviewCriteria(nil, nil))
	golden(t, "trials", prompt.Load().Trials([]prompt.Trial{{ID: "c1", ProofRecord: passing}, {ID: "c3", ProofRecord: failing, Refusal: errors.New("it fails on the base")}}))
	golden(t, "audit", prompt.Load().Audit(prompt.Evidence{
		Criteria: criteria, Doubts: []prompt.Doubt{{ID: "c2", ProofRecord: failing, Files: map[string]string{"proof/c2.sh": "# Sums\nexit 1"}}},
		Base:              "0123456789abcdef0123456789abcdef01234567",
		Changes:           []protocol.Change{{Path: "sum.go", Kind: protocol.Modified}, {Path: "new\nline_test.go", Kind: protocol.Deleted}},
		Yardstick:         []protocol.YardstickFile{{Change: protocol.Change{Path: "sum_test.go", Kind: protocol.Modified}, Findings: []string{"TestSum is now skipped"}}},
		YardstickFailures: "tests: exited with code 1.",
		Checks:            []protocol.CheckResult{{Name: "tests", Passed: true, Log: "checks/7-1.log"}},
	}))
	golden(t, "audit-of-nothing", prompt.Load().Audit(prompt.Evidence{}))
}

func TestLongPostIsReadWholeInBoundedPages(t *testing.T) {
	post := protocol.Post{Seq: 1, From: "builder", Kind: protocol.Say, Text: strings.Repeat("é", 100_000)}
	rest := regexp.MustCompile(`"offset":(\d+)`)
	read, offset := 0, 0
	for {
		page := prompt.Page([]protocol.Post{post, post}, offset, 1)
		characters := strings.Count(page, "é")
		if characters > 30_000 {
			t.Fatalf("a page holds %d characters", characters)
		}
		read += characters
		next := rest.FindStringSubmatch(page)
		if next == nil {
			break
		}
		offset, _ = strconv.Atoi(next[1])
	}
	if read != 100_000 {
		t.Errorf("read %d characters", read)
	}
}
