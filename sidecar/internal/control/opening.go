package control

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
)

// Wish is what the user asks of `autodev run`.
type Wish struct {
	// Goal is empty to go on with the one in goal.md.
	Goal     string
	Worktree bool
	// Swarm gives the team a lead, if it has none.
	Swarm bool
}

// TidyGoal gives a goal the form that it has when read back from goal.md.
func TidyGoal(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n").Replace(text))
}

// Goal returns goal.md, confirmed or not.
func (r *Run) Goal() (protocol.GoalView, error) {
	files, err := r.Project.Files()
	return protocol.GoalView{Path: r.Project.GoalPath(), Text: TidyGoal(files[project.GoalFile])}, err
}

// Prepare says what it takes to grant a wish. It sets up a project that has no
// team and fills in an empty goal.md, but replaces nothing. Written is set even
// beside an error.
func (r *Run) Prepare(ctx context.Context, wish Wish) (opening protocol.StartPlan, err error) {
	written, err := r.furnish(ctx, wish)
	defer func() { opening.Written = written }()
	if err != nil {
		return opening, err
	}
	c, err := r.decide(wish)
	if err != nil || c.Kind == protocol.StartJoin || c.Kind == protocol.StartFinished {
		return c.StartPlan, err
	}
	proposal, err := r.ProposalFor(ctx, Intent{Afresh: c.Earlier != nil, Worktree: wish.Worktree})
	if err != nil {
		return opening, err
	}
	if proposal.Digest != c.onDisk {
		return opening, ErrEdited
	}
	if c.setsGoal {
		proposal.Digest, proposal.Team.Goal = c.proposed, c.Goal
		proposal.Edits = slices.DeleteFunc(proposal.Edits, func(edit protocol.Edit) bool {
			return edit.Path == project.Folder+"/"+project.GoalFile
		})
	}
	if c.Proposal = &proposal; c.Earlier != nil {
		c.Earlier.Worktree, _ = r.WorktreeFate(ctx) // archiving says what became of it in any case
	}
	if c.Kind == protocol.StartConfirm {
		// Nobody should read and accept a team only to hear that it cannot start.
		err = r.CheckAgents(ctx, proposal.Team)
	}
	return c.StartPlan, err
}

// Accept carries out the opening with this digest, short of the start. It
// returns what it archived, if anything, even beside an error.
func (r *Run) Accept(ctx context.Context, wish Wish, digest string) (archived *protocol.ArchiveResult, err error) {
	if err := r.Authorize(); err != nil {
		return nil, err
	}
	c, err := r.decide(wish)
	switch {
	case err != nil, c.Kind == protocol.StartJoin:
		return nil, err
	case c.Digest != digest:
		return nil, ErrEdited
	case c.Earlier != nil:
		result, err := r.NewRun(ctx)
		if err != nil {
			return nil, err
		}
		archived = &result
	}
	// Before the team is confirmed, so that no start can take the run into the user's checkout meanwhile.
	if wish.Worktree && c.Kind != protocol.StartFinished {
		err = r.UseWorktree(ctx)
	}
	if err == nil && wish.Swarm {
		err = r.ChooseSwarm(true)
	}
	if err == nil && c.setsGoal {
		err = r.SetGoal(c.Goal)
	}
	if err == nil && c.Kind == protocol.StartConfirm {
		err = r.Confirm(c.proposed)
	}
	return archived, err
}

// Pursue is Accept, then PauseAt unless until is empty, then Start.
func (r *Run) Pursue(ctx context.Context, wish Wish, digest, until string) (_ protocol.StartResult, err error) {
	var deadline time.Time
	if until != "" {
		deadline, err = ParseUntil(until, time.Now())
	}
	if err == nil {
		_, err = r.Accept(ctx, wish, digest)
	}
	if err == nil && until != "" {
		_, err = r.PauseAt(ctx, deadline)
	}
	if err != nil {
		return protocol.StartResult{}, err
	}
	return r.Start(ctx)
}

// furnish writes what a stopped run's project lacks.
func (r *Run) furnish(ctx context.Context, wish Wish) (written []string, err error) {
	if len(wish.Goal) > protocol.MaxGoalBytes {
		return nil, fmt.Errorf("the goal has %d bytes, over the limit of %s; put long material in a file and name the file", len(wish.Goal), words.Size(protocol.MaxGoalBytes))
	}
	if view, err := r.Status(); err != nil || view.Alive {
		return nil, err
	}
	if err := r.Authorize(); err != nil {
		return nil, err
	}
	if !r.Project.SetUp() {
		if err := r.teamIsGone(); err != nil && TidyGoal(wish.Goal) == "" {
			return nil, err
		}
	}
	// A swarm may add to the config, and one begun for that alone would lack the project's tests.
	if !r.Project.SetUp() || wish.Swarm {
		result, err := r.Init(ctx)
		if written = result.Written; err != nil {
			return written, err
		}
	}
	if wish.Swarm {
		more, err := r.furnishSwarm()
		written = append(written, slices.DeleteFunc(more, func(file string) bool { return slices.Contains(written, file) })...)
		if err != nil {
			return written, err
		}
	}
	if goal, err := r.Goal(); err != nil || goal.Text != "" || TidyGoal(wish.Goal) == "" {
		return written, err
	}
	return written, r.SetGoal(TidyGoal(wish.Goal))
}

// course is an opening less its proposal, which is slow to make.
type course struct {
	protocol.StartPlan
	// setsGoal means that Goal takes the place of the one in goal.md.
	setsGoal bool
	// onDisk and proposed are the digests of .autodev/ before and after that.
	onDisk, proposed string
}

func (r *Run) decide(wish Wish) (c course, err error) {
	view, viewErr := r.Status()
	confirmed, err := r.confirmed()
	if err := errors.Join(viewErr, err); err != nil {
		return c, err
	}
	goal, pursued := TidyGoal(wish.Goal), TidyGoal(confirmed[project.GoalFile])
	cannotMove := wish.Worktree && view.Run != "" && view.Worktree == nil
	if view.Alive {
		if goal != "" && goal != pursued {
			return c, errors.New("a run is already going, with another goal: " + view.Goal +
				"\n`autodev run` watches it, `autodev send TEXT` adds to it, and `autodev stop` makes way for a new one")
		}
		if cannotMove {
			return c, ErrInPlace
		}
		c.Kind, c.Goal = protocol.StartJoin, pursued
		return c, nil
	}

	files, err := r.Project.Files()
	if err != nil {
		return c, err
	}
	written := TidyGoal(files[project.GoalFile])
	c.Kind, c.Goal, c.onDisk = protocol.StartConfirm, written, files.Digest()
	switch {
	case written == "":
		return c, ErrNoGoal
	case goal == "" && finished(view) && written == pursued:
		c.Kind = protocol.StartFinished
	case finished(view), goal != "" && view.Run != "" && goal != pursued:
		c.setsGoal, c.Earlier = true, &view
	case cannotMove:
		return c, ErrInPlace
	case goal != "" && goal != written:
		c.setsGoal = true
	case maps.Equal(files, confirmed):
		c.Kind = protocol.StartReady
	}
	if c.setsGoal {
		if goal != "" {
			c.Goal = goal
		}
		if c.Goal != written && (c.Earlier == nil || written != pursued) {
			c.ReplacedGoal = r.Project.ReplacedGoalPath(files[project.GoalFile])
		}
		files[project.GoalFile] = project.GoalAsWritten(c.Goal)
	}
	archives := ""
	if c.Earlier != nil {
		archives = view.Run
	}
	c.proposed = files.Digest()
	c.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %t", c.proposed, archives, wish.Worktree)))
	return c, nil
}
