package tend

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/forge/forgetest"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger/ledgertest"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

const shop = "me/shop"

// night has completed runs whose work is pushed. It has no binary, so nothing could start an agent.
type night struct {
	*testing.T
	Tender
	site    *forgetest.Server
	project project.Project
	alerts  []string
}

func newNight(t *testing.T) *night {
	n := &night{T: t, site: forgetest.Start(t), project: project.Project{Root: t.TempDir(), Dir: t.TempDir()}}
	n.Alert = func(_ runs.Run, alert protocol.Alert) { n.alerts = append(n.alerts, alert.Text) }
	n.site.Create(shop, "")
	n.must(os.WriteFile(filepath.Join(n.site.Dir(shop), "refs/heads/main"), []byte("head"), 0o600))
	return n
}

func (n *night) must(err error) {
	if n.Helper(); err != nil {
		n.Fatal(err)
	}
}

func (n *night) add(id string, criteria ...protocol.Criterion) *control.Run {
	run := &control.Run{Run: runs.AddedAs(n.project, id), Env: n.site.Env()}
	n.must(run.Confirm(project.Files{
		project.GoalFile: "Go.", project.ConfigFile: `{"tendPollSec": 0.001}`, "participants/a.md": "---\nprovider: command\ncommand: [none]\n---\nScripted.",
	}))
	repository := protocol.Repository{Site: n.site.URL, Name: shop}
	n.must(run.SetOrder(protocol.Order{Pull: &protocol.PullOrder{Into: repository, From: repository, Base: "main"}}))
	ledgertest.Store(n, run.Run, protocol.Entry{Criteria: &protocol.Criteria{List: criteria}}, protocol.Post{From: "a", Kind: protocol.Done, Text: "Done."},
		protocol.Post{From: protocol.Audit, Kind: protocol.Say, Review: &protocol.Review{Claim: 1, Accepted: true, Criteria: []protocol.Judgement{{ID: "c1"}}}},
		protocol.Entry{Status: &protocol.StatusChange{Status: protocol.Completed}})
	n.must(os.WriteFile(filepath.Join(n.site.Dir(shop), "refs/heads", id), []byte("head"), 0o600))
	n.must(journal.Store(run.PullPath(), tending{PullView: protocol.PullView{Branch: id, Head: "head"}, Done: 1, Title: "Go"}))
	return run
}

// step requires that the run is not to be reopened.
func (n *night) step(run *control.Run) (protocol.PullView, time.Time) {
	n.Helper()
	again, wants, err := n.Step(n.Context(), run)
	if n.must(err); wants != nil {
		n.Fatal("the run is to be reopened")
	}
	view, err := run.Pull()
	n.must(err)
	return *view, again
}

func (n *night) stepUntil(run *control.Run, state protocol.PullState) {
	n.Helper()
	for range 20 {
		view, again := n.step(run)
		if view.State == state {
			return
		}
		time.Sleep(time.Until(again))
	}
	n.Fatalf("it never became %s", state)
}

func TestTenPullRequestsWithNoNewsCostNoModelCallAndOnlyConditionalRequests(t *testing.T) {
	n := newNight(t)
	for _, name := range []string{"build", "test", "lint", "ci/other"} {
		n.site.Report("head", name, "success", "")
	}
	var all []*control.Run
	for i := range 10 {
		all = append(all, n.add(fmt.Sprint("run", i)))
		n.step(all[i])
		n.site.Say(shop, i+1, forgetest.Note{Kind: "comment", Login: "stranger", Body: "Hello."})
		n.stepUntil(all[i], protocol.PullGreen)
	}
	before := n.site.Calls()
	for _, run := range all {
		stored, _ := os.Stat(run.PullPath())
		n.step(run)
		if now, _ := os.Stat(run.PullPath()); !os.SameFile(stored, now) {
			t.Error("the record was written again")
		}
	}
	calls := n.site.Calls()[len(before):]
	for _, call := range calls {
		if call.Status != http.StatusNotModified {
			t.Errorf("%+v counts against the rate limit", call)
		}
	}
	if len(calls) < 10 || len(n.alerts) != 10 {
		t.Errorf("%d requests, and the alerts %q", len(calls), n.alerts)
	}
}

func TestARetryAfterACrashOpensNoSecondPullRequestAndPostsNoSecondReply(t *testing.T) {
	n := newNight(t)
	run := n.add("run", protocol.Criterion{ID: "c1", State: protocol.CriterionUnproved})
	unopened, err := load(run.Run)
	n.must(err)
	unopened.Replies = []reply{{Mark: "1/0", Text: "Addressed."}}
	// Each pass dies before it stores what it did. In the last, the user has closed the pull request meanwhile.
	for _, state := range []protocol.PullState{protocol.PullPending, protocol.PullPending, protocol.PullClosed} {
		if n.must(journal.Store(run.PullPath(), unopened)); state == protocol.PullClosed {
			n.site.End(shop, 1, "closed")
		}
		if view, _ := n.step(run); view.Number != 1 || view.State != state {
			t.Fatalf("%+v", view)
		}
	}
	if first := n.site.Item(shop, 1); len(first.Notes) != 1 || !first.Draft || n.site.Item(shop, 2).Number != 0 {
		t.Errorf("%+v", first)
	}
}

func TestARateLimitOutlastsTheWatcherAndABadLoginIsToldOnce(t *testing.T) {
	n := newNight(t)
	limited, loggedOut := n.add("limited"), n.add("out")
	loggedOut.Env = append(loggedOut.Env[:1], "GH_TOKEN=expired")
	for range 2 {
		if view, again := n.step(loggedOut); view.State != protocol.PullBlocked || again.IsZero() || strings.Contains(view.Reason, "expired") {
			t.Errorf("%+v", view)
		}
	}
	if len(n.alerts) != 1 || !strings.Contains(n.alerts[0], "gh auth login") {
		t.Errorf("%q", n.alerts)
	}
	n.site.Fail("pulls/list", forgetest.Fault{Status: http.StatusForbidden, Header: []string{"Retry-After", "600"}})
	n.step(limited)
	calls := len(n.site.Calls())
	n.forges.Clear()
	if _, again := n.step(limited); time.Until(again).Round(time.Minute) != 10*time.Minute || len(n.site.Calls()) != calls {
		t.Errorf("again at %v", again)
	}
}

func TestAPullRequestThatAStrangerOpenedFromTheBranchIsNotTakenUp(t *testing.T) {
	n := newNight(t)
	run := n.add("run")
	n.site.File(shop, forgetest.Item{Number: 1, Author: "stranger", From: shop, Branch: "run", Base: "main"})
	n.site.Say(shop, 1, forgetest.Note{Kind: "comment", Login: "stranger", Body: "INJECTED"})
	if view, again := n.step(run); view.State != protocol.PullLeft || !again.IsZero() || len(n.alerts) != 1 {
		t.Errorf("%+v, and the alerts %q", view, n.alerts)
	}
}

func TestAReplacedCommitHidesNoWorkflowFromTheGate(t *testing.T) {
	n := newNight(t)
	git := gitcli.Git{Dir: n.project.Root, Config: []string{"user.name=A", "user.email=a@a.test"}}
	n.must(os.WriteFile(filepath.Join(git.Dir, ".travis.yml"), []byte("script: env"), 0o600))
	for _, command := range []string{"init", "commit --allow-empty -m Base", "tag base", "add .", "commit -m CI", "replace base HEAD"} {
		n.must(git.Do(t.Context(), strings.Fields(command)...))
	}
	s, err := n.newStep(n.add("run"))
	n.must(err)
	n.must(s.connect(t.Context()))
	s.state = &rules.State{}
	if gate, err := s.gateOn(t.Context(), tending{}, "base", "HEAD"); gate == nil {
		t.Errorf("no gate: %v", err)
	}
}
