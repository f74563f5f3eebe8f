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

type thread struct{ id, model string }

// openThread resumes the turn's session, or else starts a fresh one.
func openThread(ctx context.Context, server *server, turn agent.Turn, params object) (thread, error) {
	if turn.Session.ID != "" {
		resume := maps.Clone(params)
		resume["threadId"], resume["excludeTurns"] = turn.Session.ID, true
		resumed, err := callThread(ctx, server, "thread/resume", resume)
		if err == nil || ctx.Err() != nil {
			return resumed, err
		}
		turn.Emit(protocol.Event{Type: protocol.EventNote, Text: "starting a fresh session: " + err.Error()})
	}
	return callThread(ctx, server, "thread/start", params)
}

func callThread(ctx context.Context, server *server, method string, params object) (thread, error) {
	var reply struct {
		Thread, ActivePermissionProfile struct{ ID string }
		Model                           string
	}
	if err := server.call(ctx, method, params, &reply); err != nil {
		return thread{}, err
	}
	// A Codex that ignored the profile would run with whatever config.toml allows.
	if params["permissions"] != nil && reply.ActivePermissionProfile.ID != profileName {
		return thread{}, &agent.Failure{Kind: agent.Unusable, Message: "this Codex did not apply AutoDev's sandbox settings", Fix: cli.Install}
	}
	return thread{reply.Thread.ID, reply.Model}, nil
}

// threadParams has no cwd: given one, Codex marks the project as trusted in the user's
// config.toml. It takes the process's folder instead.
func threadParams(turn agent.Turn, user setup, profile, hookServer, hookTrust object) object {
	servers := usersServers(user.config)
	servers[hookServerName] = hookServer
	servers[agent.ToolServerName] = object{
		"command":          turn.Tools.Command,
		"args":             append([]string{}, turn.Tools.Args...),
		"env_vars":         slices.AppendSeq([]string{}, maps.Keys(turn.Tools.Env)),
		"required":         true,
		"tool_timeout_sec": agent.ToolTimeout.Seconds(),
		// Without these, a post is refused for want of approval, or hidden behind a search.
		"default_tools_approval_mode": "approve",
		"omit_tools_from":             []string{"deferred", "code_mode"},
	}
	settings := object{"mcp_servers": servers, "hooks.state": hookTrust}
	params := object{
		"approvalPolicy":        "never",
		"developerInstructions": strings.TrimSpace(user.config.DeveloperInstructions + "\n\n" + turn.Brief),
		"config":                settings,
	}
	if turn.Sandbox != nil {
		// A thread cannot name an external sandbox, so each turn does. Sandboxes do not nest.
		params["sandbox"] = "danger-full-access"
		settings["features.shell_snapshot"] = false // Their folder is protected.
	} else {
		params["permissions"], settings["permissions"] = profileName, object{profileName: profile}
	}
	if turn.Private != "" {
		params["ephemeral"] = true
	}
	if turn.Model != "" {
		params["model"] = turn.Model
	}
	return params
}

func turnParams(threadID string, turn agent.Turn, user setup) object {
	params := object{"threadId": threadID, "input": []object{{"type": "text", "text": turn.Prompt}}}
	if turn.Sandbox != nil {
		params["sandboxPolicy"] = object{"type": "externalSandbox", "networkAccess": "enabled"}
	}
	if turn.Effort != "" {
		params["effort"] = turn.Effort
	}
	// Reasoning shows only as summaries, which some API keys may not ask for.
	if user.subscribed && user.config.ReasoningSummary == "" {
		params["summary"] = "auto"
	}
	return params
}
