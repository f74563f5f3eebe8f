package acp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent/agenttest"
)

const scriptedArgument = "scripted-acp-agent"

func TestMain(m *testing.M) {
	if len(os.Args) >= 3 && os.Args[1] == scriptedArgument {
		play(os.Args[2])
		return
	}
	agenttest.Main(m)
}

// script is the lines that a scripted agent prints on each request, with $ID for the
// request's id. After a request of its own it waits for the answer, and "exit" exits.
// Under "again" is what it prints if it is prompted a second time.
type script map[string][]string

// play is the scripted agent. It appends all that it is sent to the file heard.
func play(dir string) {
	var lines script
	text, _ := os.ReadFile(filepath.Join(dir, "script"))
	_ = json.Unmarshal(text, &lines)
	heard, _ := os.OpenFile(filepath.Join(dir, "heard"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	input := bufio.NewScanner(os.Stdin)
	next := func() bool {
		defer func() { fmt.Fprintln(heard, input.Text()) }()
		return input.Scan()
	}
	for next() {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.Unmarshal(input.Bytes(), &request)
		for _, line := range lines[request.Method] {
			if line == "exit" {
				fmt.Fprintln(os.Stderr, "scripted crash")
				os.Exit(7)
			}
			fmt.Println(strings.ReplaceAll(line, "$ID", string(request.ID)))
			if strings.Contains(line, `"id":"own"`) {
				next()
			}
		}
		if request.Method == "session/prompt" {
			lines[request.Method] = lines["again"]
		}
	}
}

func result(value string) string { return `{"jsonrpc":"2.0","id":$ID,"result":` + value + `}` }

func failure(code int, message string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":$ID,"error":{"code":%d,"message":%q}}`, code, message)
}

func update(fields string) string {
	return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{` + fields + `}}}`
}

func say(text string) string {
	return update(fmt.Sprintf(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}`, text))
}

func ask(call string) string {
	return `{"jsonrpc":"2.0","id":"own","method":"session/request_permission","params":{"sessionId":"s","toolCall":{` + call + `},"options":[` +
		`{"optionId":"always","name":"","kind":"allow_always"},{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]}}`
}

var (
	endTurn = result(`{"stopReason":"end_turn"}`)
	canLoad = []string{result(`{"protocolVersion":1,"agentInfo":{"name":"scripted","version":"1.2.3"},"agentCapabilities":{"loadSession":true}}`)}
)

// scriptedTurn is a turn for an agent that opens sessions and ends prompts, but for changes.
func scriptedTurn(t *testing.T, changes script) (turn *agenttest.Turn, heard func() string) {
	t.Helper()
	lines := script{"initialize": canLoad, "session/new": {result(`{"sessionId":"new"}`)}, "session/prompt": {endTurn}, "again": {endTurn}}
	maps.Copy(lines, changes)
	text, _ := json.Marshal(lines)
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "script"), string(text))
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	turn = agenttest.NewTurn(t, sandbox.New(t), t.TempDir(), nil)
	turn.Program = []string{self, scriptedArgument, dir}
	return turn, func() string {
		text, _ := os.ReadFile(filepath.Join(dir, "heard"))
		return string(text)
	}
}

// onEvent calls then when an event with the text reaches the feed.
func onEvent(turn *agenttest.Turn, text string, then func()) {
	emit := turn.Emit
	turn.Emit = func(event protocol.Event) {
		if emit(event); event.Text == text || event.Tool == text {
			then()
		}
	}
}
