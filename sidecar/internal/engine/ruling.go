package engine

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// rule applies gateAutoDeny, then the verdicts so far, then the settings that approve.
// It returns what lets an attempt go ahead, which is zero for everyday work.
func (t *turn) rule(ctx context.Context, a attempt) (rules.Approval, error) {
	approval, lapse, err := t.approvalOf(ctx, a)
	if err != nil {
		return approval, err
	}
	if lapse != "" {
		approval, a.Irreversible = rules.Approval{}, []gate.Irreversible{{Command: a.action, Does: lapse}}
	}
	switch err := t.forbid(a, approval); {
	case err != nil:
		return approval, err
	case approval.Action == "":
		return t.ruleBySettings(ctx, a)
	case t.mustLeaveSandbox(a, approval):
		return approval, adviseRunApproved(approval)
	}
	return approval, nil
}

// forbid refuses what may not be done with this approval, which may be zero, whatever the settings approve.
func (t *turn) forbid(a attempt, approval rules.Approval) error {
	if a.Usurps != "" {
		return fmt.Errorf("not run: this command %s, and no gate allows that; to reach the user, post a gate or a question", a.Usurps)
	}
	if a.Stashes && t.sharesStash() {
		return errSharedStash
	}
	if approved, by, decided := t.job.Policy(a.action, ""); decided && !approved {
		return fmt.Errorf("not run: the user forbids it with %s; go on without it, and do not look for another way to do it", by)
	}
	if t.independent() && len(a.Irreversible) > 0 {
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

// mustLeaveSandbox is also true in a copy, as the user approved the action for the checkout's files,
// and for an agent that lacks a variable of the user's, which the action may need.
func (t *turn) mustLeaveSandbox(a attempt, approval rules.Approval) bool {
	shell := t.shell(nil)
	return !a.isDeed && approval.ByUser() && (t.confined() || !t.settings.Writes || len(shell.Environ(t.role.Dir)) < len(shell.Env))
}

// ruleBySettings answers an attempt that no gate has declared.
func (t *turn) ruleBySettings(ctx context.Context, a attempt) (whole rules.Approval, err error) {
	for _, step := range a.Irreversible {
		approval := rules.Approval{From: t.launch.Name, Action: a.action}
		approved, by, _ := t.job.Policy(a.action, "")
		if !approved {
			approval.Action = step.Command
			approved, by, _ = t.job.Policy(step.Command, "")
		}
		if !approved {
			return whole, t.needsGate(a.action, step.Does)
		}
		if approval.By = by; t.mustLeaveSandbox(a, approval) {
			if by, err = t.offer(ctx, approval, a.action); err != nil {
				return whole, err
			}
		}
		whole.Action, whole.By = a.action, by
	}
	return whole, nil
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
	if !gate.Same(approval.Action, line, t.place.dir) {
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
		if !gate.Same(approval.Action, a.action, t.place.dir) {
			continue
		}
		now, err := t.snapshot(ctx)
		if err != nil {
			return found, "", err
		}
		if found, lapse = approval, t.lapsed(ctx, approval, now, t.mustLeaveSandbox(a, approval) && t.confined()); lapse == "" {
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
	if t.independent() {
		return fmt.Errorf("not run: this action %s, and a judge does nothing that cannot be undone", why)
	}
	return fmt.Errorf("not run: this action %s. Only the user can allow it, so do not look for another way. If it is needed, "+
		"finish all that does not depend on it, then post a gate with the exact action, and once that is approved call run_approved. The action: %s",
		why, words.Cut(action, feedChars))
}
