package setup

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// intent is what the user means to do before starting.
type intent struct {
	// earlier is the run that there is, if it is to be archived.
	earlier *protocol.RunView
	// worktree gives the run a worktree of its own.
	worktree bool
	// swarm is the run's choice, as runs.AsChosen takes it.
	swarm *bool
}

// Propose says what confirming .autodev/ as it is now would mean.
func Propose(ctx context.Context, run *control.Run) (proposal protocol.Proposal, err error) {
	files, err := run.Files()
	asked := intent{earlier: supersededBy(run, files)}
	if err == nil && asked.earlier == nil {
		asked.swarm, err = run.SwarmChoice()
	}
	if err != nil {
		return proposal, err
	}
	proposal, err = propose(ctx, run, asked)
	proposal.Digest = digestOf(files, asked.earlier) // of files that were read first, so that an edit meanwhile confirms nothing
	return proposal, err
}

// ProposeAdded says what adding a run with the team in .autodev/ would mean, whatever
// its goal. confirmed are the terms that the user last agreed to, if any.
func ProposeAdded(ctx context.Context, run *control.Run, swarm *bool, confirmed project.Files) (protocol.Proposal, project.Files, error) {
	files, team, err := run.Current().TeamOnDisk()
	if err != nil {
		return protocol.Proposal{}, nil, err
	}
	confirmed, team.Goal = maps.Clone(confirmed), ""
	delete(confirmed, project.GoalFile)
	delete(files, project.GoalFile)
	unmade := run.At(runs.AddedAs(run.Project, runs.NewID()))
	proposal, err := describe(ctx, unmade, intent{worktree: true, swarm: swarm}, team, files, confirmed)
	return proposal, files, err
}

// Confirm accepts the proposal with this digest, if .autodev/ still holds it, and any choice about the sandbox.
// It returns what it archived, which is zero unless the proposal has an earlier run.
func Confirm(ctx context.Context, run *control.Run, digest string, noSandbox *bool) (archived protocol.ArchiveResult, err error) {
	ctx, unlock, err := run.Lock(ctx)
	if err != nil {
		return archived, err
	}
	defer unlock()
	files, _, err := fitToRun(run)
	if err != nil {
		return archived, err
	}
	earlier := supersededBy(run, files)
	if digestOf(files, earlier) != digest {
		return archived, control.ErrEdited
	}
	if err := refuseMistakes(ctx, run, files); err != nil {
		return archived, err
	}
	if err = run.ChooseSandbox(ctx, noSandbox); err == nil && earlier != nil {
		archived, err = run.NewRun(ctx)
	}
	if err != nil {
		return archived, err
	}
	defer run.Inbox().Nudge() // A swarm's lead may otherwise sleep on, with the old config.
	return archived, run.Confirm(files)
}

// HasNextGoal reports whether the run has met its goal, and goal.md holds another.
func HasNextGoal(run *control.Run) bool {
	files, _ := run.Files() // a proposal says why they cannot be read
	return supersededBy(run, files) != nil
}

// supersededBy is the run, if it has met its goal and files hold another: a goal has a run of its own.
func supersededBy(run *control.Run, files project.Files) *protocol.RunView {
	view, viewErr := run.Status()
	confirmed, _ := run.ConfirmedFiles() // The status has read them.
	goal := TidyGoal(files[project.GoalFile])
	if viewErr != nil || confirmed == nil || !control.Finished(view) || goal == "" || goal == TidyGoal(confirmed[project.GoalFile]) {
		return nil
	}
	return &view
}

func digestOf(files project.Files, earlier *protocol.RunView) string {
	if earlier == nil {
		return files.Digest()
	}
	return words.Digest(files.Digest() + earlier.Run)
}

// fitToRun reads .autodev/, if it has a team and a goal.
func fitToRun(run *control.Run) (project.Files, protocol.Team, error) {
	files, team, err := run.TeamOnDisk()
	if err == nil && team.Goal == "" {
		err = control.ErrNoGoal
	}
	return files, team, err
}

// propose is the proposal as it will be once intent is carried out.
func propose(ctx context.Context, run *control.Run, intent intent) (none protocol.Proposal, err error) {
	// First, as another branch may have other files in .autodev/, or none.
	if intent.earlier == nil && run.CheckUnfinished() == nil {
		if err := run.CheckBranch(ctx); err != nil {
			return none, err
		}
	}
	files, team, err := fitToRun(run)
	if err == nil {
		err = refuseMistakes(ctx, run, files)
	}
	confirmed, confirmedErr := run.ConfirmedFiles()
	if err := cmp.Or(err, run.VetFolder(ctx), confirmedErr); err != nil {
		return none, err
	}
	if intent.earlier != nil {
		intent.earlier.Worktree, _ = run.WorktreeFate(ctx) // archiving says what became of it in any case
	}
	return describe(ctx, run, intent, team, files, confirmed)
}

// describe is the proposal of a team, whose files take the place of those that are confirmed.
func describe(ctx context.Context, run *control.Run, intent intent, team protocol.Team, files, confirmed project.Files) (_ protocol.Proposal, err error) {
	team = runs.AsChosen(team, intent.swarm)
	proposal := protocol.Proposal{Digest: files.Digest(), Team: team, Earlier: intent.earlier, First: confirmed == nil, Edits: []protocol.Edit{}}
	proposal.Confinement = run.Confinement(nil)
	for _, change := range files.ChangedSince(confirmed) {
		name := strings.TrimPrefix(change.Path, project.Folder+"/")
		proposal.Edits = append(proposal.Edits, protocol.Edit{Change: change, Before: confirmed[name], After: files[name]})
	}
	if proposal.Payers, err = run.Machine().Payers(team); err != nil {
		return protocol.Proposal{}, err
	}
	for i, payer := range proposal.Payers {
		proposal.Payers[i].Keys, proposal.Payers[i].KeyOverrides = providers.Keys(payer.Provider, run.Env)
	}
	if err := foreseeStart(ctx, run, &proposal, intent); err != nil {
		return proposal, err
	}
	proposal.Uncopied, err = uncopied(ctx, run, proposal)
	return proposal, err
}

// foreseeStart fills in where a start would work, and what it would commit or copy.
func foreseeStart(ctx context.Context, run *control.Run, proposal *protocol.Proposal, intent intent) error {
	config, afresh := proposal.Team.Config, intent.earlier != nil
	state, stateErr := ledger.Read(run.Run)
	w, err := run.Worktree()
	if err := errors.Join(stateErr, err); err != nil {
		return err
	}
	if afresh {
		w = nil
	}
	if proposal.HookNotice, err = hookNotice(ctx, run, config, state.Started() && !afresh); err != nil {
		return err
	}
	dir := run.Project.Root
	switch proposal.Worktree = intent.worktree || w != nil; {
	case w != nil && w.Seed == "" && run.AddedID() != "": // What it begins from was settled as it was added.
		return nil
	case proposal.Worktree && (w == nil || w.Seed == ""):
		pending, err := workspace.Uncommitted(ctx, run.Run, config)
		proposal.Seed = control.PendingView(pending)
		return err
	case !config.Checkpoints, !afresh && (control.Alive(state) || state.HoldsBaseline() || state.AwaitsHook(config)), w != nil && !run.HasFiles(*w):
		return nil
	case w != nil:
		if dir, err = run.Checkout(); err != nil {
			return err
		}
	case afresh || !state.Started():
		if leftovers, err := workspace.Leftovers(ctx, run.Run, config); err != nil || len(leftovers) > 0 {
			return err
		}
	}
	proposal.Baseline, err = baseline(ctx, dir, workspace.BaselineOptions(ctx, run.Run, config))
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
	return control.PendingView(pending), nil
}

// uncopied names the user's own ignored files that are past the limits for private copies.
func uncopied(ctx context.Context, run *control.Run, proposal protocol.Proposal) ([]protocol.LeftOut, error) {
	if proposal.Worktree || !proposal.Team.Config.Checkpoints {
		return nil, nil
	}
	checkout, err := repo.Open(ctx, run.Project.Root, workspace.RepoOptions(run.Run, proposal.Team.Config))
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	return checkout.ForeseeUncopied(ctx)
}

// hookNotice is empty if no hook will run.
func hookNotice(ctx context.Context, run *control.Run, config protocol.Config, begun bool) (string, error) {
	hooks, err := workspace.Hooks(ctx, run.Run, config, begun)
	var paths []string
	for _, repo := range slices.Sorted(maps.Keys(hooks)) {
		paths = append(paths, path.Join(repo, hooks[repo].Path))
	}
	if len(paths) == 0 {
		return "", err
	}
	return "your pre-commit hook, on the agents' changes: " + strings.Join(paths, ", "), err
}
