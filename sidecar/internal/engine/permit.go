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
}

func (t *turn) attempt(request agent.Request) attempt {
	if request.Deed != "" {
		needs := gate.Irreversible{Command: request.Deed, Does: "needs a permission that the agent has not been given"}
		return attempt{gate.Effects{Irreversible: []gate.Irreversible{needs}}, request.Deed}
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
	return attempt{gate.Classify(request.Command, place), action}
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
	if a.Usurps != "" {
		return ruling{}, fmt.Errorf("not run: this command %s, and no gate allows that; to reach the user, post a gate or a question", a.Usurps)
	}
	if approved, by, decided := t.job.Policy(a.action, ""); decided && !approved {
		return ruling{}, fmt.Errorf("not run: the user forbids it with %s; go on without it, and do not look for another way to do it", by)
	}
	if t.launch.Role == protocol.RoleAudit && len(a.Irreversible) > 0 {
		return ruling{}, t.needsGate(a.action, a.Irreversible[0].Does)
	}
	approval, stands, err := t.approvalOf(ctx, a.action)
	if err != nil {
		return ruling{}, err
	}
	for _, withheld := range t.state.Withheld {
		overruled := stands && approval.By == protocol.User && approval.Action != withheld.Action
		if !overruled && gate.Includes(a.action, withheld.Action) {
			return ruling{}, t.needsGate(withheld.Action, withheld.Why)
		}
	}
	switch {
	case stands:
		return ruling{protocol.Taken{Action: approval.Action, By: approval.By}, true}, nil
	case approval.Used:
		a.Irreversible = []gate.Irreversible{{Command: a.action, Does: "was approved once, and that approval has been used"}}
	case approval.Action != "":
		a.Irreversible = []gate.Irreversible{{Command: a.action, Does: "was approved for another commit, and HEAD has moved"}}
	}
	var r ruling
	for _, step := range a.Irreversible {
		approved, by, _ := t.job.Policy(a.action, "")
		if !approved {
			approved, by, _ = t.job.Policy(step.Command, "")
		}
		if !approved {
			return ruling{}, t.needsGate(a.action, step.Does)
		}
		r.Action, r.By = a.action, by
	}
	return r, nil
}

// approvalOf finds an approval of the action: one that stands, if there is any.
func (t *turn) approvalOf(ctx context.Context, action string) (found rules.Approval, stands bool, err error) {
	for _, approval := range t.state.Approvals {
		if !gate.Same(approval.Action, action, t.role.Dir) {
			continue
		}
		now, err := t.snapshot(ctx)
		if found = approval; err != nil || approval.Stands(now.Head) {
			return found, err == nil, err
		}
	}
	return found, false, nil
}

func (t *turn) needsGate(action, why string) error {
	if t.launch.Role == protocol.RoleAudit {
		return fmt.Errorf("not run: this action %s, and an audit only reads", why)
	}
	return fmt.Errorf("not run: this action %s. Only the user can allow it, so do not look for another way. If it is needed, "+
		"finish all that does not depend on it, then post a gate with the exact action, and once that is approved run it alone, as written. The action: %s",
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
