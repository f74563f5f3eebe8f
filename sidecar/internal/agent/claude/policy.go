package claude

import (
	"cmp"
	"strings"

	"autodev/sidecar/internal/agent"
)

const (
	mcpToolPrefix = "mcp__"
	ownToolPrefix = mcpToolPrefix + agent.ToolServerName + "__"
)

type behavior string

const (
	// undecided leaves a call to Claude Code's own rules, which may then ask.
	undecided behavior = ""
	// allowed never overrides the user's own deny and ask rules.
	allowed behavior = "allow"
	denied  behavior = "deny"
)

type decision struct {
	behavior behavior
	// advice tells the model what to do instead.
	advice string
}

func deny(advice string) decision { return decision{denied, advice} }

// policy decides what an agent may do, with nobody there to ask.
type policy struct {
	turn agent.Turn
	// readOnlyTools are the user's MCP tools, and whether their server says they only read.
	readOnlyTools map[string]bool
}

// beforeUse sees every tool call, those of subagents too.
func (p policy) beforeUse(call toolCall) decision {
	if p.turn.HasPosted() {
		return deny("Not run: your post was delivered and ended your turn. Stop now.")
	}
	if own, ok := strings.CutPrefix(call.Tool, ownToolPrefix); ok {
		if err := agent.AskForSubagent(own); err != nil && call.Subagent != "" {
			return deny(err.Error())
		}
		return decision{behavior: allowed}
	}
	if tool, ok := p.serverTool(call); ok {
		if err := p.turn.AskServer(tool); err != nil {
			return deny(err.Error())
		}
		return decision{behavior: allowed}
	}
	switch call.Tool {
	case "Bash", "PowerShell", "Monitor":
		if call.Input["dangerouslyDisableSandbox"] == true {
			return deny("The sandbox stays on. Run the command inside it, or tell the user what it blocks.")
		}
		return p.ask(agent.Request{Command: call.Input.text("command"), Dir: call.Dir})
	case "Edit", "Write", "NotebookEdit":
		return p.edit(cmp.Or(call.Input.text("file_path"), call.Input.text("notebook_path")))
	case "AskUserQuestion", "EnterPlanMode", "ExitPlanMode":
		return deny(`Nobody is at the terminal. Decide for yourself and go on; if only the user can decide, post a say with handoff "user".`)
	case "ScheduleWakeup", "CronCreate":
		return deny("Nothing scheduled here outlives your turn. To look again later, post a wait.")
	case "EnterWorktree":
		return deny("Stay in this checkout: it is the only one that your teammates and the checks see.")
	}
	return decision{}
}

func (p policy) serverTool(call toolCall) (agent.ServerTool, bool) {
	tool, ok := agent.ParseServerTool(call.Tool)
	tool.ReadOnly = p.readOnlyTools[agent.Spelled(call.Tool)]
	return tool, ok
}

// ask puts a request to the run, and allows it or gives the run's advice.
func (p policy) ask(request agent.Request) decision {
	if err := p.turn.Ask(request); err != nil {
		return deny(err.Error())
	}
	return decision{behavior: allowed}
}

// edit guards what Claude Code would treat like the checkout, or the user's allow rules would open.
func (p policy) edit(path string) decision {
	if dir, guarded := p.turn.Guards(path); guarded {
		return deny(dir + " is only for reading.")
	}
	return decision{}
}

// whenAsked answers where Claude Code would have asked the user.
func (p policy) whenAsked(call toolCall, byUsersRule bool) decision {
	tool := call.Tool
	serverTool, isMCP := p.serverTool(call)
	switch {
	case !byUsersRule && (tool == "WebSearch" || tool == "WebFetch" || tool == "Skill"):
		return decision{behavior: allowed}
	case isMCP && (!byUsersRule || p.turn.NeedsGate(serverTool)):
		return decision{behavior: allowed} // beforeUse has put it to the gates.
	case isMCP:
		return p.ask(serverTool.Request())
	}
	return p.ask(agent.Request{Deed: call.deed()})
}

// deed names a call for a gate. A command is its own name, so that one approval answers for both.
func (c toolCall) deed() string {
	if command := c.Input.text("command"); command != "" {
		return strings.TrimSpace(command)
	}
	return strings.TrimSpace(c.Tool + " " + c.Input.subject())
}
