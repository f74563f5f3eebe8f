package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/tend"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

var errEdited = fmt.Errorf("the goals or the team are no longer as you were shown them, so nothing was queued; add it again%.0w", control.ErrEdited)

// Wish is what the user asks of `autodev add`.
type Wish struct {
	Goal, Label string
	// After is any part of the id of the run to wait for, and build on.
	After string
	// Swarm is nil if the user did not say.
	Swarm *bool
	// Until is when the whole queue is to pause. Zero leaves that as it is.
	Until time.Time
	PR    bool
}

// Plan is what it takes to grant a Wish.
type Plan struct {
	protocol.AddPlan
	swarm *bool
	// team is the very files that the plan shows.
	team project.Files
}

// Prepare sets up a project that has no team, and fetches the issues that a wish names. Written is set even beside an error.
func Prepare(ctx context.Context, run *control.Run, wish Wish) (plan Plan, err error) {
	if run = run.Current(); run.Demo {
		return plan, control.ErrDemo
	}
	wish.Goal = setup.TidyGoal(wish.Goal)
	if err := cmp.Or(run.Authorize(), setup.CheckGoalSize(wish.Goal), wish.vet(), run.VetFolder(ctx)); err != nil {
		return plan, err
	}
	plan.swarm, plan.Until = wish.Swarm, protocol.At(wish.Until)
	if plan.After, err = earlierID(run, wish); err != nil {
		return plan, err
	}
	if plan.Written, err = setup.WriteTeam(ctx, run, wish.Swarm != nil && *wish.Swarm); err != nil {
		return plan, err
	}
	if plan.Goals, err = goalsOf(ctx, run, wish); err != nil {
		return plan, err
	}
	if err := plan.propose(ctx, run); err != nil {
		return plan, err
	}
	if team := plan.Proposal.Team; wish.PR && leads(team) && team.Config.MergeVia == protocol.MergePR {
		return plan, errors.New(`with "mergeVia": "pr", a swarm opens a pull request for each task; leave out --pr, or change that key`)
	}
	if plan.After != "" || wish.PR {
		plan.Proposal.Seed = nil // It does not begin from the user's files.
	}
	seen := fmt.Appendf(nil, "%q %q %t", plan.Proposal.Digest, plan.After, leads(plan.Proposal.Team))
	plan.Asks = plan.NewTeam || plan.Proposal.Confinement.Unanswered
	for _, goal := range plan.Goals {
		seen = fmt.Appendf(seen, " %q %+v", goal.Text, goal.Pull)
		plan.Asks = plan.Asks || goal.Pull != nil || goal.Text != wish.Goal
	}
	plan.Digest = words.Digest(string(seen))
	// Nobody should read and accept a team, or go to bed, only to hear that it cannot start.
	return plan, run.MachineFor(plan.Proposal.Team, !plan.NewTeam).Check(ctx)
}

func (w Wish) vet() error {
	switch {
	case w.Goal == "" && w.Label == "":
		return errors.New(`the goal is empty; give one as in: autodev add "fix the failing tests"`)
	case w.Goal != "" && w.Label != "":
		return errors.New("give a goal or a label, not both")
	case !utf8.ValidString(w.Goal) || strings.ContainsRune(w.Goal, 0):
		return errors.New("the goal is not UTF-8 text; if it comes from a file, save that as UTF-8")
	}
	return nil
}

// propose compares the team with the one that the user confirmed last, for any run.
func (p *Plan) propose(ctx context.Context, run *control.Run) error {
	queue, err := runs.ReadQueue(run.Project)
	if err != nil {
		return err
	}
	last := lastConfirmed(run, queue)
	confirmed, err := last.ConfirmedFiles()
	if err != nil {
		return err
	}
	if p.Proposal, p.team, err = setup.ProposeAdded(ctx, run, p.swarm, confirmed); err != nil {
		return err
	}
	agreed, _ := last.TeamIn(confirmed) // One that cannot be read has been edited.
	p.NewTeam = len(p.Proposal.Edits) > 0 || leads(p.Proposal.Team) && !leads(agreed)
	return nil
}

func leads(team protocol.Team) bool {
	_, led := team.Leader()
	return led
}

// earlierID is the whole id of the run that a wish is to come after.
func earlierID(run *control.Run, wish Wish) (string, error) {
	if wish.After == "" {
		return "", nil
	}
	earlier, err := run.Named(wish.After)
	if err != nil {
		return "", err
	}
	e := read(earlier)
	switch {
	case earlier.Ended() && !e.isFinished():
		return "", fmt.Errorf("the run %s was archived before it completed, so nothing can wait for it", e.id())
	case wish.PR && e.order.Pull == nil:
		return "", fmt.Errorf("the run %s has no pull request to stack this one on, and may hold your unfinished work; leave out --pr or --after", e.id())
	}
	return e.id(), nil
}

// goalsOf leaves out those of a label's issues that the queue has already.
func goalsOf(ctx context.Context, run *control.Run, wish Wish) (goals []protocol.GoalToAdd, err error) {
	if goals, err = tend.Goals(ctx, run, wish.Goal, wish.Label, wish.PR); err != nil || wish.Label == "" {
		return goals, err
	}
	s, err := survey(run)
	goals = slices.DeleteFunc(goals, func(goal protocol.GoalToAdd) bool {
		return s.any(func(e entry) bool { return !e.standing.Dropped && e.pursues(goal) })
	})
	if err == nil && len(goals) == 0 {
		err = fmt.Errorf("every open issue with the label %q has a run already; `autodev runs` lists them", wish.Label)
	}
	return goals, err
}

func (e entry) pursues(goal protocol.GoalToAdd) bool {
	if its := e.order.Pull; its != nil && goal.Pull != nil && its.Issue != "" {
		return its.Issue == goal.Pull.Issue
	}
	return setup.ConfirmedGoal(e.run) == goal.Text
}

// ParseUntil is zero for no text.
func ParseUntil(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	return setup.ParseUntil(text, time.Now())
}
