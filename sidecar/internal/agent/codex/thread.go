package codex

import (
	"context"
	"maps"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

const profileName = "autodev"

// openThread resumes the turn's session, or else starts a fresh one, and returns its id.
func openThread(ctx context.Context, server *server, turn agent.Turn, params object) (string, error) {
	if turn.Session.ID != "" {
		resume := maps.Clone(params)
		resume["threadId"], resume["excludeTurns"] = turn.Session.ID, true
		id, err := callThread(ctx, server, "thread/resume", resume)
		if err == nil || ctx.Err() != nil {
			return id, err
		}
		turn.Emit(protocol.Event{Type: protocol.EventNote, Text: "starting a fresh session: " + err.Error()})
	}
	return callThread(ctx, server, "thread/start", params)
}

func callThread(ctx context.Context, server *server, method string, params object) (string, error) {
	var reply struct{ Thread, ActivePermissionProfile struct{ ID string } }
	if err := server.call(ctx, method, params, &reply); err != nil {
		return "", err
	}
	// A Codex that ignored the profile would run with whatever config.toml allows.
	if reply.ActivePermissionProfile.ID != profileName {
		return "", &agent.Failure{Kind: agent.Crashed, Message: "this Codex did not apply AutoDev's sandbox settings", Fix: cli.Install}
	}
	return reply.Thread.ID, nil
}

// threadParams has no cwd: given one, Codex marks the project as trusted in the user's
// config.toml. It takes the process's folder instead.
func threadParams(turn agent.Turn, user setup, profile, hookServer, hookTrust object) object {
	servers := object{}
	if !turn.Writes {
		servers = readOnlyServers(user.config)
	}
	servers[hookServerName] = hookServer
	servers[agent.ToolServerName] = object{
		"command":  turn.Tools.Command,
		"args":     append([]string{}, turn.Tools.Args...),
		"env_vars": slices.AppendSeq([]string{}, maps.Keys(turn.Tools.Env)),
		"required": true,
		// Without these, a post is refused for want of approval, or hidden behind a search.
		"default_tools_approval_mode": "approve",
		"omit_tools_from":             []string{"deferred", "code_mode"},
	}
	params := object{
		"approvalPolicy":        "never",
		"permissions":           profileName,
		"developerInstructions": strings.TrimSpace(user.config.DeveloperInstructions + "\n\n" + turn.Brief),
		"config": object{
			"mcp_servers": servers,
			"permissions": object{profileName: profile},
			"hooks.state": hookTrust,
		},
	}
	if turn.Model != "" {
		params["model"] = turn.Model
	}
	return params
}

// readOnlyServers narrows the user's standing approvals to tools that declare themselves
// read-only, since MCP servers run outside the sandbox.
func readOnlyServers(user config) object {
	const always, unlessItWrites = "approve", "writes"
	servers := object{}
	for name, server := range user.MCPServers {
		tools := object{}
		for tool, settings := range server.Tools {
			if settings.ApprovalMode == always {
				tools[tool] = object{"approval_mode": unlessItWrites}
			}
		}
		narrowed := object{"tools": tools}
		if server.ApprovalMode == always {
			narrowed["default_tools_approval_mode"] = unlessItWrites
		}
		servers[name] = narrowed
	}
	return servers
}

func turnParams(threadID string, turn agent.Turn, user setup) object {
	params := object{"threadId": threadID, "input": []object{{"type": "text", "text": turn.Prompt}}}
	if turn.Effort != "" {
		params["effort"] = turn.Effort
	}
	// Reasoning shows only as summaries, which some API keys may not ask for.
	if user.subscribed && user.config.ReasoningSummary == "" {
		params["summary"] = "auto"
	}
	return params
}
