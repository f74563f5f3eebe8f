package control

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/workspace"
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
			return result, errors.Join(errors.New("a team needs Claude Code, Codex, Gemini CLI or opencode; `autodev demo` works without any"), faults(found))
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

// Intent is what the user means to do before starting.
type Intent struct {
	// Afresh archives the run that there is.
	Afresh bool
	// Worktree gives the run a worktree of its own.
	Worktree bool
}

// Proposal is what confirming .autodev/ as it is now would mean.
func (r *Run) Proposal(ctx context.Context) (protocol.Proposal, error) {
	return r.ProposalFor(ctx, Intent{})
}

// ProposalFor is the Proposal as it will be once intent is carried out.
func (r *Run) ProposalFor(ctx context.Context, intent Intent) (protocol.Proposal, error) {
	// First, as another branch may have other files in .autodev/, or none.
	if !intent.Afresh && r.CheckUnfinished() == nil {
		if err := r.checkBranch(ctx); err != nil {
			return protocol.Proposal{}, err
		}
	}
	files, team, err := r.proposed()
	if err := cmp.Or(err, r.vetFolder(ctx)); err != nil {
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
	if proposal.Payers, err = r.machine().Payers(team); err != nil {
		return protocol.Proposal{}, err
	}
	err = r.foreseeStart(ctx, &proposal, intent)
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
	defer r.Inbox().Nudge() // A swarm's lead may otherwise sleep on, with the old config.
	return r.Run.Confirm(files)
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
		return nil, protocol.Team{}, cmp.Or(r.teamIsGone(), ErrNotSetUp)
	}
	team, err := project.Parse(files)
	return files, team, err
}

// teamIsGone says how to go on if a project that is not set up has a run, and else returns nil.
func (r *Run) teamIsGone() error {
	if view, err := r.Status(); err != nil || view.Run == "" {
		return nil //nolint:nilerr // Whatever needs the run's records reports their damage.
	}
	return cmp.Or(r.checkBranch(context.Background()), errors.New("this run's files in .autodev/ are gone; bring them back (see `git log -- .autodev`), "+
		"go on with the team as you confirmed it with `autodev send TEXT`, or write a new team with `autodev init`"))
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

// foreseeStart fills in where a start would work, and what it would commit or copy.
func (r *Run) foreseeStart(ctx context.Context, proposal *protocol.Proposal, intent Intent) error {
	config := proposal.Team.Config
	state, stateErr := ledger.Read(r.Run)
	w, err := r.Worktree()
	if err := errors.Join(stateErr, err); err != nil {
		return err
	}
	if intent.Afresh {
		w = nil
	}
	if proposal.HookNotice, err = r.hookNotice(ctx, config, state.Started() && !intent.Afresh); err != nil {
		return err
	}
	dir := r.Project.Root
	switch proposal.Worktree = intent.Worktree || w != nil; {
	case proposal.Worktree && (w == nil || w.Seed == ""):
		pending, err := workspace.Uncommitted(ctx, r.Run, config)
		proposal.Seed = pendingView(pending)
		return err
	case !config.Checkpoints, !intent.Afresh && (alive(state) || state.HoldsBaseline() || state.AwaitsHook(config)), w != nil && !r.HasFiles(*w):
		return nil
	case w != nil:
		if dir, err = r.Checkout(); err != nil {
			return err
		}
	case intent.Afresh || !state.Started():
		if leftovers, err := workspace.Leftovers(ctx, r.Run, config); err != nil || len(leftovers) > 0 {
			return err
		}
	}
	proposal.Baseline, err = baseline(ctx, dir, workspace.RepoOptions(r.Run, config))
	return err
}

func baseline(ctx context.Context, dir string, options repo.Options) (*protocol.BaselineView, error) {
	checkout, err := repo.Open(ctx, dir, options)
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
	return pendingView(pending), nil
}
