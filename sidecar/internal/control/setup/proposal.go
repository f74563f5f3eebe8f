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
	// afresh archives the run that there is.
	afresh bool
	// worktree gives the run a worktree of its own.
	worktree bool
	// swarm is the run's choice, as runs.AsChosen takes it.
	swarm *bool
}

// Propose says what confirming .autodev/ as it is now would mean.
func Propose(ctx context.Context, run *control.Run) (protocol.Proposal, error) {
	earlier, digest, err := confirming(run)
	if err != nil {
		return protocol.Proposal{}, err
	}
	asked := intent{afresh: earlier != nil}
	if earlier == nil {
		if asked.swarm, err = run.SwarmChoice(); err != nil {
			return protocol.Proposal{}, err
		}
	}
	proposal, err := propose(ctx, run, asked)
	if proposal.Earlier = earlier; earlier != nil {
		earlier.Worktree, _ = run.WorktreeFate(ctx) // archiving says what became of it in any case
	}
	proposal.Digest = digest // of files that were read first, so that an edit meanwhile confirms nothing
	return proposal, err
}

// Confirm accepts the proposal with this digest, if .autodev/ still holds it, and any choice about the sandbox.
// It returns what it archived, which is zero unless the proposal has an earlier run.
func Confirm(ctx context.Context, run *control.Run, digest string, noSandbox *bool) (archived protocol.ArchiveResult, err error) {
	ctx, unlock, err := run.Lock(ctx)
	if err != nil {
		return archived, err
	}
	defer unlock()
	files, _, err := proposed(run, intent{})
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
	earlier, _, _ := confirming(run) // a proposal says why the files cannot be read
	return earlier != nil
}

// confirming is the run that a confirmation would archive now, and the digest that it takes.
func confirming(run *control.Run) (earlier *protocol.RunView, digest string, err error) {
	files, err := run.Files()
	earlier = supersededBy(run, files)
	return earlier, digestOf(files, earlier), err
}

// supersededBy is the run, if it has met its goal and files hold another: a goal has a run of its own.
func supersededBy(run *control.Run, files project.Files) *protocol.RunView {
	view, viewErr := run.Status()
	confirmed, err := run.ConfirmedFiles()
	goal := TidyGoal(files[project.GoalFile])
	if viewErr != nil || err != nil || confirmed == nil || !control.Finished(view) || goal == "" || goal == TidyGoal(confirmed[project.GoalFile]) {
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

// proposed reads .autodev/, if it is fit to run.
func proposed(run *control.Run, intent intent) (project.Files, protocol.Team, error) {
	files, team, err := run.TeamOnDisk()
	if err == nil && team.Goal == "" {
		err = control.ErrNoGoal
	}
	return files, runs.AsChosen(team, intent.swarm), err
}

// propose is the proposal as it will be once intent is carried out.
func propose(ctx context.Context, run *control.Run, intent intent) (protocol.Proposal, error) {
	// First, as another branch may have other files in .autodev/, or none.
	if !intent.afresh && run.CheckUnfinished() == nil {
		if err := run.CheckBranch(ctx); err != nil {
			return protocol.Proposal{}, err
		}
	}
	files, team, err := proposed(run, intent)
	if err == nil {
		err = refuseMistakes(ctx, run, files)
	}
	if err := cmp.Or(err, run.VetFolder(ctx)); err != nil {
		return protocol.Proposal{}, err
	}
	confirmed, err := run.ConfirmedFiles()
	if err != nil {
		return protocol.Proposal{}, err
	}
	return describe(ctx, run, intent, team, files, confirmed)
}

// describe is the proposal of a team, whose files take the place of those that are confirmed.
func describe(ctx context.Context, run *control.Run, intent intent, team protocol.Team, files, confirmed project.Files) (_ protocol.Proposal, err error) {
	proposal := protocol.Proposal{Digest: files.Digest(), Team: team, First: confirmed == nil, Edits: []protocol.Edit{}}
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
	config := proposal.Team.Config
	state, stateErr := ledger.Read(run.Run)
	w, err := run.Worktree()
	if err := errors.Join(stateErr, err); err != nil {
		return err
	}
	if intent.afresh {
		w = nil
	}
	if proposal.HookNotice, err = hookNotice(ctx, run, config, state.Started() && !intent.afresh); err != nil {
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
	case !config.Checkpoints, !intent.afresh && (control.Alive(state) || state.HoldsBaseline() || state.AwaitsHook(config)), w != nil && !run.HasFiles(*w):
		return nil
	case w != nil:
		if dir, err = run.Checkout(); err != nil {
			return err
		}
	case intent.afresh || !state.Started():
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
