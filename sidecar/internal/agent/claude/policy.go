package claude

import (
	"cmp"
	"errors"
	"strings"

	"autodev/sidecar/internal/agent"
)

const (
	mcpToolPrefix = "mcp__"
	ownToolPrefix = mcpToolPrefix + agent.ToolServerName + "__"
)

// advice refuses a call, and tells the model what to do instead.
type advice string

func (a advice) Error() string { return string(a) }

// errUndecided leaves a call to Claude Code's own rules, which may then ask.
var errUndecided = errors.New("undecided")

// beforeUse sees every tool call, those of subagents too. Nil allows
// one, but never overrides the user's own deny and ask rules.
func (c *conversation) beforeUse(call toolCall) error {
	own, isOwn := strings.CutPrefix(call.Tool, ownToolPrefix)
	switch tool, isMCP := c.serverTool(call); {
	case c.HasPosted():
		return agent.ErrPosted
	case isOwn && call.Subagent != "":
		return agent.AskForSubagent(own)
	case isOwn:
		return nil
	case isMCP:
		return c.AskServer(tool)
	}
	switch call.Tool {
	case "Bash", "PowerShell", "Monitor":
		if call.Input["dangerouslyDisableSandbox"] == true {
			return advice("The sandbox stays on. Run the command inside it, or tell the user what it blocks.")
		}
		return c.Ask(agent.Request{Command: call.Input.text("command"), Dir: call.Dir})
	case "Edit", "Write", "NotebookEdit":
		// Claude Code would treat a guarded folder like the checkout, or the user's allow rules would open it.
		return cmp.Or(c.Guard(cmp.Or(call.Input.text("file_path"), call.Input.text("notebook_path"))), errUndecided)
	case "AskUserQuestion", "EnterPlanMode", "ExitPlanMode":
		return advice(`Nobody is at the terminal. Decide for yourself and go on; if only the user can decide, post a say with handoff "user".`)
	case "ScheduleWakeup", "CronCreate":
		return advice("Nothing scheduled here outlives your turn. To look again later, post a wait.")
	case "EnterWorktree":
		return advice("Stay in this checkout: it is the only one that your teammates and the checks see.")
	}
	return errUndecided
}

func (c *conversation) serverTool(call toolCall) (agent.ServerTool, bool) {
	tool, ok := agent.ParseServerTool(call.Tool)
	tool.ReadOnly = c.readOnlyTools[agent.Spelled(call.Tool)]
	return tool, ok
}

// whenAsked answers where Claude Code would have asked the user.
func (c *conversation) whenAsked(call toolCall, byUsersRule bool) error {
	switch tool, isMCP := c.serverTool(call); {
	case !byUsersRule && (call.Tool == "WebSearch" || call.Tool == "WebFetch" || call.Tool == "Skill"):
		return nil
	case isMCP && (!byUsersRule || c.NeedsGate(tool)):
		return nil // beforeUse has put it to the gates.
	case isMCP:
		return c.Ask(tool.Request())
	}
	// A command is its own name, so that one approval answers for both.
	return c.Ask(agent.Request{Deed: strings.TrimSpace(cmp.Or(call.Input.text("command"), call.Tool+" "+call.Input.subject()))})
}
