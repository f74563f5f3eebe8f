package rpc

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	lsp "go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/rpc/rpctest"
)

type (
	object    = map[string]any
	published struct {
		Diagnostics []struct {
			Range   lsp.Range
			Message string
		}
	}
	shown struct{ Message string }
)

const (
	onDiagnostics protocol.Notification[published]      = lsp.MethodTextDocumentPublishDiagnostics
	onRefresh     protocol.Notification[protocol.Empty] = lsp.MethodWorkspaceCodeLensRefresh
	onMessage     protocol.Notification[shown]          = lsp.MethodWindowShowMessage
	onQuestion    protocol.Notification[shown]          = lsp.MethodWindowShowMessageRequest
)

func (f *fixture) address(name string) object {
	return object{"uri": uri.File(filepath.Join(f.run.Project.Root, ".autodev", name))}
}

func (f *fixture) openDocument(name, text string) {
	f.Notify("textDocument/didOpen", object{"textDocument": object{"uri": f.address(name)["uri"], "text": text, "version": 1, "languageId": ""}})
}

func (f *fixture) lensTitles(name string) (titles []string) {
	var lenses []struct {
		Command struct {
			Title string `json:"title"`
		} `json:"command"`
	}
	f.Must(f.Request("textDocument/codeLens", object{"textDocument": f.address(name)}, &lenses))
	for _, lens := range lenses {
		titles = append(titles, lens.Command.Title)
	}
	return titles
}

func (f *fixture) click(command string) {
	f.Must(f.Request("workspace/executeCommand", object{"command": command, "arguments": []protocol.Target{{Root: f.run.Project.Root}}}, nil))
}

func TestDiagnosticsFollowTheBufferAndTheOtherFiles(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.openDocument("config.json", "\uFEFF{\r\n/* 😀 */ \"maxTurn\": 1\r\n}")
	got := rpctest.Next(f.Client, onDiagnostics).Diagnostics
	want := lsp.Range{Start: lsp.Position{Line: 1, Character: 9}, End: lsp.Position{Line: 1, Character: 21}}
	if len(got) != 1 || got[0].Range != want || !strings.Contains(got[0].Message, `did you mean "maxTurns"`) {
		t.Fatalf("got %+v", got)
	}
	change := func(text string) published {
		f.Notify("textDocument/didChange", object{"textDocument": f.address("config.json"), "contentChanges": []object{{"text": text}}})
		return rpctest.Next(f.Client, onDiagnostics)
	}
	if got := change(`{"auditor": "critic"}`).Diagnostics; len(got) != 1 || !strings.Contains(got[0].Message, "unknown auditor") {
		t.Fatalf("got %+v", got)
	}
	f.write("participants/critic.md", "---\nprovider: codex\n---\n")
	if got := rpctest.Next(f.Client, onDiagnostics).Diagnostics; len(got) > 0 {
		t.Fatalf("with the auditor on disk, got %+v", got)
	}
	if got := change(strings.Repeat("[", 1<<20)).Diagnostics; len(got) != 1 || !strings.Contains(got[0].Message, "over the limit") {
		t.Fatalf("got %+v", got)
	}
	f.Notify("textDocument/didClose", object{"textDocument": f.address("config.json")})
	if got := rpctest.Next(f.Client, onDiagnostics).Diagnostics; len(got) > 0 {
		t.Errorf("a closed file keeps %+v", got)
	}
}

func TestANameThatThisMachineLacksIsUnderlinedUntilItIsDeclared(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.openDocument("participants/builder.md", "---\nprovider: claude\naccount: work\n---\n")
	if got := rpctest.Next(f.Client, onDiagnostics).Diagnostics; len(got) != 1 || got[0].Range.Start.Line != 2 || !strings.Contains(got[0].Message, `no account "work"`) {
		t.Fatalf("got %+v", got)
	}
	f.Must(capacity.Machine{Home: f.run.Project.Home()}.Add(protocol.Account{Name: "work", Provider: protocol.Claude}))
	if got := rpctest.Next(f.Client, onDiagnostics).Diagnostics; len(got) > 0 {
		t.Errorf("with the account declared, got %+v", got)
	}
}

func TestCompletionReplacesTheWordUnderTheCursor(t *testing.T) {
	f := newFixture(t)
	f.openDocument("config.json", "{\r\n/* 😀 */ \"gateMode\": \"a\"\r\n}")
	var raw json.RawMessage
	var items []struct {
		Label    string
		TextEdit lsp.TextEdit
	}
	f.Must(f.Request("textDocument/completion", object{"textDocument": f.address("config.json"), "position": lsp.Position{Line: 1, Character: 23}}, &raw))
	f.Must(json.Unmarshal(raw, &items))
	want := lsp.TextEdit{NewText: `"auto"`, Range: lsp.Range{Start: lsp.Position{Line: 1, Character: 21}, End: lsp.Position{Line: 1, Character: 24}}}
	if len(items) != 2 || items[1].TextEdit != want {
		t.Errorf("got %s", raw)
	}
}

func TestConfirmLensNeedsAPressOfTheButton(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.confirm()
	f.openDocument("goal.md", "Fix the tests.\n")
	rpctest.Next(f.Client, onRefresh)
	if got := f.lensTitles("goal.md"); !slices.Equal(got, []string{"Start"}) {
		t.Fatalf("got %v", got)
	}
	config := `{"checkpoints": false, "checks": [{"name": "t", "run": "[ok](command:x)"}]}`
	f.write("config.json", config)
	rpctest.Next(f.Client, onRefresh)
	f.openDocument("config.json", config)

	f.click(commandConfirm)
	if question := rpctest.Next(f.Client, onQuestion).Message; !strings.Contains(question, ".autodev/config.json") || !strings.Contains(question, "[ok] (command:x)") {
		t.Errorf("the user is asked %q", question)
	}
	if got := f.lensTitles("config.json"); !slices.Equal(got, []string{"Confirm"}) {
		t.Fatalf("after a dismissal, got %v", got)
	}
	f.Answers <- object{"title": "Confirm"}
	f.click(commandConfirm)
	if got := f.lensTitles("config.json"); len(got) > 0 {
		t.Errorf("after confirming, got %v", got)
	}
}

func TestLensRefusesToStartFromAnUnsavedGoal(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.openDocument("goal.md", "Something else.\n")
	f.click(commandStart)
	if got := rpctest.Next(f.Client, onMessage).Message; !strings.Contains(got, "goal.md has changes that are not saved") {
		t.Errorf("got %q", got)
	}
}
