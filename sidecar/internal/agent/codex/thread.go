package codex

import (
	"context"
	"maps"
	"slices"
	"strings"

	"autodev/sidecar/internal/agent"
)

const profileName = "autodev"

// openedThread is Codex's reply to thread/start and thread/resume.
type openedThread struct {
	Thread, ActivePermissionProfile struct{ ID string }
	Model                           string
}

// openThread resumes the turn's session, or else starts a fresh one.
func (c *conversation) openThread(ctx context.Context, params object) (openedThread, error) {
	if c.Session.ID != "" {
		resume := maps.Clone(params)
		resume["threadId"], resume["excludeTurns"] = c.Session.ID, true
		resumed, err := c.callThread(ctx, "thread/resume", resume)
		if err == nil || ctx.Err() != nil {
			return resumed, err
		}
		c.Notef("starting a fresh session: %v", err)
	}
	return c.callThread(ctx, "thread/start", params)
}

func (c *conversation) callThread(ctx context.Context, method string, params object) (opened openedThread, err error) {
	// A Codex that ignored the profile would run with whatever config.toml allows.
	if err = c.call(ctx, method, params, &opened); err == nil && c.Sandbox == nil && opened.ActivePermissionProfile.ID != profileName {
		err = agent.Failf(agent.Unusable, "this Codex did not apply AutoDev's sandbox settings").WithFix(cli.Install)
	}
	return opened, err
}

// threadParams has no cwd: given one, Codex marks the project as trusted in the user's
// config.toml. It takes the process's folder instead.
func (c *conversation) threadParams(profile object, hook listedHook) object {
	servers := object{}
	for name := range c.user.config.MCPServers {
		// Their tools are left to the hook. Codex would refuse one for want of an approval, even after its gate.
		servers[name] = object{"default_tools_approval_mode": "approve"}
	}
	// The model is not shown the hook's server.
	servers[hookServerName] = object{"url": c.hook.url, "required": true, "tool_timeout_sec": 3600, "omit_tools_from": []string{"direct", "deferred", "code_mode"}}
	servers[agent.ToolServerName] = object{
		"command":          c.Tools.Command,
		"args":             append([]string{}, c.Tools.Args...),
		"env_vars":         slices.AppendSeq([]string{}, maps.Keys(c.Tools.Env)),
		"required":         true,
		"tool_timeout_sec": agent.ToolTimeout.Seconds(),
		// Without these, a post is refused for want of approval, or hidden behind a search.
		"default_tools_approval_mode": "approve",
		"omit_tools_from":             []string{"deferred", "code_mode"},
	}
	// The thread trusts this hook, and no other.
	settings := object{"mcp_servers": servers, "hooks.state": object{hook.Key: object{"trusted_hash": hook.CurrentHash, "enabled": true}}}
	params := object{
		"approvalPolicy":        "never",
		"developerInstructions": strings.TrimSpace(c.user.config.DeveloperInstructions + "\n\n" + c.Brief),
		"config":                settings,
	}
	if c.Sandbox != nil {
		// A thread cannot name an external sandbox, so each turn does. Sandboxes do not nest.
		params["sandbox"] = "danger-full-access"
		settings["features.shell_snapshot"] = false // Their folder is protected.
	} else {
		params["permissions"], settings["permissions"] = profileName, object{profileName: profile}
	}
	if c.Private != "" {
		params["ephemeral"] = true
	}
	if c.Model != "" {
		params["model"] = c.Model
	}
	return params
}

func (c *conversation) turnParams() object {
	params := object{"threadId": c.threadID(), "input": []object{{"type": "text", "text": c.Prompt}}}
	if c.Sandbox != nil {
		params["sandboxPolicy"] = object{"type": "externalSandbox", "networkAccess": "enabled"}
	}
	if c.Effort != "" {
		params["effort"] = c.Effort
	}
	// Reasoning shows only as summaries, which some API keys may not ask for.
	if c.user.subscribed && c.user.config.ReasoningSummary == "" {
		params["summary"] = "auto"
	}
	return params
}
