package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/rules"
)

// permit answers an agent that wants to run a command or do a deed. All that a
// yes entails is stored before it is given.
func (t *turn) permit(ctx context.Context, request agent.Request) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.agentGone {
		return rules.ErrTurnOver
	}
	if err := t.checkOpen(ctx); err != nil {
		return err
	}
	// A provider may ask again about a command, because its own settings say to.
	if i := slices.Index(t.letThrough, request.Deed); i >= 0 {
		t.letThrough = slices.Delete(t.letThrough, i, i+1)
		return nil
	}
	attempt := t.attempt(request, t.place.dir)
	if err := t.guardLeftOut(ctx, &attempt); err != nil {
		return err
	}
	approval, err := t.rule(ctx, attempt)
	if err != nil {
		t.Warn("Refused %s: %s", t.launch.Name, t.quote(attempt.action, feedChars))
		return err
	}
	if err = t.prepareFor(ctx, attempt, approval); err == nil && approval.Action != "" && request.Command != "" {
		t.letThrough = append(t.letThrough, strings.TrimSpace(request.Command))
	}
	return err
}

// prepareFor does all that must come before an attempt goes ahead: the search for
// credentials, the checkpoint and the record. Everyday work has a zero approval.
func (t *turn) prepareFor(ctx context.Context, a attempt, approval rules.Approval) error {
	if approval.Action != "" {
		if err := t.screenAction(ctx, a.action); err != nil {
			return err
		}
	}
	if a.Discards {
		if err := t.checkpointBefore(ctx, a.action); err != nil {
			return fmt.Errorf("not run, as no checkpoint could be taken first: %w", err)
		}
	}
	if approval.Action == "" {
		return nil
	}
	taken := protocol.Taken{Action: approval.Action, By: approval.By}
	if hadGate := slices.Contains(t.state.Approvals, approval); !hadGate {
		if _, err := t.ledger.Post(t.state.TakenUnasked(taken)); err != nil {
			return t.must(err)
		}
	}
	return t.must(t.ledger.Record(protocol.Entry{Taken: &taken}))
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

// attempt classifies a request that is made in checkout, which is the role's folder or the turn's copy of it.
func (t *turn) attempt(request agent.Request, checkout string) attempt {
	if request.Deed != "" {
		needs := gate.Irreversible{Command: request.Deed, Does: "needs a permission that the agent has not been given"}
		return attempt{gate.Effects{Irreversible: []gate.Irreversible{needs}}, request.Deed, true}
	}
	dir, home := cmp.Or(request.Dir, checkout), t.Run.Project.Home()
	place := gate.Place{
		Dir: gatePath(dir), Checkout: gatePath(checkout), IsCopy: checkout != t.role.Dir,
		Own: []string{filepath.ToSlash(home), gatePath(home)}, Worktrees: gatePath(t.Run.Project.WorktreesDir()),
		Env:  slices.Concat(t.Env, []string{protocol.EnvBin + "=autodev", protocol.EnvRunDir + "=" + t.Run.Dir}),
		Temp: []string{filepath.ToSlash(filepath.Clean(os.TempDir())), gatePath(os.TempDir()), "/tmp", gatePath("/tmp"), "/var/tmp", "/dev/shm"},
	}
	action := strings.TrimSpace(request.Command)
	if !strings.HasPrefix(place.Dir+"/", place.Checkout+"/") {
		action = "cd " + dir + " && " + action
	}
	// The user has confirmed the checks, and AutoDev runs them itself.
	if slices.ContainsFunc(t.team.Config.Checks, func(c protocol.Check) bool { return gate.Same(c.Run, action, checkout) }) {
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
		does := fmt.Sprintf("deletes %q, which no commit holds (naming the paths to clean needs no gate)", files[0].Path)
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

// checkpointBefore takes a checkpoint, unless the last one already has these files.
func (t *turn) checkpointBefore(ctx context.Context, command string) error {
	files, err := t.snapshot(ctx)
	if err != nil {
		return err
	}
	post := t.state.BeforeDiscarding(t.ledger.Secrets.Mask(command), files)
	if err := t.checkpoint(ctx, &post); err != nil || !post.Checkpoint {
		return err
	}
	_, err = t.ledger.Post(post)
	return t.must(err)
}
