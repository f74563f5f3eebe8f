package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// PreviewBranch is what Branch would make. It moves no ref.
func PreviewBranch(ctx context.Context, run *control.Run, params protocol.BranchParams) (preview protocol.BranchPreview, err error) {
	err = withBranch(ctx, run, params, func(_ *teamWork, built protocol.BranchPreview) error {
		preview = built
		return nil
	})
	return preview, err
}

// Branch makes a branch of the team's change alone, on the commit that the user was on
// before the baseline. It touches no checkout and moves no branch, so the run may be live or archived.
func Branch(ctx context.Context, run *control.Run, params protocol.BranchParams) (result protocol.BranchResult, err error) {
	err = withBranch(ctx, run, params, func(w *teamWork, built protocol.BranchPreview) error {
		switch result.BranchPreview = built; {
		case built.Exists:
			return nil
		case params.Digest != "" && params.Digest != built.Commit:
			return errors.New("the work has changed since you saw it, so no branch was made; try again")
		case len(built.Credentials) > 0:
			return credentialError("no branch was made", "branch", built.Credentials)
		}
		if err := w.passHook(ctx, built); err != nil {
			return err
		}
		return workspace.CreateBranch(ctx, w.Git(), built.Name, built.Commit)
	})
	return result, err
}

func withBranch(ctx context.Context, run *control.Run, params protocol.BranchParams, use func(*teamWork, protocol.BranchPreview) error) error {
	if err := run.Current().Authorize(); err != nil {
		return err
	}
	outcome := errors.New("the run has not started, so there is nothing to make a branch of")
	err := withTeamWork(ctx, run, func(w *teamWork) (err error) {
		var built protocol.BranchPreview
		if built, outcome = w.buildBranch(ctx, params); outcome == nil {
			outcome = use(w, built)
		}
		return nil
	})
	return cmp.Or(err, outcome)
}

func (w *teamWork) buildBranch(ctx context.Context, params protocol.BranchParams) (b protocol.BranchPreview, err error) {
	if !w.IsRepository() {
		return b, errors.New("a branch needs a git repository, and the project is in none; `autodev diff` shows the team's change")
	}
	run := w.logs.Owner
	confirmed, err := run.ConfirmedFiles()
	if err != nil {
		return b, err
	}
	work := workspace.Extract{Repo: w.Repo, Start: w.start(ctx), End: w.state.Work.Kept.Head, Files: w.changes(), Users: slices.Collect(maps.Keys(w.users))}
	summary, at, err := w.lastSummary()
	if err != nil {
		return b, err
	}
	work.Message, work.Time = commitMessage(confirmed[project.GoalFile], summary), at.Time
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
	options, err := repoOptions(run)
	if err != nil {
		return b, err
	}
	known, err := knownSecrets(ctx, run, options, w.Root())
	if err != nil {
		return b, err
	}
	screen := workspace.Screen{Known: known, Allowed: slices.Concat(w.state.Allowed, w.allowed, params.Allow)}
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

// lastSummary is the last done or credited work_done, and its time.
func (w *teamWork) lastSummary() (text string, at protocol.Time, err error) {
	at = w.state.Began
	_, err = w.logs.EachPost(0, func(post protocol.Post) error {
		if post.Kind == protocol.Done || post.Credit.Earned() {
			text, at = post.Text, post.TS
		}
		return nil
	})
	return text, at, err
}

// passHook has the user's pre-commit hook judge the branch, unless it has passed the same work.
func (w *teamWork) passHook(ctx context.Context, built protocol.BranchPreview) error {
	run := w.logs.Owner.OrNext()
	team, _, err := run.Team()
	if err != nil { // the project may have no team any more
		team.Config = protocol.DefaultConfig()
	}
	if w.state.Status == protocol.Completed && !w.state.AwaitsHook(team.Config) {
		return nil
	}
	evidence, err := runHook(ctx, run, w.state, team.Config, "branch", built.Base, func() (workspace.Copy, error) {
		return workspace.Copy{
			Of: w.Root(), Path: run.ScratchPath("branch"), Files: protocol.Snapshot{Head: built.Commit}, Options: workspace.RepoOptions(run.Run, team.Config),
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
