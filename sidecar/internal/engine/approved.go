package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

const (
	// actionOutputBytes is how much an agent gets of the end of an action's output.
	actionOutputBytes = 16 << 10
	// envAction marks what a turn has had started outside the sandbox.
	envAction = "AUTODEV_ACTION"
)

type runApprovedArgs struct {
	ID string `json:"id,omitzero" jsonschema:"The approval, such as g12. Optional when there is only one."`
}

// runApproved holds mu throughout, so no post ends the turn, and no second call begins, while the action runs.
func (t *turn) runApproved(_ context.Context, args runApprovedArgs) (string, error) {
	ctx := t.life // A client that tires of waiting must not cut a release in half.
	if t.confined() {
		// A shell reads its script as it goes, so the files must stay as they are until the end.
		thaw, err := proc.Freeze(t.state.Turn.Agent, protocol.EnvStep, t.stepMark)
		defer thaw()
		if err != nil {
			return "", fmt.Errorf("not run: %w", err)
		}
	}
	approval, err := t.chooseApproval(ctx, strings.ToLower(strings.TrimSpace(args.ID)))
	if err != nil {
		return "", err
	}
	// The agent could still change files while the pattern was applied.
	if approval.ByPattern() && t.confined() {
		if doubt := t.doubt(ctx, approval); doubt != "" {
			return "", t.needsGate(approval.Action, doubt)
		}
	}
	attempt := t.attempt(agent.Request{Command: approval.Action}, t.role.Dir)
	if err := t.forbid(attempt, approval); err != nil {
		return "", err
	}
	if program := gate.Program(approval.Action); program != "" {
		if _, err := proc.LookPath(program, t.role.Dir, workspace.Environ(t.Env, t.role.Dir)); err != nil {
			return "", fmt.Errorf("not run, and the approval stands: %q is no program; if the action is no command, do it yourself", words.Line(program))
		}
	}
	if err := t.prepareFor(ctx, attempt, approval); err != nil {
		return "", err
	}
	t.matched = slices.DeleteFunc(t.matched, func(a rules.Approval) bool { return a.Action == approval.Action })
	return t.execute(ctx, approval)
}

// chooseApproval finds the approval with this id, or with none, the only one that can be used.
func (t *turn) chooseApproval(ctx context.Context, id string) (rules.Approval, error) {
	now, err := t.snapshot(ctx)
	if err != nil {
		return rules.Approval{}, err
	}
	refusal := errors.New("not run: no such approval stands; post a gate with the exact command in action")
	var usable []rules.Approval
	for _, approval := range slices.Concat(t.state.Approvals, t.matched) {
		if id != "" && id != approval.ID || !t.settings.Writes && approval.From != t.launch.Name {
			continue
		}
		if why := t.lapsed(ctx, approval, now, approval.ByUser() && t.confined()); why != "" {
			refusal = t.needsGate(approval.Action, why)
		} else if !slices.ContainsFunc(usable, func(other rules.Approval) bool { return other.Action == approval.Action }) {
			usable = append(usable, approval)
		}
	}
	switch len(usable) {
	case 0:
		return rules.Approval{}, refusal
	case 1:
		return usable[0], nil
	}
	var list []string
	for _, approval := range usable {
		list = append(list, approval.ID+": "+words.Line(approval.Action))
	}
	return rules.Approval{}, errors.New("not run: several actions are approved, so give an id:\n" + strings.Join(list, "\n"))
}

// execute runs an action until it exits or the turn ends. It is never in a copy, whose files nobody has approved.
func (t *turn) execute(ctx context.Context, approval rules.Approval) (string, error) {
	shell, where := t.shell(nil), ""
	var policy *sandbox.Policy
	if !approval.ByUser() {
		policy = shell.Policy(ctx, t.role.Dir, t.settings.Writes)
		shell.Env = sandbox.WithoutForgeTokens(shell.Env, shell.Allowed.Env)
	} else if t.confined() {
		shell.Env, where = append(shell.Env, envAction+"="+t.stepMark), " outside the sandbox"
		defer func() { // What it leaves outside the sandbox could run what the agent writes next.
			if err := proc.EndMarked(envAction, t.stepMark); err != nil {
				t.Warn("Cannot end what an approved action left running: %v", err)
			}
		}()
	}
	t.Note("Running %s's approved action%s: %s", t.launch.Name, where, words.Cut(approval.Action, feedChars))
	spec := proc.Spec{Argv: proc.Shell(approval.Action), Dir: t.role.Dir, Env: workspace.Environ(shell.Env, t.role.Dir), MergeOutput: true}
	child, err := sandbox.Start(spec, policy)
	if err != nil {
		return "", err
	}
	defer child.Close()
	_ = child.Stdin.Close()
	defer context.AfterFunc(ctx, child.End)()
	t.limits.acting.Store(true)
	defer t.limits.acting.Store(false)

	output := proc.NewTail(actionOutputBytes)
	_, _ = io.Copy(output, child.Stdout) // It ends with the child.
	t.limits.heard.Store(true)
	t.Note("%s's approved action exited with code %d.", t.launch.Name, child.ExitCode())
	return strings.TrimSpace(fmt.Sprintf("Exit code %d.\n%s", child.ExitCode(), t.ledger.Secrets.Mask(ansi.Strip(output.String())))), nil
}

// adviseRunApproved refuses a typed command that has to run outside the sandbox.
func adviseRunApproved(approval rules.Approval) error {
	return fmt.Errorf(`not run: this is approved, but a typed command stays in the sandbox. Call the run_approved tool with {"id":%q}, and AutoDev runs it for you`, approval.ID)
}
