package codex_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/codex"
)

const (
	// scriptedArgument turns the test binary into a scripted app server.
	scriptedArgument = "scripted-codex"
	completed        = `{"method":"turn/completed","params":{"threadId":"T","turn":{"id":"U"}}}`
)

// script gives the lines that follow each method. In a line, ID is the request's id and
// HUGE is 20 MB of text. EXIT crashes, and ECHO says back the next line that it is sent.
type script map[string][]string

func say(text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`{"method":"item/completed","params":{"item":{"type":"agentMessage","text":%s}}}`, quoted)
}

func during(lines ...string) script {
	return script{"turn/start": append([]string{`{"id":ID,"result":{"turn":{"id":"U"}}}`}, lines...)}
}

func hookList(trust string) string {
	return `{"id":ID,"result":{"data":[{"hooks":[{"server":"autodev_gate","source":"sessionFlags","enabled":true,"trustStatus":"` + trust + `"}]}]}}`
}

func playScript(encoded string) {
	lines := script{
		"initialize":   {`{"id":ID,"result":{}}`},
		"config/read":  {`{"id":ID,"result":{}}`},
		"account/read": {`{"id":ID,"result":{}}`},
		"hooks/list":   {hookList("trusted")},
		"thread/start": {`{"id":ID,"result":{"thread":{"id":"T"},"activePermissionProfile":{"id":"autodev"}}}`},
	}
	_ = json.Unmarshal([]byte(encoded), &lines)
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.Unmarshal(input.Bytes(), &request)
		for _, line := range lines[request.Method] {
			switch {
			case line == "EXIT":
				fmt.Fprintln(os.Stderr, "scripted panic")
				os.Exit(7)
			case line == "ECHO" && input.Scan():
				line = say(input.Text())
			case strings.Contains(line, "HUGE"):
				line = strings.Replace(line, "HUGE", strings.Repeat("x", 20<<20), 1)
			}
			fmt.Println(strings.Replace(line, ":ID", ":"+string(request.ID), 1))
		}
	}
}

func scriptedTurn(t *testing.T, lines script) *agenttest.Turn {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(lines)
	turn := agenttest.NewTurn(t, sandbox.New(t), t.TempDir(), nil)
	turn.Program = []string{self, scriptedArgument, string(encoded)}
	return turn
}

func play(t *testing.T, lines script) (*agenttest.Turn, agent.Result, error) {
	t.Helper()
	turn := scriptedTurn(t, lines)
	result, err := codex.Provider{}.Run(t.Context(), turn.Turn)
	wantGone(t, turn)
	return turn, result, err
}

func TestTheAgentIsBusyWhileAnyCommandRuns(t *testing.T) {
	command := func(change, id string) string {
		return `{"method":"item/` + change + `","params":{"item":{"type":"commandExecution","id":"` + id + `","command":"make"}}}`
	}
	turn := scriptedTurn(t, during(command("started", "a"), command("started", "b"), command("completed", "a"), command("completed", "b"), completed))
	var busy []bool
	turn.Heard = func(now bool) { busy = append(busy, now) }
	if _, err := (codex.Provider{}).Run(t.Context(), turn.Turn); err != nil || !slices.Equal(busy, []bool{true, true, true, false, false}) {
		t.Errorf("got %v, and busy was %v", err, busy)
	}
}

func TestBadMessagesNeverEndOrHangATurn(t *testing.T) {
	for _, test := range []struct{ line, warning string }{
		{``, ""},
		{`{"method":"some/news","params":7}`, ""},
		{`{"id":999,"result":{}}`, ""},
		{`{"method":"item/started","params":{"item":{"type":"novel"}}}`, ""},
		{`{"method":"turn/completed","params":{"threadId":"a subagent"}}`, ""},
		{`not JSON`, "malformed message"},
		{`[1,{"a":2}]`, "malformed message"},
		{`null`, "malformed message"},
		{`{"method":7}`, "malformed message"},
		{`{"method":"item/started","params":{"item":7}}`, "malformed item/started"},
		{`{"method":"error"}`, "malformed error"},
		{say("HUGE"), "over 8 MB"},
	} {
		turn, _, err := play(t, during(test.line, say("Still here."), completed))
		said, warned := texts(turn, protocol.EventMessage), texts(turn, protocol.EventWarning)
		if err != nil || said != "Still here." || !strings.Contains(warned, test.warning) || (warned == "") != (test.warning == "") {
			t.Errorf("after %s: error %v, said %.80q, warned %q", test.line, err, said, warned)
		}
	}
}

func TestUnreadableEndStillEndsTheTurn(t *testing.T) {
	for _, params := range []string{`{"turn":"HUGE"}}`, `{"turn":7}}`, `{"tur`} {
		turn, _, err := play(t, during(`{"method":"turn/completed","params":`+params))
		if err != nil || texts(turn, protocol.EventWarning) == "" {
			t.Errorf("after %s: error %v, or no warning", params, err)
		}
	}
}

func TestEveryRequestIsAnsweredAndNoneIsGranted(t *testing.T) {
	for request, answer := range map[string]string{
		`"item/commandExecution/requestApproval"`:           `"decision":"decline"`,
		`"item/fileChange/requestApproval","params":"HUGE"`: `"decision":"decline"`,
		`"item/permissions/requestApproval"`:                `"permissions":{}`,
		`"mcpServer/elicitation/request"`:                   `"action":"decline"`,
		`"item/tool/requestUserInput"`:                      `"answers":{}`,
		`"some/question"`:                                   `"code":-32601`,
	} {
		turn, _, err := play(t, during(`{"id":"q","method":`+request+`}`, "ECHO", completed))
		if err != nil {
			t.Error(err)
		}
		wantIn(t, texts(turn, protocol.EventMessage), `"id":"q"`, answer)
	}
}

func TestTokensCountOnceAndIncludeSubagents(t *testing.T) {
	usage := func(thread, turn string, total, last int) string {
		return fmt.Sprintf(`{"method":"thread/tokenUsage/updated","params":{"threadId":%q,"turnId":%q,`+
			`"tokenUsage":{"total":{"outputTokens":%d},"last":{"outputTokens":%d}}}}`, thread, turn, total, last)
	}
	_, result, err := play(t, during(
		usage("T", "earlier", 900, 50), usage("T", "U", 910, 10), usage("T", "U", 910, 10), usage("sub", "V", 305, 5), completed))
	if err != nil || result.Usage != (protocol.Usage{OutputTokens: 15}) {
		t.Errorf("got %+v, %v", result.Usage, err)
	}
}

func TestFailuresOfTheProgramAreNamed(t *testing.T) {
	const install = "npm install -g @openai/codex@latest"
	failed := func(info string) script {
		return during(`{"method":"turn/completed","params":{"turn":{"error":{"message":"Its words.","codexErrorInfo":` + info + `}}}}`)
	}
	for _, test := range []struct {
		lines      script
		kind       agent.FailureKind
		words, fix string
	}{
		{during("EXIT"), agent.Crashed, "code 7: scripted panic", ""},
		{failed(`"contextWindowExceeded"`), agent.ContextOverflow, "Its words.", ""},
		{failed(`{"responseStreamDisconnected":{"httpStatusCode":null}}`), agent.Outage, "Its words.", ""},
		{failed(`[7]`), agent.Crashed, "Its words.", ""},
		{script{"initialize": {`{"id":ID,"result":"HUGE"}`}}, agent.Crashed, "initialize is malformed", install},
		{script{"thread/start": {`{"id":ID,"result":{"thread":{"id":"T"}}}`}}, agent.Unusable, "sandbox settings", install},
		{script{"hooks/list": {hookList("untrusted")}}, agent.Unusable, "enforces gates", install},
		{script{"hooks/list": {`{"id":ID,"result":{}}`}}, agent.Unusable, "enforces gates", install},
		{script{"turn/start": {`{"id":ID,"error":{"message":"Its words."}}`}}, agent.Crashed, "Its words.", ""},
	} {
		_, result, err := play(t, test.lines)
		if test.kind == agent.ContextOverflow && result.Session.ID != "" {
			t.Error("a session that overflowed is kept")
		}
		wantFailure(t, err, test.kind, test.words, test.fix)
	}

	turn := scriptedTurn(t, nil)
	turn.Program = nil
	_, err := codex.Provider{}.Run(t.Context(), turn.Turn)
	wantFailure(t, err, agent.NotInstalled, "Codex is not installed", install)
	wantFailure(t, codex.Provider{}.Probe(t.Context(), nil, turn.Env).Failure, agent.NotInstalled, "Codex is not installed", install)
}

func TestOnlyUnbrokenRetryingIsAnOutage(t *testing.T) {
	const retry = `{"method":"error","params":{"willRetry":true,"error":{"message":"Reconnecting"}}}`
	const progress = `{"method":"item/started","params":{"item":{"type":"reasoning"}}}`
	provider := codex.Provider{RetryLimit: time.Nanosecond}
	if _, err := provider.Run(t.Context(), scriptedTurn(t, during(retry, progress, retry, completed)).Turn); err != nil {
		t.Error(err)
	}
	_, err := provider.Run(t.Context(), scriptedTurn(t, during(retry, retry, retry)).Turn)
	wantFailure(t, err, agent.Outage, "Reconnecting", "")
}

func TestProgramThatIgnoresTheInterruptIsEndedAfterThePost(t *testing.T) {
	t.Parallel() // It mostly waits.
	turn := scriptedTurn(t, during(say("Posting.")))
	turn.Emit = func(protocol.Event) { turn.Post("Done.") }
	if _, err := (codex.Provider{}).Run(t.Context(), turn.Turn); err != nil {
		t.Error(err)
	}
	wantGone(t, turn)
}

func TestCancellingEndsASilentProgramAndKeepsTheSession(t *testing.T) {
	turn := scriptedTurn(t, script{"initialize": {say("Stuck.")}})
	turn.Session.ID = "earlier"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	turn.Emit = func(protocol.Event) { cancel() }
	result, err := codex.Provider{}.Run(ctx, turn.Turn)
	if !errors.Is(err, context.Canceled) || result.Session != turn.Session {
		t.Errorf("got %+v, %v", result, err)
	}
	wantGone(t, turn)
}
