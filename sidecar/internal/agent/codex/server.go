package codex

import (
	"context"
	"encoding/json"
	"strconv"

	"autodev/sidecar/internal/agent"
)

type object = agent.Object

// refusals answer Codex's requests. None is ever granted: an approved command
// may run outside the sandbox, and logins and consent are the user's alone.
var refusals = map[string]object{
	"item/commandExecution/requestApproval": {"decision": "decline"},
	"item/fileChange/requestApproval":       {"decision": "decline"},
	"item/permissions/requestApproval":      {"permissions": object{}, "scope": "turn"},
	"mcpServer/elicitation/request":         {"action": "decline"},
	"item/tool/requestUserInput":            {"answers": object{}},
}

// connect starts `codex app-server`, which is ended when ctx is.
func (c *conversation) connect(ctx context.Context) (err error) {
	c.link, err = c.Connect(ctx, cli, c.hear, append([]string{"app-server"}, hookArguments()...)...)
	return err
}

// call sends a request, and decodes its reply into result.
func (c *conversation) call(ctx context.Context, method string, params object, result any) error {
	switch reply, err := c.link.Call(ctx, method, params); {
	case err != nil:
		return err
	case reply.Error != nil:
		return agent.Failf(agent.Crashed, "Codex refused %s: %s", method, reply.Error.Message)
	case json.Unmarshal(reply.Result, result) != nil:
		return agent.Failf(agent.Crashed, "Codex's reply to %s is malformed", method).WithFix(cli.Install)
	}
	return nil
}

func (c *conversation) hear(m agent.Message) {
	if m.Cut {
		c.Warnf("skipped a message from Codex of over %d MB: %.120q", agent.MaxMessageBytes>>20, m.Damaged)
	} else if m.Damaged != nil {
		c.Warnf("skipped a malformed message from Codex: %.120q", m.Damaged)
	}
	switch {
	case m.Method == "":
		if string(m.ID) == strconv.Quote(toolListID) && len(c.toolList) == 0 {
			c.toolList <- m.Result
		}
	case m.ID == nil:
		c.notified(m)
	case refusals[m.Method] == nil:
		c.link.Refuse(m)
	default:
		c.Warnf("declined a request from Codex that only you can grant (%s)", m.Method)
		c.link.Send(object{"id": m.ID, "result": refusals[m.Method]})
	}
}
