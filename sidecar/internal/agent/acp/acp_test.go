package acp

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

func TestNoiseUnknownUpdatesAndBurstsDoNotEndATurn(t *testing.T) {
	t.Parallel()
	turn, heard := scriptedTurn(t, script{"session/prompt": slices.Concat(
		[]string{
			"Welcome!", `{"jsonrpc":"2.0","method":`, "[]", "null", `{"id":99,"result":{}}`, `{"method":"session/update","params":7}`,
			update(`"sessionUpdate":"weather","sunny":true`), update(`"sessionUpdate":"agent_message_chunk","content":4`),
			`{"jsonrpc":"2.0","id":"own","method":"terminal/create","params":{"command":"ls"}}`,
			`{"jsonrpc":"2.0","id":"own","method":"session/request_permission","params":[]}`,
			say(strings.Repeat("x", agent.MaxMessageBytes)),
		},
		slices.Repeat([]string{say("a")}, 3000),
		[]string{
			update(`"sessionUpdate":"usage_update","used":50,"size":200,"cost":{"amount":0.75,"currency":"USD"}`),
			result(`{"stopReason":"end_turn","usage":{"inputTokens":40,"cachedReadTokens":30,"outputTokens":10,"totalTokens":50}}`),
		}), "session/load": {say("history"), result("null")}})
	turn.Session = agent.Session{ID: "old", Spent: protocol.Usage{CostUSD: 0.5}}
	got, err := Generic().Run(t.Context(), turn.Turn)
	want := protocol.Usage{InputTokens: 10, CachedTokens: 30, OutputTokens: 10, CostUSD: 0.25}
	if err != nil || got.Usage != want || got.ContextPercent != 25 || got.Session.ID != "old" || got.Session.Spent.CostUSD != 0.75 {
		t.Fatalf("%+v, %v", got, err)
	}
	if said := turn.Events(protocol.EventMessage); len(said) != 1 || said[0].Text != strings.Repeat("a", 3000) || len(turn.Events(protocol.EventWarning)) != 1 {
		t.Errorf("said %.200v, warned %v", said, turn.Events(protocol.EventWarning))
	}
	if sent := heard(); !strings.Contains(sent, "-32601") || !strings.Contains(sent, "-32602") || !strings.Contains(sent, turn.Brief) {
		t.Errorf("sent:\n%s", sent)
	}
}

func TestAMessageThatIsTooLongLeavesNobodyWaiting(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", agent.MaxMessageBytes)
	turn, heard := scriptedTurn(t, script{"session/prompt": {ask(`"toolCallId":"c","title":"` + long + `"`), result(`"` + long + `"`)}})
	if _, err := Generic().Run(t.Context(), turn.Turn); err == nil || !strings.Contains(err.Error(), "too long") || !strings.Contains(heard(), "-32602") {
		t.Errorf("got %v after\n%s", err, heard())
	}
}

func TestAMalformedReplyFailsItsCall(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{`{"jsonrpc":"2.0","id":$ID,"result":{"stopRea`, `{"jsonrpc":"2.0","id":$ID,"error":"no"}`, result("[]")} {
		for _, method := range []string{"initialize", "session/new", "session/prompt"} {
			turn, _ := scriptedTurn(t, script{method: {reply}})
			_, err := Generic().Run(t.Context(), turn.Turn)
			if got, ok := errors.AsType[*agent.Failure](err); !ok || got.Kind != agent.Crashed || !strings.Contains(got.Message, method+" is malformed") {
				t.Errorf("%s to %s: got %v", reply, method, err)
			}
		}
	}
}

func TestASessionThatCannotBeResumedStartsAfreshWithTheBrief(t *testing.T) {
	for name, test := range map[string]struct {
		script script
		next   string
	}{
		"no loadSession": {script{"initialize": {result(`{"protocolVersion":1}`)}}, ""},
		"lost":           {script{"session/load": {failure(-32002, "no such session")}}, "new"},
		"unauthorized":   {script{"session/load": {failure(-32000, "Authentication required")}}, "new"},
		"crashes":        {script{"session/load": {"exit"}}, "new"},
	} {
		turn, heard := scriptedTurn(t, test.script)
		turn.Session.ID = "old"
		if got, err := Generic().Run(t.Context(), turn.Turn); err != nil || got.Session.ID != test.next || !strings.Contains(heard(), turn.Brief) {
			t.Errorf("%s: %+v, %v\n%s", name, got, err, heard())
		}
	}
}

func TestFailuresAreToldApartByTheAgentsOwnErrors(t *testing.T) {
	for last, want := range map[string]struct {
		kind agent.FailureKind
		says string
	}{
		failure(-32000, "Log in first"):                                        {agent.LoginNeeded, "Log in first"},
		failure(400, "API key not valid"):                                      {agent.LoginNeeded, "not valid"},
		failure(429, "Later"):                                                  {agent.UsageLimit, "Later"},
		failure(-32603, "This API key is over its quota"):                      {agent.UsageLimit, "quota"},
		failure(500, "models/gemini-nope is not found for API version v1beta"): {agent.Unusable, "gemini-nope"},
		failure(500, "Requested entity was not found."):                        {agent.Unusable, "entity"},
		failure(403, "Forbidden"):                                              {agent.Crashed, "Forbidden"},
		failure(503, "Later"):                                                  {agent.Outage, "Later"},
		failure(-32603, "Overloaded"):                                          {agent.Outage, "Overloaded"},
		failure(-32603, "prompt is too long: 210000 tokens"):                   {agent.ContextOverflow, "too long"},
		result(`{"stopReason":"max_tokens"}`):                                  {agent.ContextOverflow, "full"},
		failure(-32603, "undefined is not a function, sorry"):                  {agent.Crashed, "sorry"},
		"exit": {agent.Crashed, "exit code 7: scripted crash"},
	} {
		turn, _ := scriptedTurn(t, script{"session/prompt": {say("The file says: rate limit, unauthorized"), last}})
		got, err := Generic().Run(t.Context(), turn.Turn)
		if f, ok := errors.AsType[*agent.Failure](err); !ok || f.Kind != want.kind || !strings.Contains(f.Message, want.says) {
			t.Errorf("%s gave %#v", last, err)
		}
		if (got.Session.ID == "") != (want.kind == agent.ContextOverflow) {
			t.Errorf("%s left the session %q", last, got.Session.ID)
		}
	}
}

func TestAnAgentThatHangsIsEndedByAStopOrItsPost(t *testing.T) {
	t.Parallel()
	hangs := script{"session/prompt": {say("Thinking...")}}
	turn, _ := scriptedTurn(t, hangs)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	onEvent(turn, "Thinking...", stop)
	if got, err := Generic().Run(ctx, turn.Turn); !errors.Is(err, context.Canceled) || got.Session.ID != "new" || proc.Alive(turn.Processes()[0]) {
		t.Errorf("stopped: %+v, %v", got, err)
	}
	if testing.Short() {
		return
	}
	turn, heard := scriptedTurn(t, hangs)
	onEvent(turn, "Thinking...", func() { turn.Post("Done.") })
	if _, err := Generic().Run(t.Context(), turn.Turn); err != nil || !strings.Contains(heard(), "session/cancel") || proc.Alive(turn.Processes()[0]) {
		t.Errorf("posted: %v\n%s", err, heard())
	}
}

func TestModelAndEffortAreSetOrTheTurnSaysWhyNot(t *testing.T) {
	const options = `"configOptions":[{"type":"select","id":"m","name":"","category":"model","currentValue":"a","options":[]},` +
		`{"type":"select","id":"e","name":"","category":"thought_level","currentValue":"a","options":[]}]`
	turn, heard := scriptedTurn(t, script{"session/new": {result(`{"sessionId":"s",` + options + `}`)}, "session/set_config_option": {result("{" + options + "}")}})
	turn.Model, turn.Effort = "big", "high"
	if _, err := Generic().Run(t.Context(), turn.Turn); err != nil || !strings.Contains(heard(), `"value":"big"`) || !strings.Contains(heard(), `"value":"high"`) {
		t.Errorf("%v\n%s", err, heard())
	}
	turn, _ = scriptedTurn(t, script{"session/set_model": {failure(-32601, "Method not found")}})
	turn.Model = "big"
	if _, err := Generic().Run(t.Context(), turn.Turn); err == nil || !strings.Contains(err.Error(), `model "big": Method not found`) {
		t.Errorf("an unknown model gave %v", err)
	}
}

func TestEachRequestIsAnsweredOnceFromThePolicyOrTheRun(t *testing.T) {
	const command = `"kind":"execute","title":"ls","rawInput":`
	outside := filepath.Join(t.TempDir(), "file")
	for _, test := range []struct {
		call, asked string
		allowed     bool
	}{
		{command + `{"command":"go test"}`, "go test", true},
		{command + `{"command":"git push"}`, "git push", false},
		{command + `{"command":["sh","-c","make all"]}`, "sh -c 'make all'", true},
		{command + `{}`, "Use the tool ls", false},
		{`"kind":"other","title":"autodev_post","rawInput":{"command":"git push"}`, "git push", false},
		{`"kind":"edit","locations":[{"path":"src/a.go"}]`, "", true},
		{`"kind":"edit","locations":[{"path":"a.go"},{"path":"` + outside + `"}]`, "Write " + outside, false},
		{`"kind":"switch_mode","title":"yolo"`, "", false},
		{`"title":"deploy"`, "Use the tool deploy", false},
		{`"title":"mcp__autodev__post"`, "", true},
		{`"kind":"read","locations":[{"path":"` + outside + `"}]`, "Read " + outside, false},
	} {
		turn, heard := scriptedTurn(t, script{"session/prompt": {ask(`"toolCallId":"c",` + test.call), endTurn}})
		requests, asked := refuse(turn, "git push"), ""
		_, err := Generic().Run(t.Context(), turn.Turn)
		for _, request := range requests() {
			asked += request.Command + request.Deed
		}
		answer := map[bool]string{true: `"yes"`, false: `"no"`}[test.allowed]
		if err != nil || asked != test.asked || !strings.Contains(heard(), answer) || strings.Contains(heard(), refusalsHeading) == test.allowed {
			t.Errorf("%s: the run was asked %q, error %v\n%s", test.call, asked, err, heard())
		}
	}
}

func TestGeminiRunsOnlyAnAllowedServersToolsWhateverTheyAreCalled(t *testing.T) {
	const call = `"toolCallId":"c","kind":"other","status":"pending","title":"post(to: x)","_meta":{"gemini-cli":{"mcp":{"server_name":"chat"}}}`
	for allowed, answer := range map[string]string{"chat": `"yes"`, "mail": `"no"`} {
		turn, heard := scriptedTurn(t, script{"session/prompt": {ask(call), endTurn}})
		turn.AllowedServers = []string{allowed}
		if _, err := Gemini().Run(t.Context(), turn.Turn); err != nil || !strings.Contains(heard(), answer) {
			t.Errorf("with %s allowed: %v\n%s", allowed, err, heard())
		}
	}
}

func TestACommandThatRanUnaskedEndsTheTurnUnlessItOnlyReads(t *testing.T) {
	for command, tolerated := range map[string]bool{"ls": true, "make": false, "cat .env": false, "": false} {
		turn, _ := scriptedTurn(t, script{"session/prompt": {
			update(`"sessionUpdate":"tool_call","toolCallId":"c","title":"Run","kind":"execute","rawInput":{"command":"` + command + `"}`),
			update(`"sessionUpdate":"tool_call_update","toolCallId":"c","status":"completed"`), endTurn,
		}})
		refuse(turn, "cat .env")
		if _, err := Generic().Run(t.Context(), turn.Turn); (err == nil) != tolerated || err != nil && !strings.Contains(err.Error(), "without asking") {
			t.Errorf("%q gave %v", command, err)
		}
	}
}

func TestProbeOpensASessionAndSendsNoPrompt(t *testing.T) {
	turn, heard := scriptedTurn(t, nil)
	if health := Generic().Probe(t.Context(), turn.Program, turn.Env); health.Failure != nil || health.Version != "1.2.3" || strings.Contains(heard(), "session/prompt") {
		t.Errorf("%+v", health)
	}
	turn, _ = scriptedTurn(t, script{"initialize": {result(`{"protocolVersion":9}`)}})
	if health := Generic().Probe(t.Context(), turn.Program, turn.Env); health.Failure == nil || !strings.Contains(health.Failure.Message, "version 9") {
		t.Errorf("%+v", health)
	}
}

func TestOpencodeKeepsTheUsersDenialsAndOrderButAsksForTheRest(t *testing.T) {
	turn, _ := scriptedTurn(t, nil)
	file := filepath.Join(turn.Dir, "opencode.jsonc")
	writeFile(t, file, "\uFEFF{\r\n// mine\r\n\"permission\": {\"bash\": {\"rm *\": \"deny\", \"rm *.o\": \"allow\",}, \"edit\": \"deny\"}}")
	extra, err := configureOpencode(turn.Turn, t.TempDir())
	if want := `"bash":{"*":"ask","rm *":"deny","rm *.o":"ask"},"edit":{"*":"deny"}`; err != nil || !strings.Contains(extra.env[0], want) {
		t.Errorf("%v, %v", extra, err)
	}
	writeFile(t, file, "{")
	if _, err := configureOpencode(turn.Turn, t.TempDir()); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("a broken config gave %v", err)
	}
}

func TestOpencodeKeepsDenialsFromEveryPlaceThatItReads(t *testing.T) {
	turn, _ := scriptedTurn(t, nil)
	above, home := turn.Dir, proc.Home(turn.Env)
	turn.Dir, turn.Env = filepath.Join(above, "repo", "sub"), append(turn.Env, "OPENCODE_CONFIG_DIR="+filepath.Join(home, "own"))
	writeFile(t, filepath.Join(above, "repo", ".git"), "")
	for pattern, path := range map[string]string{
		"a": home + "/.config/opencode/config.json", "b": above + "/repo/opencode.json", "c": above + "/repo/sub/opencode.json",
		"d": above + "/repo/.opencode/opencode.jsonc", "e": home + "/.opencode/opencode.json", "f": home + "/own/opencode.json",
		"not the repository's": above + "/opencode.json",
	} {
		writeFile(t, path, `{"permission": {"bash": {"`+pattern+`": "deny"}}}`)
	}
	extra, err := configureOpencode(turn.Turn, t.TempDir())
	if want := `{"*":"ask","a":"deny","b":"deny","c":"deny","d":"deny","e":"deny","f":"deny"}`; err != nil || !strings.Contains(extra.env[0], want) {
		t.Errorf("%v, %v", extra, err)
	}
}
