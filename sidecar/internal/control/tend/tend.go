// Package tend takes an added run from an issue to a green pull request. A step looks at the run
// and the forge, lets decide say what follows, stores that, and only then acts. It calls no model:
// news goes to the run as a post by the system, which quotes the forge as data.
package tend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

const (
	// stepPatience keeps a remote that hangs from holding up the queue for good.
	stepPatience = 10 * time.Minute
	// longestRetry is the longest wait after a failure, and how long one lasts before the user is told.
	longestRetry = 15 * time.Minute
)

// Tender tends any number of pull requests. It holds each forge's token, and what makes its requests conditional.
type Tender struct {
	// Alert tells the user.
	Alert func(runs.Run, protocol.Alert)

	forges sync.Map
}

// step is one call of Step.
type step struct {
	*Tender
	order  protocol.Order
	pull   protocol.PullOrder
	run    *control.Run
	team   protocol.Team
	stored tending
	state  *rules.State

	// These are set by connect.
	repo       forge.Repo
	git        gitcli.Git
	into, from forge.Branches
}

func (d *Tender) newStep(run *control.Run) (*step, error) {
	order, err := run.Order()
	if err != nil || order.Pull == nil {
		return nil, err
	}
	team, teamErr := run.ConfirmedTeam()
	stored, err := load(run.Run)
	return &step{Tender: d, order: order, pull: *order.Pull, run: run, team: team, stored: stored}, cmp.Or(teamErr, err)
}

func (s *step) connect(ctx context.Context) (err error) {
	if s.repo.Site != nil {
		return nil
	}
	site, known := s.forges.Load(s.pull.Into.Site)
	if !known {
		if site, err = forge.Connect(ctx, s.pull.Into.Site, s.run.Env); err != nil {
			return err
		}
		s.forges.Store(s.pull.Into.Site, site)
	}
	s.git = gitcli.Git{Dir: s.run.Project.Root}
	if top, err := gitcli.Top(ctx, s.git.Dir); err == nil { // Or else the next command says what is wrong.
		s.git = top
	}
	s.repo, s.git = site.(*forge.Site).Repo(s.pull.Into.Name), s.git.AsSent()
	s.into, s.from = s.repo.Branches(s.pull.Into, s.git), s.repo.Branches(s.pull.From, s.git)
	return nil
}

// Step does all that is due for a run's pull request. It is to be called whenever the run's status
// changes, and at again, unless that is zero. wants, if there is one, reopens the run. What goes wrong
// at the forge is no error: the pull request's Reason has it, and it is tried again.
func (d *Tender) Step(ctx context.Context, run *control.Run) (again time.Time, wants func(context.Context) error, err error) {
	s, err := d.newStep(run)
	if err != nil || s == nil || s.stored.State.Over() {
		return again, nil, err
	}
	if time.Now().Before(s.stored.NotBefore.Time) {
		return s.stored.NotBefore.Time, nil, nil
	}
	bounded, cancel := context.WithTimeout(ctx, stepPatience)
	defer cancel()
	if wants, err = s.advance(bounded); ctx.Err() != nil {
		return again, nil, ctx.Err()
	} else if err != nil && !errors.Is(err, review.ErrReopened) {
		again, err = s.noteFailure(err)
		return again, nil, err
	}
	if t := s.stored; !t.State.Over() && (t.Number != 0 || wants != nil) {
		again = time.Now().Add(pollInterval(s.team.Config))
	}
	return again, wants, nil
}

// advance makes moves until there is nothing to do but wait.
func (s *step) advance(ctx context.Context) (wants func(context.Context) error, err error) {
	for {
		f, err := s.look(ctx, s.stored)
		if err != nil {
			return nil, err
		}
		// A look can be slow, and a drop meanwhile takes back the approval to push.
		if standing, err := s.run.Standing(); err != nil || standing.Dropped {
			return nil, err
		}
		t := s.stored
		next := t.decide(f)
		if next.kind != toRest && next.kind != toReopen {
			if err := s.store(t); err != nil {
				return nil, err
			}
			if next, err = s.make(ctx, &t, next, f); err != nil {
				return nil, err
			}
		}
		if next.kind == toRest || next.kind == toReopen {
			t.FailingSince, t.NotBefore = protocol.Time{}, protocol.Time{}
			if t.State == protocol.PullMerged {
				if err := review.RetireMerged(ctx, s.run, t.Done); err != nil {
					slog.Warn("the worktree of a merged pull request is kept", "run", s.run.AddedID(), "error", err)
				}
			}
			return s.reopener(t, next), s.settle(t, next.alerts)
		}
		if err := s.store(t); err != nil {
			return nil, err
		}
	}
}

// store writes nothing if nothing has changed, so that a look with no news wakes no one.
func (s *step) store(t tending) error {
	if len(t.Replies) == 0 {
		t.Replies = nil
	}
	if reflect.DeepEqual(t, s.stored) {
		return nil
	}
	s.stored = t
	return journal.Store(s.run.PullPath(), t)
}

// settle stores where things stand, and alerts the user to each outcome once.
func (s *step) settle(t tending, alerts bool) error {
	outcome := words.Digest(t.Head + t.Reason)
	if alerts = alerts && !slices.Contains(t.Told, outcome); alerts {
		t.Told = append(slices.Clip(t.Told), outcome)
	}
	if err := s.store(t); err != nil || !alerts {
		return err
	}
	s.Alert(s.run.Run, protocol.Alert{Kind: protocol.AlertPull, Status: s.state.Status, Text: strings.TrimSpace(t.Reason + " " + t.URL)})
	return nil
}

// noteFailure notes a step that failed, and says when to try again.
func (s *step) noteFailure(cause error) (again time.Time, err error) {
	t, now := s.stored, time.Now()
	if wait, ok := errors.AsType[*forge.WaitError](cause); ok {
		t.NotBefore = protocol.At(wait.Until)
		return wait.Until, s.store(t)
	}
	if s.state == nil {
		return again, cause
	}
	if errors.Is(cause, forge.ErrLogin) {
		s.forges.Delete(s.pull.Into.Site) // The user may log in again.
	}
	t.FailingSince = cmp.Or(t.FailingSince, protocol.At(now))
	lasted := now.Sub(t.FailingSince.Time)
	if lasted >= tendingTime(s.team.Config) {
		t.rest(protocol.PullLeft, "AutoDev has given up, as this kept failing: %s", words.Cut(cause.Error(), 400))
		return again, s.settle(t, true)
	}
	lasting := lasted >= longestRetry || errors.Is(cause, forge.ErrLogin) || errors.Is(cause, forge.ErrRefused)
	alerts := lasting && t.State != protocol.PullBlocked
	if t.Reason = fmt.Sprintf("AutoDev will try again, as this failed: %s", words.Cut(cause.Error(), 400)); lasting {
		t.State = protocol.PullBlocked
	}
	return now.Add(max(min(lasted, longestRetry), pollInterval(s.team.Config))), s.settle(t, alerts)
}
