package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// PreviewBranch is what Branch would make. It moves no ref.
func PreviewBranch(ctx context.Context, run *control.Run, params protocol.BranchParams) (protocol.BranchPreview, error) {
	w, err := openToBranch(ctx, run)
	if err != nil {
		return protocol.BranchPreview{}, err
	}
	defer w.Close()
	return w.buildBranch(ctx, params)
}

// Branch makes a branch of the team's change alone, on the commit that the user was on
// before the baseline. It touches no checkout and moves no branch, so the run may be live or archived.
func Branch(ctx context.Context, run *control.Run, params protocol.BranchParams) (result protocol.BranchResult, err error) {
	w, err := openToBranch(ctx, run)
	if err != nil {
		return result, err
	}
	defer w.Close()
	switch result.BranchPreview, err = w.buildBranch(ctx, params); {
	case err != nil, result.Exists:
		return result, err
	case params.Digest != "" && params.Digest != result.Commit:
		return result, errors.New("the work has changed since you saw it, so no branch was made; try again")
	case len(result.Credentials) > 0:
		return result, credentialError("no branch was made", "branch", result.Credentials)
	}
	if err := w.passHook(ctx, result.BranchPreview); err != nil {
		return result, err
	}
	return result, workspace.CreateBranch(ctx, w.Git(), result.Name, result.Commit)
}

func openToBranch(ctx context.Context, run *control.Run) (*teamWork, error) {
	if err := run.Current().Authorize(); err != nil {
		return nil, err
	}
	w, err := openTeamWork(ctx, run)
	if w == nil {
		return nil, cmp.Or(err, errors.New("the run has not started, so there is nothing to make a branch of"))
	}
	return w, nil
}

func (w *teamWork) buildBranch(ctx context.Context, params protocol.BranchParams) (b protocol.BranchPreview, err error) {
	if !w.IsRepository() {
		return b, errors.New("a branch needs a git repository, and the project is in none; `autodev diff` shows the team's change")
	}
	work := workspace.Extract{Repo: w.Repo, Start: w.start(ctx), End: w.state.Work.Kept.Head, Files: w.changes(), Users: slices.Collect(maps.Keys(w.users))}
	if work.Message, _, work.Time, err = w.message(); err != nil {
		return b, err
	}
	for _, s := range w.steps {
		if params.Commits && (s.by == byTeam || s.by == byMerge) {
			work.Own = append(work.Own, workspace.Range{From: s.from.Head, To: s.to.Head})
		}
	}
	if b, err = work.Commit(ctx); err != nil {
		return b, err
	}
	for _, file := range work.Files {
		if w.mixed[file.Path] && !slices.Contains(b.Mixed, file.Path) {
			b.Mixed = append(b.Mixed, file.Path)
		}
	}
	b.LeftOut, b.Warnings = append(b.LeftOut, w.leftOut...), append(warnings(w.state), b.Warnings...)
	if b.Name, b.Exists, err = workspace.NameBranch(ctx, w.Git(), params.Name, branchName(work.Message), b.Commit); err != nil {
		return b, err
	}
	screen, err := screenOf(ctx, w.logs.Owner, w.options, w.Root(), w.state.Allowed, w.allowed, params.Allow)
	if err != nil {
		return b, err
	}
	b.Credentials, err = screen.Find(ctx, workspace.Commits{Git: w.Git(), Base: b.Base, Tips: []string{b.Commit}})
	return b, err
}

// start is the commit that the run began with. That is older than this machine's part in it if a swarm has changed machines.
func (w *teamWork) start(ctx context.Context) string {
	began := w.state.Begin.Base.Head
	if i := slices.IndexFunc(w.steps, func(s step) bool { return s.by == byMerge }); i >= 0 && w.Git().Reaches(ctx, began, w.steps[i].to.Head) {
		return w.steps[i].from.Head
	}
	return began
}

// message is that of the work's commit. summary is the last done or credited work_done, and at its time.
func (w *teamWork) message() (message, summary string, at time.Time, err error) {
	at = w.state.Began.Time
	confirmed, confirmedErr := w.logs.Owner.ConfirmedFiles()
	_, err = w.logs.Thread().Each(0, func(post protocol.Post) error {
		if post.Kind == protocol.Done || post.Credit.Earned() {
			summary, at = post.Text, post.TS.Time
		}
		return nil
	})
	return commitMessage(confirmed[project.GoalFile], summary), summary, at, cmp.Or(confirmedErr, err)
}

// passHook has the user's pre-commit hook judge the branch, unless it has passed the same work.
func (w *teamWork) passHook(ctx context.Context, built protocol.BranchPreview) error {
	run := w.logs.Owner.OrNext()
	config := run.Machine().Team.Config // It is the default if the project has no team any more.
	if w.state.Status == protocol.Completed && !w.state.AwaitsHook(config) {
		return nil
	}
	evidence, err := runHook(ctx, run, w.state, config, "branch", built.Base, func() (workspace.Copy, error) {
		return workspace.Copy{
			Of: w.Root(), Path: run.ScratchPath("branch"), Files: protocol.Snapshot{Head: built.Commit}, Options: workspace.RepoOptions(run.Run, config),
		}, nil
	})
	if evidence != "" {
		return fmt.Errorf("no branch was made, as the work does not pass your %s\n\nHave the team mend it with `autodev send`. To take it as it is, %s", evidence, skipHooks)
	}
	return err
}

func credentialError(outcome, command string, found []protocol.Credential) error {
	return fmt.Errorf("%s, as the work adds a credential:\n%s\n"+
		"Have the team take it out with `autodev send`, or allow it by answering `autodev %s` in a terminal or the editor", outcome, words.Credentials(found), command)
}
