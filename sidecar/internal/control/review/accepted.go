package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/workspace"
)

// Accepted is the work of a run that has completed, as its pull request is to have it.
type Accepted struct {
	// Tree is the base's files with the team's change, and nothing of .autodev/ or of what tools wrote.
	Tree string
	// Message and Name are those of `autodev branch`. Summary is the team's last, and Sequel the message of a later commit.
	Message, Name, Summary, Sequel string
	// Screen finds the credentials that the user has not allowed.
	Screen workspace.Screen
}

// ErrReopened means that a run has gone back to work since the caller looked.
var ErrReopened = errors.New("the run has gone back to work")

// AcceptedOn gives the files that the audit accepted at a done, on a commit that the run began at or has merged.
func AcceptedOn(ctx context.Context, run *control.Run, done int64, base string) (a Accepted, err error) {
	w, err := openTeamWork(ctx, run)
	if w == nil {
		return a, err
	}
	defer w.Close()
	if w.state.AcceptedDone() != done {
		return a, ErrReopened
	}
	from, err := w.Committed(base)
	if err != nil {
		return a, err
	}
	files, err := w.Differences(ctx, from.Tree, w.state.AcceptedFiles().Tree)
	if err != nil {
		return a, err
	}
	// A merge of the base counts as the user's step, and may have moved the team's lines to another file.
	files = slices.DeleteFunc(files, func(change repo.Difference) bool {
		_, isTeams := w.files[change.Path]
		_, isTools := w.tools[change.Path]
		// An ignored file of the user's stays on this machine, whatever the team does to it or to .gitignore.
		return w.wasIgnored(change) || !isTeams && (isTools || !w.users[change.Path])
	})
	if a.Tree, err = (workspace.Extract{Repo: w.Repo, Start: base, End: w.state.Work.Kept.Head, Files: files}).Tree(ctx); err != nil {
		return a, err
	}
	if a.Message, a.Summary, _, err = w.message(); err != nil {
		return a, err
	}
	_, rest, _ := strings.Cut(strings.TrimSpace(a.Summary), "\n\n")
	a.Name, a.Sequel = branchName(a.Message), commitMessage(a.Summary, rest)
	a.Screen, err = screenOf(ctx, run, w.options, w.Root(), w.state.Allowed, w.allowed)
	return a, err
}

// RetireMerged removes the worktree of a run whose pull request has merged the work of a done, unless it holds anything more.
func RetireMerged(ctx context.Context, run *control.Run, done int64) error {
	if run.CheckUnfinished() == nil {
		return nil
	}
	lock, err := run.LockStopped(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	state, stateErr := ledger.Read(run.Run)
	team, teamErr := run.ConfirmedTeam()
	w, err := run.Worktree()
	if err = cmp.Or(stateErr, teamErr, err); err != nil || w == nil || !run.HasFiles(*w) || state.AcceptedDone() != done {
		return err
	}
	if w.Landed, err = workspace.CommitIfUnchanged(ctx, run.Run, team.Config, state.AcceptedFiles()); w.Landed == "" {
		return err
	}
	_, err = removeWorktree(ctx, run, *w)
	return err
}
