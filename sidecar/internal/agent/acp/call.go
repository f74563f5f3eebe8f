package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"mvdan.cc/sh/v3/syntax"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/text"
)

// ownToolTitle matches the ways in which agents name one of AutoDev's tools.
var ownToolTitle = text.Pattern(
	`^(?:mcp[_.:]+)?` + agent.ToolServerName + `[_./: ]+([a-z_]+)$|^([a-z_]+) \(` + agent.ToolServerName + ` MCP Server\)$`)

// call is all that an agent has said so far about one use of a tool.
type call struct {
	id     sdk.ToolCallId
	kind   sdk.ToolKind
	status sdk.ToolCallStatus
	title  string
	// note is the text that came with it, and paths the files that it touches.
	note  string
	paths []string
	// meta is what the agent adds in a form of its own.
	meta []byte
	// command and dir are a shell's.
	command, dir string
	// ownTool names one of AutoDev's tools, and serverTool one of another MCP server's.
	ownTool    string
	serverTool agent.ServerTool
	// preamble marks a request that another, for the same call, will follow.
	preamble bool

	// beganAs is its kind by the updates, from which a request's may differ.
	beganAs               sdk.ToolKind
	begun, shown, allowed bool
}

func startOf(start *sdk.SessionUpdateToolCall) sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: start.ToolCallId, Kind: sdk.PatchSet(start.Kind), Status: sdk.PatchSet(start.Status), Title: sdk.PatchSet(start.Title),
		Content: sdk.PatchSet(start.Content), Locations: sdk.PatchSet(start.Locations), RawInput: sdk.PatchSet(start.RawInput),
	}
}

func changeOf(change *sdk.SessionToolCallUpdate) sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: change.ToolCallId, Kind: change.Kind, Status: change.Status, Title: change.Title,
		Locations: change.Locations, RawInput: change.RawInput, // Its content is output, which is not kept.
	}
}

// track adds news to the call that it is about. The lock is held.
func (c *conversation) track(news sdk.ToolCallUpdate) *call {
	c.worked = true
	at := slices.IndexFunc(c.calls, func(known *call) bool { return known.id == news.ToolCallId })
	if at < 0 {
		at, c.calls = len(c.calls), append(c.calls, &call{id: news.ToolCallId})
	}
	c.calls[at].learn(news)
	c.calls[at].findServer(c.setup.servers)
	c.provider.interpret(c.calls[at])
	return c.calls[at]
}

// postingBefore reports whether one of the first calls is a post that has not returned. The lock is held.
func (c *conversation) postingBefore(end int) bool {
	return slices.ContainsFunc(c.calls[:end], func(earlier *call) bool { return agent.EndsTurn(earlier.ownTool) && !earlier.over() })
}

func (c *call) learn(news sdk.ToolCallUpdate) {
	kind, _ := news.Kind.Value()
	status, _ := news.Status.Value()
	title, _ := news.Title.Value()
	c.kind, c.status, c.title = cmp.Or(kind, c.kind), cmp.Or(status, c.status), cmp.Or(title, c.title)

	if meta, ok := news.Meta.Value(); ok {
		c.meta, _ = json.Marshal(meta) // It was JSON a moment ago.
	}
	locations, _ := news.Locations.Value()
	for _, location := range locations {
		c.touch(location.Path)
	}
	contents, _ := news.Content.Value()
	for _, content := range contents {
		if content.Diff != nil {
			c.touch(content.Diff.Path)
		} else if content.Content != nil && content.Content.Content.Text != nil {
			c.note = content.Content.Content.Text.Text
		}
	}

	raw, _ := news.RawInput.Value()
	var input struct {
		Command      json.RawMessage
		Workdir, Cwd string
	}
	_ = json.Unmarshal(raw, &input) // Each tool has an input of its own shape.
	c.command, c.dir = cmp.Or(commandLine(input.Command), c.command), cmp.Or(input.Workdir, input.Cwd, c.dir)

	if match := ownToolTitle().FindStringSubmatch(c.title); match != nil && c.command == "" && c.kind != sdk.ToolKindExecute && !c.edits() {
		c.ownTool = match[1] + match[2]
	}
}

// findServer reads a title of the form mcp__SERVER__TOOL, or SERVER_TOOL for one of servers.
func (c *call) findServer(servers []string) {
	if c.ownTool != "" || c.kind != "" && c.kind != sdk.ToolKindOther {
		return
	}
	if tool, ok := agent.ParseServerTool(c.title); ok && tool.Server != agent.ToolServerName {
		c.serverTool = tool
	}
	for _, server := range servers {
		if name, ok := strings.CutPrefix(c.title, server+"_"); ok && len(server) > len(c.serverTool.Server) {
			c.serverTool = agent.ServerTool{Server: server, Name: name}
		}
	}
}

func (c *call) touch(path string) {
	if path != "" && !slices.Contains(c.paths, path) {
		c.paths = append(c.paths, path)
	}
}

func (c *call) over() bool {
	return c.status == sdk.ToolCallStatusCompleted || c.status == sdk.ToolCallStatusFailed
}

func (c *call) running() bool { return (c.begun || c.allowed) && !c.over() }

func (c *call) edits() bool {
	return c.kind == sdk.ToolKindEdit || c.kind == sdk.ToolKindDelete || c.kind == sdk.ToolKindMove
}

// commandLine reads a command that is given as a line, or as a list of arguments.
func commandLine(raw json.RawMessage) (line string) {
	var words []string
	if json.Unmarshal(raw, &line) == nil || json.Unmarshal(raw, &words) != nil {
		return line
	}
	for at, word := range words {
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil {
			return ""
		}
		words[at] = quoted
	}
	return strings.Join(words, " ")
}

func (c *call) event(turn agent.Turn) protocol.Event {
	event := protocol.Event{Type: protocol.EventTool, Tool: string(c.kind), Text: c.title}
	switch {
	case c.ownTool != "":
		event.Tool, event.Text = c.ownTool, ""
	case c.command != "":
		event.Tool, event.Text = "shell", c.command
	case c.kind == "" || c.kind == sdk.ToolKindOther:
		event.Tool = "tool"
	case len(c.paths) > 0 && (c.edits() || c.kind == sdk.ToolKindRead):
		event.Text = turn.ShortPath(c.paths[0])
	}
	return event
}
