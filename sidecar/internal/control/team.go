package control

import (
	"context"
	"errors"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/worktree"
)

// Reasons that a team cannot be confirmed.
var (
	ErrNotSetUp = errors.New("this project has no team yet; `autodev run \"your goal\"` sets one up and starts it, and `autodev init` only sets it up")
	ErrNoGoal   = errors.New("the goal is empty; write it in .autodev/goal.md, or use `autodev run \"your goal\"`")
	ErrEdited   = errors.New(".autodev/ changed after it was shown to you, so nothing was confirmed; run `autodev confirm` to see it again")
)

// Init writes what .autodev/ lacks, with a team on the agent programs that it finds.
func (r *Run) Init(ctx context.Context) (protocol.InitResult, error) {
	result := protocol.InitResult{Written: []string{}}
	var available []protocol.Provider
	if !r.Project.SetUp() {
		found := r.probe(ctx, standardPrograms())
		if available = usable(found); len(available) == 0 {
			return result, errors.Join(errors.New("a team needs Claude Code or Codex; `autodev demo` works without either"), faults(found))
		}
	}
	written, err := r.Project.Init(available)
	result.Written = append(result.Written, written...)
	return result, err
}

// usable lists the providers that are ready, else those that are at least installed.
func usable(found []protocol.AgentHealth) []protocol.Provider {
	var ready, installed []protocol.Provider
	for _, health := range found {
		if health.Problem == "" {
			ready = append(ready, health.Provider)
		} else if health.Installed {
			installed = append(installed, health.Provider)
		}
	}
	if len(ready) > 0 {
		return ready
	}
	return installed
}

// SetGoal replaces goal.md. Like any edit, it counts once it is confirmed.
func (r *Run) SetGoal(text string) error {
	if err := r.Authorize(); err != nil {
		return err
	}
	return r.Project.WriteGoal(text)
}

// Proposal is what confirming .autodev/ as it is now would mean.
func (r *Run) Proposal(ctx context.Context) (protocol.Proposal, error) {
	files, team, err := r.proposed()
	if err != nil {
		return protocol.Proposal{}, err
	}
	confirmed, err := r.confirmed()
	if err != nil {
		return protocol.Proposal{}, err
	}
	proposal := protocol.Proposal{Digest: files.Digest(), Team: team, First: confirmed == nil, Edits: []protocol.Edit{}}
	for _, change := range files.ChangedSince(confirmed) {
		name := strings.TrimPrefix(change.Path, project.Folder+"/")
		proposal.Edits = append(proposal.Edits, protocol.Edit{Change: change, Before: confirmed[name], After: files[name]})
	}
	proposal.Baseline, err = r.baseline(ctx, team.Config)
	return proposal, err
}

// Confirm accepts the proposal with this digest, if .autodev/ still holds it.
func (r *Run) Confirm(digest string) error {
	if err := r.Authorize(); err != nil {
		return err
	}
	files, _, err := r.proposed()
	if err != nil {
		return err
	}
	if files.Digest() != digest {
		return ErrEdited
	}
	return r.Project.Confirm(files)
}

// proposed reads .autodev/, if it is fit to run.
func (r *Run) proposed() (project.Files, protocol.Team, error) {
	files, team, err := r.onDisk()
	if err == nil && strings.TrimSpace(team.Goal) == "" {
		err = ErrNoGoal
	}
	return files, team, err
}

func (r *Run) onDisk() (project.Files, protocol.Team, error) {
	files, err := r.Project.Files()
	if err != nil {
		return nil, protocol.Team{}, err
	}
	if !r.Project.SetUp() {
		return nil, protocol.Team{}, ErrNotSetUp
	}
	team, err := project.Parse(files)
	return files, team, err
}

// team is the confirmed team, else the one in .autodev/.
func (r *Run) team() (team protocol.Team, isConfirmed bool, err error) {
	files, err := r.confirmed()
	switch {
	case err != nil:
	case files != nil:
		team, err = project.Parse(files)
	default:
		_, team, err = r.onDisk()
	}
	return team, files != nil, err
}

func (r *Run) baseline(ctx context.Context, config protocol.Config) (*protocol.BaselineView, error) {
	state, err := ledger.Read(r.Project)
	if err != nil || !config.Checkpoints || alive(state) || state.HoldsBaseline() {
		return nil, err
	}
	checkout, err := worktree.OpenCheckout(ctx, r.Project, config)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	// Whether an unfinished merge bars the start is for the daemon to say.
	if checkout.Unfinished() != "" {
		return nil, nil
	}
	pending, err := checkout.Pending(ctx)
	if err != nil || len(pending.Changes) == 0 {
		return nil, err
	}
	return &protocol.BaselineView{Branch: pending.Branch, Changes: pending.Changes, LeftOut: pending.LeftOut}, nil
}
