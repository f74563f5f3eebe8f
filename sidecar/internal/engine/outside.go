package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// Outside makes a run part of something larger. Every field may be left zero.
// The functions are called one at a time, and may read the ledger's state.
type Outside struct {
	// Team replaces the team that the user confirmed for the run's folder.
	Team func() (protocol.Team, error)
	// Checkout replaces the run's own.
	Checkout string
	// CheckIn gives the folder for one pass of the checks, in place of the checkout.
	CheckIn func(ctx context.Context, env []string) (dir string, discard func(), err error)
	// KeepsHead starts the run with no baseline.
	KeepsHead bool
	// Speaker names the one participant that takes turns. The others only lend their
	// settings, and each is on the account that Team gives it, whatever handoffs there have been.
	Speaker func() string

	// Role replaces the one that agents are told they have, and Env adds to
	// the environment of agents and checks.
	Role protocol.Role
	Env  map[string]string
	// ReadDirs are more folders that agents may read.
	ReadDirs func() []string
	// Brief replaces a participant's. News follows a turn's prompt, and is given the unread deliveries.
	Brief func(team protocol.Team, self protocol.Participant, memory string) string
	News  func(unread []protocol.Post) string
	// AuditNews follows the audit's prompt.
	AuditNews func() string
	// Tools are offered beside a participant's own, and in place of any of the same name.
	Tools func(Turn) []tools.Tool
	// Policy answers a gate in place of the settings, which it may ask.
	Policy func(settings rules.Policy, action, text string) (approved bool, by string, decided bool)
	// Admit may refuse a post that the rules allow.
	Admit func(protocol.Post) error

	// Between is called before each step is chosen, and may store records.
	Between func(context.Context) error
	// Steer may replace the step that the rules call for, before capacity, budgets and the user have their say.
	Steer func(rules.Step) rules.Step
	// Settle has the last word on a step. A Sleep with no Until has no timer.
	Settle func(rules.Step) rules.Step
	// Changed ends a sleep. Interrupted cuts the step in progress short.
	Changed     <-chan struct{}
	Interrupted <-chan struct{}
	// ShareCost is told what the run has spent, and returns what others have spent of the same maxCostUsd.
	ShareCost func(ownUSD float64) (othersUSD float64)
}

// Turn is what a tool from outside may do with the turn that it serves.
type Turn struct{ turn *turn }

// Harmless says why a command may not be run again and again with nobody asked, if it may not.
func (t Turn) Harmless(command string) error {
	a := t.turn.attempt(agent.Request{Command: command})
	approved, by, decided := t.turn.policy(a.action, "")
	if decided && !approved {
		return fmt.Errorf("is forbidden by the user's %s", by)
	}
	t.turn.mu.Lock()
	defer t.turn.mu.Unlock()
	for _, withheld := range t.turn.state.Withheld {
		if gate.Includes(a.action, withheld.Action) {
			return errors.New(withheld.Why)
		}
	}
	if len(a.Irreversible) > 0 && !approved {
		return fmt.Errorf("%s, which needs a gate each time", a.Irreversible[0].Does)
	}
	return nil
}

// Open returns an error once the turn is over.
func (t Turn) Open(ctx context.Context) error {
	_, err := inTurn(t.turn, func(context.Context, struct{}) (string, error) { return "", nil })(ctx, struct{}{})
	return err
}

// Worked counts the turn as work, whatever the checkout shows.
func (t Turn) Worked() error {
	t.turn.mu.Lock()
	defer t.turn.mu.Unlock()
	if t.turn.agentGone {
		return nil
	}
	return t.turn.must(t.turn.ledger.Record(protocol.Entry{Worked: true}))
}

// speakers is the part of the team that takes turns, on the accounts that it has now.
func (e *engine) speakers() protocol.Team {
	team := e.accounts.seated
	if e.Outside.Speaker == nil {
		return team
	}
	if speaker, known := team.Participant(e.Outside.Speaker()); known {
		team.Participants = []protocol.Participant{speaker}
	}
	return team
}

// steer follows the rules' choice of a step.
func (e *engine) steer(step rules.Step) rules.Step {
	if _, audits := step.(rules.RunAudit); audits && e.Outside.Speaker != nil {
		step = rules.RunAudit{Auditor: rules.Auditor(e.accounts.seated, e.state.Claim.From)}
	}
	if e.Outside.Steer == nil {
		return step
	}
	return e.Outside.Steer(step)
}

// shareCost is called between turns.
func (e *engine) shareCost() {
	if e.Outside.ShareCost != nil {
		e.state.OthersUSD = e.Outside.ShareCost(e.state.OwnCostUSD())
	}
}

func (e *engine) newsFromOutside() (string, error) {
	if e.Outside.News == nil {
		return "", nil
	}
	unread, err := ledger.PostsAt(e.Run, e.state.Deliveries...)
	return "\n" + e.Outside.News(unread), err
}

func (e *engine) placeForChecks(ctx context.Context) (dir string, discard func(), err error) {
	if e.Outside.CheckIn == nil || len(e.team.Config.Checks) == 0 {
		return e.checkout, func() {}, nil
	}
	return e.Outside.CheckIn(ctx, e.environment(nil))
}

func (e *engine) readDirsOutside() []string {
	if e.Outside.ReadDirs == nil {
		return nil
	}
	return e.Outside.ReadDirs()
}

func (t *turn) briefFor(participant protocol.Participant) string {
	brief := t.prompts.Brief
	if t.Outside.Brief != nil {
		brief = t.Outside.Brief
	}
	return brief(t.team, participant, t.Run.Project.MemoryFrom(t.checkout))
}

func (t *turn) withOutsideTools(own []tools.Tool) []tools.Tool {
	if t.Outside.Tools == nil {
		return own
	}
	more := t.Outside.Tools(Turn{t})
	return append(slices.DeleteFunc(own, func(tool tools.Tool) bool { return slices.ContainsFunc(more, tool.SameName) }), more...)
}

// toldRole is the role in the agent's environment.
func (t *turn) toldRole() protocol.Role {
	if t.launch.Role == protocol.RoleAudit && t.Outside.Speaker != nil {
		return protocol.RoleAudit
	}
	return cmp.Or(t.Outside.Role, t.launch.Role)
}
