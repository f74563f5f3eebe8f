package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge/forgetest"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/runs"
)

var pullScenarios = filepath.Join("testdata", "pull")

// TestPullRequests is apart from TestScenarios so as to run without the race detector, as each of its runs completes many times.
func TestPullRequests(t *testing.T) {
	scenarios, _ := filepath.Glob(filepath.Join(pullScenarios, "*.txtar"))
	runScenarios(t, scenarios)
}

// cmdGitHub scripts a stand-in for GitHub:
//
//	github create REPO [PARENT]            make a repository; the first logs in, and sets $GITHUB and $REPOS
//	github grant REPO LOGIN RIGHT
//	github issue REPO N LABEL TITLE FILE
//	github say REPO N KIND LOGIN TEXT
//	github report NAME CONCLUSION [LOG]    a check's result on $HEAD
//	github fail OPERATION STATUS [late]    the next such request fails, if late after it took effect
//	github end REPO N STATE
//	github show REPO N                     print an issue or a pull request as JSON
func cmdGitHub(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) > 1, "github VERB ARGUMENT...")
	verb, a := args[0], append(args[1:], "", "")
	server := ts.Value(gitHubKey{}).(func() *forgetest.Server)()
	number, _ := strconv.Atoi(a[1])
	switch verb {
	case "create":
		server.Create(a[0], a[1])
		for _, variable := range append(server.Env(), "GITHUB="+server.URL, "REPOS="+strings.TrimSuffix(server.Dir(a[0]), "/"+a[0]+".git")) {
			name, value, _ := strings.Cut(variable, "=")
			ts.Setenv(name, value)
		}
	case "grant":
		server.Grant(a[0], a[1], a[2])
	case "issue":
		server.File(a[0], forgetest.Item{Number: number, Label: a[2], Title: a[3], Body: ts.ReadFile(a[4])})
	case "say":
		server.Say(a[0], number, forgetest.Note{Kind: a[2], Login: a[3], Body: a[4]})
	case "report":
		server.Report(ts.Getenv("HEAD"), a[0], a[1], a[2])
	case "fail":
		server.Fail(a[0], forgetest.Fault{Status: number, Late: a[2] == "late"})
	case "end":
		server.End(a[0], number, a[2])
	case "show":
		ts.Check(json.NewEncoder(ts.Stdout()).Encode(server.Item(a[0], number)))
	default:
		ts.Fatalf("github cannot %s", verb)
	}
}

type gitHubKey struct{}

// offerGitHub starts nothing until a scenario asks.
func offerGitHub(env *testscript.Env) {
	env.Values[gitHubKey{}] = sync.OnceValue(func() *forgetest.Server { return forgetest.Start(env.T().(testing.TB)) })
}

// cmdAwaitPull waits for fields of the status of the Nth run that was added, and sets $ID, $BRANCH and $HEAD to its own.
func cmdAwaitPull(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) >= 3 && len(args)%2 == 1, "awaitpull N PATH VALUE...")
	current := scenarioRun(ts)
	queue, err := runs.ReadQueue(current.Project)
	ts.Check(err)
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	run := current.At(runs.AddedAs(current.Project, queue.Runs[n-1]))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	changed, err := journal.Watch(ctx, run.Dir)
	ts.Check(err)
	for {
		view, encoded, document := readStatus(ts, run)
		if !slices.ContainsFunc(slices.Collect(slices.Chunk(args[1:], 2)), func(want []string) bool { return !fieldMatches(fieldAt(document, want[0]), want[1]) }) {
			ts.Setenv("ID", view.Run)
			ts.Setenv("BRANCH", cmp.Or(view.Pull, &protocol.PullView{}).Branch)
			ts.Setenv("HEAD", cmp.Or(view.Pull, &protocol.PullView{}).Head)
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			logRun(ts, run)
			logRun(ts, current)
			ts.Fatalf("the run never had %q: %s", args[1:], encoded)
		}
	}
}
