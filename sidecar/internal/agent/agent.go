// Package agent is the one interface between a run and the programs that take
// its turns. Only the packages below it know a vendor; none of them knows the
// thread or the rules.
package agent

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/sandbox"
)

// Grace is how long an agent may take to exit by itself after its post.
const Grace = 5 * time.Second

// ToolServerName is the name under which agents see AutoDev's tools.
const ToolServerName = "autodev"

// EndsTurn reports whether a call of one of AutoDev's tools, if it succeeds, is a turn's last.
func EndsTurn(tool string) bool { return tool == "post" || tool == "verdict" || tool == "write_packet" }

// Provider drives one kind of agent program.
type Provider interface {
	// Run takes one turn, and returns once the agent's process is gone. It ends
	// the agent at once when ctx is cancelled, and within Grace of turn.Posted.
	// The error is a *Failure, ctx's error, or nil: an agent that exits without
	// posting has not failed. The Result holds even beside an error.
	Run(ctx context.Context, turn Turn) (Result, error)
	// Probe reports whether the program could take a turn. It calls no model.
	// A nil program means the one on PATH.
	Probe(ctx context.Context, program, env []string) Health
}

// Turn is all that an agent is given.
type Turn struct {
	// Dir is the project's folder, or a judge's copy of it, and GitDirs the folders that a commit writes to.
	Dir     string
	GitDirs []string
	// ReadDirs are folders outside Dir that the agent may read, such as check logs.
	ReadDirs []string
	// Program replaces the one on PATH. Env is its whole environment.
	Program []string
	Env     []string
	Model   string
	Effort  string
	// Sandbox confines the program and all that it starts. It is nil if the user has turned it off.
	Sandbox *sandbox.Policy
	// AllowedServers are the MCP servers and connectors whose tools need no gate.
	AllowedServers []string
	// MaxCostUSD is the most that the turn may cost, or zero. It is for a program
	// that can keep to a limit by itself, or whose cost is worth asking for only then.
	MaxCostUSD float64
	// Price is called through Priced.
	Price func(price.Tokens) float64

	// Brief is the same in every turn of a session; Prompt is this turn's news.
	Brief  string
	Prompt string
	// Session is resumed if it is set. If that fails, Run starts a fresh one.
	Session Session
	// Private is set if no later session may learn what this one saw. The program must then keep
	// no record but in this folder, which it may write, and which is deleted after the turn.
	Private string
	Tools   ToolServer

	// Posted is closed when the turn's post or verdict has been stored, before
	// the tool call returns. The agent may start nothing more after it.
	Posted <-chan struct{}
	// Permit is the run's answer to a Request; adapters call it through Ask. It
	// is safe for concurrent use, and may take as long as a checkpoint does.
	Permit func(Request) error
	// Started is called with each agent process, before it is sent any input.
	Started func(protocol.Process)
	// SessionOpened, if set, is called as soon as the session has an id, and as its
	// Spent grows, so that it can be resumed even if Run never returns.
	SessionOpened func(Session)
	// Measured, if set, is given each reading of the account's limits that the
	// program volunteers, and ContextFilled how full the session's context is, in percent.
	Measured      func(protocol.Reading)
	ContextFilled func(percent float64)
	// Interjections reach the agent after its next tool call, if its provider Listens. Give it a buffer.
	Interjections <-chan Interjection
	// Emit reports activity, with Type and its own fields set. It is safe for
	// concurrent use and cuts long text.
	Emit func(protocol.Event)
	// Heard is called through Pulse.
	Heard func(busy bool)
}

// ToolServer is the stdio MCP server that holds AutoDev's tools.
type ToolServer struct {
	Command string
	Args    []string
	// Env holds the turn's token, so it must stay off command lines. Turn.Env includes it.
	Env map[string]string
}

// Session is a provider's own history of a participant.
type Session struct {
	ID string `json:"id"`
	// Spent is the session's total so far, for providers that report only totals.
	Spent protocol.Usage `json:"spent,omitzero"`
}

// Result is what a turn leaves behind.
type Result struct {
	// Session is the one to resume next time; zero if there is none.
	Session Session
	// Usage covers this turn alone.
	Usage protocol.Usage
	// ContextPercent is how full the session's context is; zero if that is not known.
	ContextPercent float64
	// Exit tells of a program that exited with an error which is no Failure.
	Exit string
}

// Health is what Probe found.
type Health struct {
	Path     string
	Version  string
	LoggedIn bool
	// Failure is nil when the program can take a turn.
	Failure *Failure
}
