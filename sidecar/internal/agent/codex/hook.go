package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// Codex asks about each command and MCP tool through a PreToolUse hook, which calls an MCP
// server in this process. Its approval requests would not do: a command that is
// approved may run outside the sandbox.
const (
	hookServerName = "autodev_gate"
	hookTool       = "before_use"
	hookHost       = "127.0.0.1"
)

// hookArguments declare the hook for one process, and turn off the terminal
// sessions in which an agent could type commands that the hook never sees.
func hookArguments() []string {
	hook := fmt.Sprintf("{type='mcp_tool',server='%s',tool='%s',timeout=3600,onFailure='block',"+
		"input={tool='${tool_name}',input='${tool_input}',cwd='${cwd}',turn='${turn_id}'}}", hookServerName, hookTool)
	return []string{
		"-c", "hooks.PreToolUse=[{matcher='^(Bash|mcp__.*)$',hooks=[" + hook + "]}]",
		"-c", "features.hooks=true",
		"-c", "features.unified_exec_tty=false",
	}
}

// withoutProxy keeps the hook's calls from going to the user's HTTP proxy.
func withoutProxy(env []string) []string {
	hosts := cmp.Or(proc.Getenv(env, "NO_PROXY"), proc.Getenv(env, "no_proxy"))
	if hosts != "*" {
		hosts = strings.TrimPrefix(hosts+","+hookHost, ",")
	}
	return append(slices.Clone(env), "NO_PROXY="+hosts)
}

type hookCall struct {
	Tool  string `json:"tool"`
	Input object `json:"input"`
	Cwd   string `json:"cwd"`
	Turn  string `json:"turn"`
}

// begunTurn is what the hook must know of Codex's turn. Each function waits until that has begun.
type begunTurn struct {
	id    func() string
	tools func() toolList
}

// hookServer answers the hook for one turn.
type hookServer struct {
	*http.Server
	// url holds a secret, so that no other user of the machine can call it.
	url string
}

func serveHook(ctx context.Context, turn agent.Turn, begun begunTurn) (hookServer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", hookHost+":0")
	if err != nil {
		return hookServer{}, fmt.Errorf("listen for Codex's commands: %w", err)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: hookServerName, Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: hookTool}, func(_ context.Context, _ *mcp.CallToolRequest, call hookCall) (*mcp.CallToolResult, any, error) {
		answer, err := json.Marshal(hookAnswer(call.refusal(turn, begun)))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(answer)}}}, nil, err
	})
	path, routes := "/"+rand.Text(), http.NewServeMux()
	routes.Handle(path, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	hook := hookServer{&http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}, "http://" + listener.Addr().String() + path}
	go func() { _ = hook.Serve(listener) }() // If it stops, the hook fails and Codex runs nothing.
	return hook, nil
}

// refusal is nil for a call that may go ahead.
func (c hookCall) refusal(turn agent.Turn, begun begunTurn) error {
	tool, isMCP := agent.ParseServerTool(c.Tool)
	switch {
	case !isMCP:
		command, _ := c.Input["command"].(string)
		return turn.Ask(agent.Request{Command: command, Dir: c.Cwd})
	case tool.Server == agent.ToolServerName && c.Turn != begun.id(): // A subagent has a turn of its own.
		return agent.AskForSubagent(tool.Name)
	case tool.Server == agent.ToolServerName:
		return nil
	}
	tool.ReadOnly = turn.NeedsGate(tool) && begun.tools().readsOnly(tool)
	return turn.AskServer(tool)
}

func hookAnswer(refusal error) object {
	if refusal == nil {
		return object{}
	}
	return object{"hookSpecificOutput": object{
		"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": refusal.Error(),
	}}
}

// needs lets Codex reach the server from inside the sandbox.
func (h hookServer) needs(agent.Turn) (policy sandbox.Policy) {
	policy.AllowURL(h.url)
	return policy
}

// settings are the server's entry in mcp_servers. The model is not shown it.
func (h hookServer) settings() object {
	return object{"url": h.url, "required": true, "tool_timeout_sec": 3600, "omit_tools_from": []string{"direct", "deferred", "code_mode"}}
}

// listedHook is the hook as Codex reports it.
type listedHook struct {
	Key, CurrentHash, Server, Source, TrustStatus string
	Enabled                                       bool
}

var errNoHook = &agent.Failure{
	Kind: agent.Unusable, Fix: cli.Install,
	Message: "this Codex will not run the hook that enforces gates; it is too old, or its administrator allows only managed hooks",
}

func findHook(ctx context.Context, server *server, params object) (listedHook, error) {
	var reply struct {
		Data []struct{ Hooks []listedHook }
	}
	if err := server.call(ctx, "hooks/list", params, &reply); err != nil {
		return listedHook{}, err
	}
	for _, entry := range reply.Data {
		for _, hook := range entry.Hooks {
			if hook.Server == hookServerName && hook.Source == "sessionFlags" {
				return hook, nil
			}
		}
	}
	return listedHook{}, errNoHook
}

// trust is the setting that trusts this hook, and no other, for one thread.
func (h listedHook) trust() object {
	return object{h.Key: object{"trusted_hash": h.CurrentHash, "enabled": true}}
}

// requireHook fails unless the thread will run the hook: Codex skips an untrusted one in silence.
func requireHook(ctx context.Context, server *server, threadID string) error {
	hook, err := findHook(ctx, server, object{"threadId": threadID})
	if err == nil && (!hook.Enabled || hook.TrustStatus != "trusted") {
		return errNoHook
	}
	return err
}
