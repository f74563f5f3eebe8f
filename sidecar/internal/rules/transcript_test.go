package rules_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// TestTranscripts plays the runs in testdata, each named for the rule it shows.
// The team is "builder reviewer(reads)" unless a run says otherwise.
//
//	team NAME...  |  config JSON         set up, or change in mid-run
//	-> STEP                              what the rules must do next, which then begins
//	NAME: KIND [@NEXT] [+TREE] [TEXT]    a post; +TREE leaves those files, +commit commits
//	NAME tells TEXT  |  NAME holds TEXT  a notice
//	NAME ends OUTCOME                    a turn with no post
//	audit: accept|reject TEXT  |  checks pass|fail
//	user: [@NAME] TEXT  |  user approve|approve-for-run|deny|answer|hold|release|dismiss ID [TEXT]
//	user now [@NAME] TEXT  |  user edits TREE  |  goal DIGEST  |  start  |  after DURATION
//	? QUERY = VALUE                      see query
//	LINE !! TEXT                         LINE must be refused with TEXT
//
// An expectation that ends in "..." gives only the start.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no transcripts")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, transcript := range archive.Files {
			t.Run(transcript.Name, func(t *testing.T) {
				r := newRun(teamOf("builder", "reviewer(reads)"))
				for i, line := range strings.Split(string(transcript.Data), "\n") {
					line, refusal, mustFail := strings.Cut(line, " !! ")
					err := r.play(line)
					if (err != nil) != mustFail || mustFail && !strings.Contains(err.Error(), refusal) {
						t.Fatalf("%s, line %d of this run: %s\nerror: %v", path, i+1, line, err)
					}
				}
			})
		}
	}
}

func (r *run) play(line string) error {
	word, rest, _ := strings.Cut(line, " ")
	switch word {
	case "", "#":
	case "team":
		r.team.Participants = teamOf(strings.Fields(rest)...).Participants
	case "config":
		return json.Unmarshal([]byte(rest), &r.team.Config)
	case "->":
		return expect(r.describe(r.step()), rest)
	case "?":
		query, want, _ := strings.Cut(rest, " = ")
		return expect(r.query(query), want)
	case "start":
		r.start()
	case "after":
		delay, err := time.ParseDuration(rest)
		r.now = r.now.Add(delay)
		return err
	case "goal":
		r.post(rules.NewGoal(rest))
	case "checks":
		r.finishChecks(rest == "pass")
	case "user:":
		to, text := cutMarked("@", rest)
		return r.request(protocol.Request{Kind: protocol.RequestMessage, To: to, Text: text})
	case "user":
		return r.playUser(rest)
	default:
		return r.playAgent(strings.TrimSuffix(word, ":"), rest)
	}
	return nil
}

func (r *run) playUser(line string) error {
	verb, rest, _ := strings.Cut(line, " ")
	if verb == "edits" {
		r.record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: protocol.Snapshot{Tree: rest}}})
		return nil
	}
	if verb == "now" {
		to, text := cutMarked("@", rest)
		return r.request(protocol.Request{Kind: protocol.RequestMessage, To: to, Text: text, Now: true})
	}
	kind, forRun := strings.CutSuffix(verb, "-for-run")
	item, text, _ := strings.Cut(rest, " ")
	return r.request(protocol.Request{Kind: protocol.RequestKind(kind), Item: item, Text: text, ForRun: forRun})
}

func (r *run) playAgent(name, line string) error {
	if r.Turn != nil && r.Turn.Name != name {
		return fmt.Errorf("it is %s's turn", r.Turn.Name)
	}
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "ends":
		r.end(protocol.Outcome(rest))
		return nil
	case "tells":
		return r.tell(rest)
	case "holds":
		return r.tell(rest, "browser")
	case "accept", "reject":
		return r.verdict(verb == "accept", rest)
	}
	handoff, rest := cutMarked("@", rest)
	tree, text := cutMarked("+", rest)
	if text == "" {
		text = verb
	}
	return r.move(rules.Draft{Kind: protocol.Kind(verb), Handoff: handoff, Text: text}, tree, tree == "commit")
}

// cutMarked takes the first word off text if it starts with mark.
func cutMarked(mark, text string) (word, rest string) {
	if marked, ok := strings.CutPrefix(text, mark); ok {
		word, rest, _ = strings.Cut(marked, " ")
		return word, rest
	}
	return "", text
}

func expect(got, want string) error {
	if start, partial := strings.CutSuffix(want, "..."); got == want || partial && strings.HasPrefix(got, start) {
		return nil
	}
	return fmt.Errorf("got %s", got)
}

func (r *run) describe(next rules.Step) string {
	switch step := next.(type) {
	case rules.Speak:
		text := fmt.Sprintf("%s by %s", step.Participant.Name, step.Rule)
		if r.LastChance(r.team.Config) {
			text += ", must work or ask"
		}
		return text
	case rules.RunChecks:
		return "checks"
	case rules.RunAudit:
		return "audit as " + step.Auditor.Name
	case rules.Announce:
		return step.Post.From + ": " + strings.ReplaceAll(step.Post.Text, "\n", "|")
	case rules.Sleep:
		return fmt.Sprintf("%s %s", step.Status, step.Until.Sub(r.now))
	case rules.Stop:
		return fmt.Sprintf("%s: %s [%s]", step.Status, step.Reason, step.Next)
	default:
		return fmt.Sprintf("unknown step %#v", next)
	}
}

func (r *run) query(query string) string {
	what, name, _ := strings.Cut(query, " ")
	switch what {
	case "status":
		return string(r.Status)
	case "last":
		last := r.thread[len(r.thread)-1]
		return fmt.Sprintf("%d %s: %s", last.Seq, last.From, strings.ReplaceAll(last.Text, "\n", "|"))
	case "credit":
		return string(r.thread[len(r.thread)-1].Credit)
	case "read":
		return fmt.Sprint(r.Schedule(r.team).Read)
	case "reach":
		reach := r.Reach(protocol.Request{Kind: protocol.RequestMessage, To: name})
		return strings.TrimSpace(string(reach.Reaches) + " " + reach.Waits)
	case "not-read":
		return fmt.Sprint(r.NotRead)
	case "cursor":
		return fmt.Sprint(r.Unread(name).Cursor)
	case "notices":
		return toJSON(append([]rules.Notice{}, r.Notices...))
	case "replies":
		return toJSON(append([]rules.Reply{}, r.Members[name].Replies...))
	case "spent":
		return fmt.Sprintf("%d turns, %gs, %d tokens", r.Spent[name].Turns, r.Spent[name].Seconds, r.Spent[name].Tokens())
	case "holds-baseline":
		return fmt.Sprint(r.HoldsBaseline())
	default:
		return "unknown query"
	}
}
