package engine

import (
	"context"
	"errors"
	"os"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// load takes up a job, for one step.
func (e *engine) load(ctx context.Context, job Job) error {
	e.job = job
	if err := e.checkRoot(); err != nil {
		return err
	}
	if err := e.loadTeam(job.Team); err != nil {
		return err
	}
	options := workspace.RepoOptions(e.Run, e.team.Config)
	options.Copies = job.Workspace.Head != LeaveHead // a lane has only copies of the user's files
	options.Secrets = e.ledger.Secrets
	if e.repo != nil && options == e.repoOptions {
		return nil
	}
	e.closeRepo()
	var err error
	e.repoOptions = options
	if e.repo, err = repo.Open(ctx, job.Workspace.Dir, options); err != nil {
		return err
	}
	return e.learnSecrets(ctx)
}

// checkRoot keeps the run from reading or writing whatever has taken its project's place.
func (e *engine) checkRoot() error {
	root := e.Run.Project.Root
	if now, err := os.Stat(root); e.root == nil || err == nil && os.SameFile(e.root, now) {
		return nil
	}
	return project.GoneError(root)
}

func (e *engine) reload(ctx context.Context) error {
	job, err := e.driver.Job()
	if err != nil {
		return err
	}
	return e.load(ctx, job)
}

// loadTeam tells the thread of a new goal, and finds the team's accounts.
func (e *engine) loadTeam(team protocol.Team) (err error) {
	if strings.TrimSpace(team.Goal) == "" {
		return errors.New("the goal is empty; give one with `autodev run \"your goal\"`")
	}
	if goal := words.Digest(team.Goal); e.state.Started() && goal != e.state.Goal {
		if _, err := e.ledger.Post(rules.NewGoal(goal)); err != nil {
			return err
		}
	}
	e.team, e.machine = team, e.Machine(team)
	e.pool, err = e.machine.Pool(team)
	return err
}

func (e *engine) closeRepo() {
	if e.repo != nil {
		_ = e.repo.Close() // it holds only files that it read
	}
}
