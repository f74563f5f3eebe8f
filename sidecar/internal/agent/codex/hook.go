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
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/alarm"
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

// hookServer answers the hook for one turn.
type hookServer struct {
	*http.Server
	// url holds a secret, so that no other user of the machine can call it.
	url string
}

// serveHook also lets Codex reach the server. begun is given the id of Codex's turn, once that has begun.
func (c *conversation) serveHook(ctx context.Context, begun <-chan string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", hookHost+":0")
	if err != nil {
		return fmt.Errorf("listen for Codex's commands: %w", err)
	}
	turnID := sync.OnceValue(func() string {
		id, _ := alarm.Receive(ctx, begun)
		return id
	})
	tools := sync.OnceValue(func() toolList {
		if turnID() == "" {
			return toolList{}
		}
		return c.listTools(ctx)
	})
	server := mcp.NewServer(&mcp.Implementation{Name: hookServerName, Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: hookTool}, func(_ context.Context, _ *mcp.CallToolRequest, call hookCall) (*mcp.CallToolResult, any, error) {
		answer, err := json.Marshal(hookAnswer(call.refusal(c.Turn, turnID, tools)))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(answer)}}}, nil, err
	})
	path, routes := "/"+rand.Text(), http.NewServeMux()
	routes.Handle(path, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	c.hook = hookServer{&http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}, "http://" + listener.Addr().String() + path}
	c.Turn = c.Needing(func(agent.Turn) (policy sandbox.Policy) {
		policy.AllowURL(c.hook.url)
		return policy
	})
	c.Env = withoutProxy(c.Env)
	go func() { _ = c.hook.Serve(listener) }() // If it stops, the hook fails and Codex runs nothing.
	return nil
}

// refusal is nil for a call that may go ahead.
func (c hookCall) refusal(turn agent.Turn, turnID func() string, tools func() toolList) error {
	tool, isMCP := agent.ParseServerTool(c.Tool)
	switch {
	case !isMCP:
		command, _ := c.Input["command"].(string)
		return turn.Ask(agent.Request{Command: command, Dir: c.Cwd})
	case tool.Server == agent.ToolServerName && c.Turn != turnID(): // A subagent has a turn of its own.
		return agent.AskForSubagent(tool.Name)
	case tool.Server == agent.ToolServerName:
		return nil
	}
	tool.ReadOnly = turn.NeedsGate(tool) && tools().readsOnly(tool)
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

// listedHook is the hook as Codex reports it.
type listedHook struct {
	Key, CurrentHash, Server, Source, TrustStatus string
	Enabled                                       bool
}

var errNoHook error = &agent.Failure{
	Kind: agent.Unusable, Fix: cli.Install,
	Message: "this Codex will not run the hook that enforces gates; it is too old, or its administrator allows only managed hooks",
}

func (c *conversation) findHook(ctx context.Context, params object) (listedHook, error) {
	var reply struct {
		Data []struct{ Hooks []listedHook }
	}
	if err := c.call(ctx, "hooks/list", params, &reply); err != nil {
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
