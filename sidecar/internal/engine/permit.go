package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// permit answers an agent that wants to run a command or do a deed. All that a
// yes entails is stored before it is given.
func (t *turn) permit(ctx context.Context, request agent.Request) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.agentGone {
		return rules.ErrTurnOver
	}
	if err := errors.Join(ctx.Err(), t.fault, t.state.InTurn()); err != nil {
		return err
	}
	// A provider may ask again about a command, because its own settings say to.
	if i := slices.Index(t.letThrough, request.Deed); i >= 0 {
		t.letThrough = slices.Delete(t.letThrough, i, i+1)
		return nil
	}
	attempt := t.attempt(request)
	if err := t.guardLeftOut(ctx, &attempt); err != nil {
		return err
	}
	ruling, err := t.rule(ctx, attempt)
	if err != nil {
		t.warn("Refused %s: %s", t.launch.Name, words.Cut(attempt.action, feedChars))
		return err
	}
	if attempt.Discards {
		if err := t.checkpointBefore(ctx, attempt.action); err != nil {
			return fmt.Errorf("not run, as no checkpoint could be taken first: %w", err)
		}
	}
	if ruling.Action == "" {
		return nil
	}
	if request.Command != "" {
		t.letThrough = append(t.letThrough, strings.TrimSpace(request.Command))
	}
	return t.must(t.record(ruling))
}

// endPermits waits for an answer that is being given, and lets no other begin.
func (t *turn) endPermits() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.agentGone = true
}

// attempt is a request as the gates see it.
type attempt struct {
	gate.Effects
	// action is what a gate for it would declare.
	action string
	// isDeed means that it is no command, so only the agent can do it.
	isDeed bool
}

func (t *turn) attempt(request agent.Request) attempt {
	if request.Deed != "" {
		needs := gate.Irreversible{Command: request.Deed, Does: "needs a permission that the agent has not been given"}
		return attempt{gate.Effects{Irreversible: []gate.Irreversible{needs}}, request.Deed, true}
	}
	dir, home := cmp.Or(request.Dir, t.role.Dir), t.Run.Project.Home()
	place := gate.Place{
		Dir: gatePath(dir), Checkout: gatePath(t.role.Dir),
		Own: []string{filepath.ToSlash(home), gatePath(home)}, Worktrees: gatePath(t.Run.Project.WorktreesDir()),
		Env:  slices.Concat(t.Env, []string{protocol.EnvBin + "=autodev", protocol.EnvRunDir + "=" + t.Run.Dir}),
		Temp: []string{filepath.ToSlash(filepath.Clean(os.TempDir())), gatePath(os.TempDir()), "/tmp", gatePath("/tmp"), "/var/tmp", "/dev/shm"},
	}
	action := strings.TrimSpace(request.Command)
	if !strings.HasPrefix(place.Dir+"/", place.Checkout+"/") {
		action = "cd " + dir + " && " + action
	}
	// The user has confirmed the checks, and AutoDev runs them itself.
	if slices.ContainsFunc(t.team.Config.Checks, func(c protocol.Check) bool { return gate.Same(c.Run, action, t.role.Dir) }) {
		return attempt{action: action}
	}
	return attempt{Effects: gate.Classify(request.Command, place), action: action}
}

// guardLeftOut makes a `git clean` irreversible if it would take a file that checkpoints leave out.
func (t *turn) guardLeftOut(ctx context.Context, a *attempt) error {
	if a.Cleans == "" {
		return nil
	}
	if _, err := t.snapshot(ctx); err != nil {
		return fmt.Errorf("not run, as no checkpoint could be taken first: %w", err)
	}
	if files := t.repo.LeftOut(); len(files) > 0 {
		does := fmt.Sprintf("deletes %q, which no checkpoint holds (naming the paths to clean needs no gate)", files[0].Path)
		a.Irreversible = append(a.Irreversible, gate.Irreversible{Command: a.Cleans, Does: does})
	}
	return nil
}

// gatePath spells a folder as a shell inside it would.
func gatePath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return filepath.ToSlash(dir)
}

// ruling is what lets an attempt go ahead. It is zero for everyday work.
type ruling struct {
	protocol.Taken
	declared bool
}

// rule applies gateAutoDeny, then the verdicts so far, then the settings that approve.
func (t *turn) rule(ctx context.Context, a attempt) (ruling, error) {
	approval, lapse, err := t.approvalOf(ctx, a)
	if err != nil {
		return ruling{}, err
	}
	if lapse != "" {
		approval, a.Irreversible = rules.Approval{}, []gate.Irreversible{{Command: a.action, Does: lapse}}
	}
	switch err := t.forbid(a, approval); {
	case err != nil:
		return ruling{}, err
	case approval.Action == "":
		return t.ruleBySettings(ctx, a)
	case t.mustLeaveSandbox(a, approval):
		return ruling{}, adviseRunApproved(approval)
	}
	return ruling{protocol.Taken{Action: approval.Action, By: approval.By}, true}, nil
}

// forbid refuses what may not be done with this approval, which may be zero, whatever the settings approve.
func (t *turn) forbid(a attempt, approval rules.Approval) error {
	if a.Usurps != "" {
		return fmt.Errorf("not run: this command %s, and no gate allows that; to reach the user, post a gate or a question", a.Usurps)
	}
	if approved, by, decided := t.job.Policy(a.action, ""); decided && !approved {
		return fmt.Errorf("not run: the user forbids it with %s; go on without it, and do not look for another way to do it", by)
	}
	if t.launch.Role == protocol.RoleAudit && len(a.Irreversible) > 0 {
		return t.needsGate(a.action, a.Irreversible[0].Does)
	}
	for _, withheld := range t.state.Withheld {
		overruled := approval.By == protocol.User && approval.Action != withheld.Action
		if !overruled && gate.Includes(a.action, withheld.Action) {
			return t.needsGate(withheld.Action, withheld.Why)
		}
	}
	return nil
}

func (t *turn) mustLeaveSandbox(a attempt, approval rules.Approval) bool {
	return !a.isDeed && approval.ByUser() && t.confined()
}

// ruleBySettings answers an attempt that no gate has declared.
func (t *turn) ruleBySettings(ctx context.Context, a attempt) (r ruling, err error) {
	for _, step := range a.Irreversible {
		approval := rules.Approval{From: t.launch.Name, Action: a.action}
		approved, by, _ := t.job.Policy(a.action, "")
		if !approved {
			approval.Action = step.Command
			approved, by, _ = t.job.Policy(step.Command, "")
		}
		if !approved {
			return ruling{}, t.needsGate(a.action, step.Does)
		}
		if approval.By = by; t.mustLeaveSandbox(a, approval) {
			if by, err = t.offer(ctx, approval, a.action); err != nil {
				return ruling{}, err
			}
		}
		r.Action, r.By = a.action, by
	}
	return r, nil
}

// offer refuses a typed line in which a pattern has approved an action, and keeps that for run_approved.
// If the pattern does not count, it returns the setting that lets the line run in the sandbox.
func (t *turn) offer(ctx context.Context, approval rules.Approval, line string) (by string, err error) {
	if doubt := t.doubt(ctx, approval); doubt != "" {
		if by, auto := gate.Mode(t.team.Config); auto {
			return by, nil
		}
		return "", t.needsGate(approval.Action, doubt)
	}
	if !gate.Same(approval.Action, line, t.role.Dir) {
		return "", fmt.Errorf("not run: one part of this has to run outside the sandbox. Run the rest without it, and type it alone: %s", words.Cut(approval.Action, feedChars))
	}
	now, err := t.snapshot(ctx)
	if err != nil {
		return "", err
	}
	t.offers++
	approval.ID, approval.Head, approval.Seal = fmt.Sprint("p", t.offers), now.Head, sealOf(t.scriptsOf(ctx, approval.Action), now)
	t.matched = append(t.matched, approval)
	return "", adviseRunApproved(approval)
}

// approvalOf finds an approval of the attempt: one that stands if there is any, and else why the last does not.
func (t *turn) approvalOf(ctx context.Context, a attempt) (found rules.Approval, lapse string, err error) {
	for _, approval := range t.state.Approvals {
		if !gate.Same(approval.Action, a.action, t.role.Dir) {
			continue
		}
		now, err := t.snapshot(ctx)
		if err != nil {
			return found, "", err
		}
		if found, lapse = approval, t.lapsed(ctx, approval, now, t.mustLeaveSandbox(a, approval)); lapse == "" {
			break
		}
	}
	return found, lapse, nil
}

// lapsed completes "This action …" if an approval cannot be used. The files matter only to one that leaves the sandbox.
func (t *turn) lapsed(ctx context.Context, approval rules.Approval, now protocol.Snapshot, leaves bool) string {
	switch {
	case approval.Used && !approval.ForRun:
		return "was approved once, and that approval has been used"
	case !approval.Stands(now.Head):
		return "was approved for another commit, and HEAD has moved"
	case !leaves:
		return ""
	}
	switch seal := sealOf(t.scriptsOf(ctx, approval.Action), now); {
	case seal.Scripts != approval.Seal.Scripts:
		return "was approved, but a script or hook that it runs has changed since the gate"
	case seal.Files != approval.Seal.Files && !approval.ForRun:
		return "was approved, but the files have changed since the gate"
	}
	return ""
}

func (t *turn) needsGate(action, why string) error {
	if t.launch.Role == protocol.RoleAudit {
		return fmt.Errorf("not run: this action %s, and an audit only reads", why)
	}
	return fmt.Errorf("not run: this action %s. Only the user can allow it, so do not look for another way. If it is needed, "+
		"finish all that does not depend on it, then post a gate with the exact action, and once that is approved call run_approved. The action: %s",
		why, words.Cut(action, feedChars))
}

func (t *turn) record(r ruling) error {
	if !r.declared {
		if _, err := t.ledger.Post(t.state.TakenUnasked(r.Taken)); err != nil {
			return err
		}
	}
	return t.ledger.Record(protocol.Entry{Taken: &r.Taken})
}

// checkpointBefore takes a checkpoint, unless the last one already has these files.
func (t *turn) checkpointBefore(ctx context.Context, command string) error {
	files, err := t.snapshot(ctx)
	if err != nil {
		return err
	}
	post := t.state.BeforeDiscarding(command, files)
	if err := t.checkpoint(ctx, &post); err != nil || !post.Checkpoint {
		return err
	}
	_, err = t.ledger.Post(post)
	return t.must(err)
}
