package rpc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"
	lsp "go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/rpc/rpctest"
)

func TestEveryDeclaredMethodIsServedAndDocumented(t *testing.T) {
	f := newFixture(t)
	type reference struct {
		Ref   string `json:"$ref"`
		Items *reference
	}
	var schema struct {
		Methods map[string]struct{ Params, Result reference } `json:"x-methods"`
	}
	data, schemaErr := os.ReadFile("../../../shared/protocol/protocol.schema.json")
	page, pageErr := os.ReadFile("../../../docs/reference/protocol.md")
	f.Must(errors.Join(schemaErr, pageErr, json.Unmarshal(data, &schema)))
	served := rpctest.Call(f.Client, protocol.MethodInfo, protocol.Empty{}).Methods
	if diff := cmp.Diff(slices.Sorted(maps.Keys(schema.Methods)), served); diff != "" {
		t.Errorf("declared (-) and served (+) methods differ:\n%s", diff)
	}

	name := func(r reference) string {
		if r.Items != nil {
			return strings.TrimPrefix(r.Items.Ref, "#/$defs/") + "[]"
		}
		return strings.TrimPrefix(r.Ref, "#/$defs/")
	}
	declared, documented := map[string]string{}, map[string]string{}
	for method, types := range schema.Methods {
		declared[method] = name(types.Params) + " " + name(types.Result)
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `(autodev/\\w+)` \\| (\\S+) \\| (\\S+) \\|").FindAllStringSubmatch(string(page), -1) {
		documented[row[1]] = row[2] + " " + row[3]
	}
	if diff := cmp.Diff(declared, documented); diff != "" {
		t.Errorf("declared methods (-) and those in docs/reference/protocol.md (+) differ:\n%s", diff)
	}
}

func TestRequestsAreServedOnlyBetweenInitializeAndShutdown(t *testing.T) {
	f := connect(t)
	requireCode := func(want jsonrpc2.Code) {
		t.Helper()
		if failed, _ := refusal(t, f.Request(string(protocol.MethodStatus), nil, nil)); failed.Code != want {
			t.Errorf("got %d %q, want %d", failed.Code, failed.Message, want)
		}
	}
	requireCode(jsonrpc2.ServerNotInitialized)
	f.Initialize(string(uri.File(f.run.Project.Root)))
	f.Must(f.Request(string(protocol.MethodStatus), nil, nil))
	f.Must(f.Request("shutdown", nil, nil))
	requireCode(jsonrpc2.InvalidRequest)
	f.Notify("exit", nil)
	f.Must(f.served())
}

func TestExitWithoutShutdownAndUnframedInputAreFailures(t *testing.T) {
	f := newFixture(t)
	f.Notify("exit", nil)
	if err := f.served(); !errors.Is(err, errNoShutdown) {
		t.Errorf("exit: got %v", err)
	}
	f = newFixture(t)
	_, _ = io.WriteString(f.input, "hello\r\n\r\n")
	if err := f.served(); !errors.Is(err, errUnreadable) {
		t.Errorf("unframed input: got %v", err)
	}
}

func TestAClientThatStopsReadingHasOnlyHungUp(t *testing.T) {
	in, client := io.Pipe()
	defer client.Close()
	gone, out := io.Pipe()
	_ = gone.Close()
	const request = `{"jsonrpc":"2.0","id":1,"method":"unheard/of"}`
	go func() { _, _ = fmt.Fprintf(client, "Content-Length: %d\r\n\r\n%s", len(request), request) }()
	if err := (Server{SkipInitialize: true}).Serve(t.Context(), Stdio(in, out)); err != nil {
		t.Error(err)
	}
}

func TestBadMessagesLeaveTheConnectionOpen(t *testing.T) {
	f := newFixture(t)
	f.Notify("unheard/of", nil)
	f.Notify("textDocument/didOpen", []int{1})
	f.Notify("$/cancelRequest", map[string]any{"id": true})
	for _, bad := range []struct {
		method, params string
		code           jsonrpc2.Code
	}{
		{"autodev/absent", `{}`, jsonrpc2.MethodNotFound},
		{"autodev/send", `{"text": 1}`, jsonrpc2.InvalidParams},
		{"autodev/status", `{"root": "relative"}`, jsonrpc2.InvalidParams},
		{"autodev/approve", `{"id": " "}`, jsonrpc2.InvalidParams},
		{"autodev/restore", `{}`, jsonrpc2.InvalidParams},
		{"autodev/thread", `{"limit": 501}`, jsonrpc2.Code(lsp.LSPErrorCodesRequestFailed)},
	} {
		if failed, _ := refusal(t, f.Request(bad.method, json.RawMessage(bad.params), nil)); failed.Code != bad.code {
			t.Errorf("%s %s: got %d %q, want %d", bad.method, bad.params, failed.Code, failed.Message, bad.code)
		}
	}
}

func TestSlowRequestBlocksNoOtherAndEndsOnCancelOrHangUp(t *testing.T) {
	f := newFixture(t)
	f.provider.hanging = make(chan struct{}, 100)
	answered := make(chan error)
	doctor := func() { answered <- f.Request(string(protocol.MethodDoctor), nil, nil) }
	id, err := f.Conn.Call(t.Context(), string(protocol.MethodInfo), nil, nil)
	f.Must(err)
	last, _ := id.Number()
	go doctor()
	<-f.provider.hanging
	rpctest.Call(f.Client, protocol.MethodStatus, protocol.StatusParams{})
	f.Notify("$/cancelRequest", map[string]any{"id": last + 1})
	if failed, _ := refusal(t, <-answered); failed.Code != lsp.CodeRequestCancelled {
		t.Errorf("got %d %q", failed.Code, failed.Message)
	}

	f.provider.hanging = make(chan struct{}, 100)
	go doctor()
	<-f.provider.hanging
	f.Must(f.input.Close())
	f.Must(f.served())
	<-answered
}

func TestRootFollowsTheWorkspaceFolders(t *testing.T) {
	f, other := newFixture(t), newFixture(t)
	folders := func(root string) []map[string]any { return []map[string]any{{"uri": uri.File(root), "name": "x"}} }
	root := func(named string) string {
		return rpctest.Call(f.Client, protocol.MethodStatus, protocol.StatusParams{Target: protocol.Target{Root: named}}).Root
	}
	if got := root(string(uri.File(other.run.Project.Root))); got != other.run.Project.Root {
		t.Errorf("a URI led to %s", got)
	}
	f.Notify("workspace/didChangeWorkspaceFolders", map[string]any{"event": map[string]any{"added": folders(other.run.Project.Root), "removed": folders(f.run.Project.Root)}})
	if got := root(""); got != other.run.Project.Root {
		t.Errorf("the default root is %s", got)
	}
}

func TestFailureHasTheWordsOfTheCLIAndAKind(t *testing.T) {
	f := newFixture(t)
	_, err := rpctest.Try(f.Client, protocol.MethodProposal, protocol.Target{})
	if failed, data := refusal(t, err); failed.Message != control.ErrNotSetUp.Error() || data.Kind != protocol.ErrorNotSetUp {
		t.Errorf("got %q, %+v", failed.Message, data)
	}
	f.writeTeam()
	f.confirm()
	_, err = rpctest.Try(f.Client, protocol.MethodSend, protocol.SendParams{Text: "hello"})
	if failed, data := refusal(t, err); data.Receipt == nil || data.Receipt.Request.Text != "hello" {
		t.Errorf("a message that is stored, with no daemon to start, got %q, %+v", failed.Message, data)
	}
}

func TestAgentIsRefusedWhateverNeedsTheUser(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	t.Setenv(protocol.EnvParticipant, "builder")
	for method := range strings.FieldsSeq(`setGoal prepare run confirm send approve deny answer hold release
		start pause resume stop newRun merge quiesce restore prune`) {
		err := f.Request("autodev/"+method, map[string]string{"id": "g1", "text": "x", "digest": "x"}, nil)
		if failed, data := refusal(t, err); data.Kind != protocol.ErrorAgent {
			t.Errorf("%s: got %q", method, failed.Message)
		}
	}
}

func TestRunCarriesOutOnlyTheOpeningThatWasShown(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.confirm()
	wish := protocol.PrepareParams{Goal: "\uFEFFAdd a flag.\r\n"}
	requireStale := func(opening protocol.StartPlan) {
		t.Helper()
		_, err := rpctest.Try(f.Client, protocol.MethodRun, protocol.RunParams{PrepareParams: wish, Digest: opening.Digest})
		goal := rpctest.Call(f.Client, protocol.MethodGoal, protocol.Target{})
		if failed, data := refusal(t, err); data.Kind != protocol.ErrorEdited || goal.Text != "Fix the tests." {
			t.Errorf("got %q, and the goal %q", failed.Message, goal.Text)
		}
	}
	opening := rpctest.Call(f.Client, protocol.MethodPrepare, wish)
	if opening.Kind != protocol.StartConfirm || opening.Proposal.Team.Goal != "Add a flag." || opening.Earlier != nil {
		t.Fatalf("got %+v", opening)
	}
	f.store(begin("unseen"), say("work"))
	requireStale(opening)

	if opening = rpctest.Call(f.Client, protocol.MethodPrepare, wish); opening.Earlier == nil || opening.Earlier.Run != "unseen" {
		t.Fatalf("got %+v", opening)
	}
	f.write("config.json", `{"checkpoints": false, "gateMode": "auto"}`)
	requireStale(opening)
}

func TestPagesCoverTheThreadAndAreCutByBytes(t *testing.T) {
	f := newFixture(t)
	f.appendPosts(1, 260, "short")
	f.appendPosts(261, 270, strings.Repeat("x", protocol.MaxPostBytes))
	for params, want := range map[string]string{
		`{"before": 261}`:                "161-260",
		`{"before": 31, "limit": 500}`:   "1-30",
		`{"after": 10, "limit": 30}`:     "11-40",
		`{"after": 10, "before": 13}`:    "11-12",
		`{"after": -5, "limit": 1}`:      "1-1",
		`{}`:                             "267-270",
		`{"after": 260}`:                 "261-264",
		`{"after": 270}`:                 "",
		`{"before": 1}`:                  "",
		`{"after": 9223372036854775807}`: "",
	} {
		var page protocol.PostPage
		f.Must(f.Request(string(protocol.MethodThread), json.RawMessage(params), &page))
		got := ""
		if n := len(page.Posts); n > 0 {
			got = fmt.Sprint(page.Posts[0].Seq, "-", page.Posts[n-1].Seq)
			requireRun(t, page.Posts, page.Posts[0].Seq)
		}
		if got != want || page.Last != 270 {
			t.Errorf("%s: got %q of %d, want %q", params, got, page.Last, want)
		}
	}
}

func TestCompletedRunSaysWhyItDoesNotStart(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.confirm()
	f.store(begin("r1"), protocol.Entry{Status: &protocol.StatusChange{Status: protocol.Completed}})
	_, err := rpctest.Try(f.Client, protocol.MethodStart, protocol.Target{})
	if failed, data := refusal(t, err); data.Kind != protocol.ErrorFinished || !strings.Contains(failed.Message, "autodev send TEXT") {
		t.Errorf("got %q, of the kind %q", failed.Message, data.Kind)
	}
}

func TestTimeToPauseIsReadBeforeAnythingIsConfirmed(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	status := func() protocol.RunView { return rpctest.Call(f.Client, protocol.MethodStatus, protocol.StatusParams{}) }
	digest := rpctest.Call(f.Client, protocol.MethodPrepare, protocol.PrepareParams{}).Digest
	_, err := rpctest.Try(f.Client, protocol.MethodRun, protocol.RunParams{Digest: digest, Until: "soon"})
	if failed, _ := refusal(t, err); !strings.Contains(failed.Message, "give a time") || status().Goal != "" {
		t.Fatalf("got %q, and %+v", failed.Message, status())
	}
	// No daemon can start here, and the time is stored all the same.
	_, _ = rpctest.Try(f.Client, protocol.MethodRun, protocol.RunParams{Digest: digest, Until: "2999-01-02T03:04Z"})
	if got := status().Deadline; got.Year() != 2999 {
		t.Errorf("got %v", got)
	}
	rpctest.Call(f.Client, protocol.MethodPauseAt, protocol.PauseAtParams{Until: "2888-01-02T03:04Z"})
	if got := status().Deadline; got.Year() != 2888 {
		t.Errorf("got %v", got)
	}
	rpctest.Call(f.Client, protocol.MethodPauseAt, protocol.PauseAtParams{Until: " Never"})
	if got := status().Deadline; !got.IsZero() {
		t.Errorf("got %v", got)
	}
}

func TestSubscriberHearsOfEditsBeforeTheFirstStart(t *testing.T) {
	f := newFixture(t)
	before := f.subscribe(protocol.SubscribeParams{}).View.Draft
	f.write("goal.md", "Fix the tests.\n")
	f.AwaitView(func(view protocol.RunView) bool { return view.Draft != before })
}

func TestLensNamesEveryCommandThatWouldBeRun(t *testing.T) {
	config := protocol.Config{Checks: []protocol.Check{{Name: "tests", Run: "make test"}}, LaneSetup: "npm ci", NotifyCommand: "say done"}
	got := summary(view.Confirm(protocol.Proposal{Team: protocol.Team{Config: config}, Edits: []protocol.Edit{{}}}))
	if !regexp.MustCompile(`Checks: tests: make test.*set up by: npm ci.*Alerts are sent by: say done`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}
