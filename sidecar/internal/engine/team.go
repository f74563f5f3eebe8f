package engine

import (
	"context"
	"errors"
	"strings"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// loadTeam reads the team as the user last confirmed it, never .autodev/
// itself, where agents can write.
func (e *engine) loadTeam(ctx context.Context) (err error) {
	read := e.Run.ConfirmedTeam
	if e.Outside.Team != nil {
		read = e.Outside.Team
	}
	if e.team, err = read(); err != nil {
		return err
	}
	if strings.TrimSpace(e.team.Goal) == "" {
		return errors.New("the goal is empty; give one with `autodev run \"your goal\"`")
	}
	if goal := words.Digest(e.team.Goal); e.state.Started() && goal != e.state.Goal {
		if _, err := e.ledger.Post(rules.NewGoal(goal)); err != nil {
			return err
		}
	}
	if err := e.loadAccounts(); err != nil {
		return err
	}
	return e.openRepo(ctx)
}

func (e *engine) openRepo(ctx context.Context) (err error) {
	if e.checkout = e.Outside.Checkout; e.checkout == "" {
		if e.checkout, err = e.Run.Checkout(); err != nil {
			return err
		}
	}
	options := workspace.RepoOptions(e.Run, e.team.Config)
	if e.repo != nil && options == e.repoOptions {
		return nil
	}
	e.closeRepo()
	e.repoOptions = options
	e.repo, err = repo.Open(ctx, e.checkout, options)
	return err
}

func (e *engine) closeRepo() {
	if e.repo != nil {
		_ = e.repo.Close() // it holds only files that it read
	}
}
