package rules_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEmptyAndOversizedTextIsRefused(t *testing.T) {
	r := newRun(teamOf("a"))
	r.step()
	full := strings.Repeat("x", protocol.MaxPostBytes)
	for _, c := range []struct {
		err  error
		want string
	}{
		{r.move(rules.Draft{Kind: protocol.Say, Text: " \n"}, "", false), "the text is empty"},
		{r.move(rules.Draft{Kind: protocol.Say, Text: full + "x"}, "", false), "the text is 262145 bytes"},
		{r.move(rules.Draft{Kind: protocol.Gate, Text: "x", Action: full + "x"}, "", false), "the action is 262145 bytes"},
		{r.tell(""), "the text is empty"},
		{r.tell("log in", "shell"), `only "browser" can be held`},
		{r.request(protocol.Request{Kind: protocol.RequestMessage, Text: full + "x"}), "over the limit of 256 KB"},
		{r.request(protocol.Request{Kind: "shout"}), `unknown request "shout"`},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
	must(t, r.move(rules.Draft{Kind: protocol.Say, Text: full}, "", false))
}

func TestTurnIsOverAtItsPostThoughTheAgentLivesOn(t *testing.T) {
	r := newRun(teamOf("a"))
	r.step()
	post, err := r.Admit(r.team, rules.Draft{Kind: protocol.Gate, Text: "Ship it?", Action: " git push\n"})
	must(t, err)
	r.post(post)
	if _, err := r.Admit(r.team, rules.Draft{Kind: protocol.Say, Text: "more"}); !errors.Is(err, rules.ErrTurnOver) {
		t.Errorf("a second post got %v", err)
	}
	if r.Gate.Action != "git push" {
		t.Errorf("the gate is for %q", r.Gate.Action)
	}
}

func TestAnswerQuotesAtMost300CharactersOfEach(t *testing.T) {
	r := newRun(teamOf("a"))
	r.step()
	must(t, r.tell(strings.Repeat("é", 301)))
	must(t, r.request(protocol.Request{Kind: protocol.RequestAnswer, Item: "n1", Text: strings.Repeat("ü", 301)}))
	want := []rules.Reply{{Seq: 2, Notice: strings.Repeat("é", 299) + "…", Answer: strings.Repeat("ü", 299) + "…"}}
	if got := r.Members["a"].Replies; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestHoldOutlastsAnyNumberOfNotices(t *testing.T) {
	r := newRun(teamOf("a"))
	r.step()
	must(t, r.tell("log in", "browser"))
	for range 150 {
		r.end(protocol.OutcomeLost)
		r.step()
		must(t, r.tell("news"))
	}
	if first := r.Notices[0]; len(r.Notices) != 100 || first.Seq != 1 || !first.Holds {
		t.Errorf("%d notices, the first %+v", len(r.Notices), first)
	}
}

func TestAuditorIsAsFarFromTheAuthorAsTheTeamAllows(t *testing.T) {
	members := []protocol.Participant{
		{Name: "a", Provider: protocol.Claude},
		{Name: "b", Provider: protocol.Claude},
		{Name: "c", Provider: protocol.Claude, Model: "other"},
		{Name: "d", Provider: protocol.Codex},
	}
	for i, want := range members {
		if got := rules.Auditor(protocol.Team{Participants: members[:i+1]}, "a"); got.Name != want.Name {
			t.Errorf("a team of %d is audited as %s, want %s", i+1, got.Name, want.Name)
		}
	}
	if got := rules.Auditor(protocol.Team{Participants: members, Config: protocol.Config{Auditor: "b"}}, "a"); got.Name != "b" {
		t.Errorf("the configured auditor lost to %s", got.Name)
	}
}

func TestWorkEarnedBeforeTheUserEditedIsCreditedOnce(t *testing.T) {
	r := newRun(teamOf("a"))
	r.record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: protocol.Snapshot{Tree: "theirs"}, Carry: protocol.CreditFiles}})
	for _, line := range []string{"-> a ...", "a: work_done", "? credit = files", "-> a ...", "a: work_done", "? credit = none"} {
		must(t, r.play(line))
	}
}

func TestResumeWithdrawsAHaltAndPauseDoesNotSoftenAStop(t *testing.T) {
	for kinds, want := range map[string]protocol.Status{
		"message": "", "pause": protocol.Paused, "pause stop": protocol.Idle, "stop pause": protocol.Idle,
		"stop resume": "", "stop resume pause": protocol.Paused,
	} {
		var requests []protocol.Request
		for kind := range strings.FieldsSeq(kinds) {
			requests = append(requests, protocol.Request{Kind: protocol.RequestKind(kind)})
		}
		if stop, asked := rules.Halt(requests); stop.Status != want || asked != (want != "") {
			t.Errorf("%s gives %q, want %q", kinds, stop.Status, want)
		}
	}
}

func TestReaderForeseesAVerdictWithoutGrowingTheThread(t *testing.T) {
	r := newRun(teamOf("a"))
	must(t, errors.Join(r.play("-> a ..."), r.play("a: gate git push")))
	r.Foresee(protocol.Request{ID: "1", Kind: protocol.RequestApprove, Item: "g1"})
	if r.Gate != nil || r.Seq != 1 {
		t.Errorf("gate %v at seq %d", r.Gate, r.Seq)
	}
}
