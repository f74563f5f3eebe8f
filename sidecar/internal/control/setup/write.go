// Package setup takes a project from nothing to a started run: it writes .autodev/,
// shows what confirming it would mean, and carries out `autodev run`.
package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/words"
)

// Init writes what .autodev/ lacks, with a team on the agent programs that it finds.
func Init(ctx context.Context, run *control.Run) (result protocol.InitResult, err error) {
	result.Written = []string{}
	var available []protocol.Provider
	if !run.Project.SetUp() {
		if available, err = run.Machine().Usable(ctx); err != nil {
			return result, err
		}
	}
	written, err := run.Project.Init(available)
	result.Written = append(result.Written, written...)
	return result, err
}

// TidyGoal gives a goal the form that it has when read back from goal.md.
func TidyGoal(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n").Replace(text))
}

// Goal returns goal.md, confirmed or not.
func Goal(run *control.Run) (protocol.GoalView, error) {
	files, err := run.Files()
	return protocol.GoalView{Path: run.Project.GoalPath(), Text: TidyGoal(files[project.GoalFile]), Confirmed: ConfirmedGoal(run)}, err
}

// ConfirmedGoal is the whole of the goal whose start is in the run's status.
func ConfirmedGoal(run *control.Run) string {
	files, _ := run.ConfirmedFiles() // the status says why they cannot be read
	return TidyGoal(files[project.GoalFile])
}

// SetGoal replaces goal.md. Like any edit, it counts once it is confirmed.
func SetGoal(run *control.Run, text string) error {
	if err := run.Authorize(); err != nil {
		return err
	}
	if run.AddedID() != "" {
		return control.ErrAdded
	}
	return run.Project.WriteGoal(text)
}

// CheckGoalSize refuses a goal that is too long to be given to every turn.
func CheckGoalSize(goal string) error {
	if len(goal) > protocol.MaxGoalBytes {
		return fmt.Errorf("the goal has %d bytes, over the limit of %s; put long material in a file and name the file", len(goal), words.Size(protocol.MaxGoalBytes))
	}
	return nil
}

// writeMissing writes what a stopped run's project lacks.
func writeMissing(ctx context.Context, run *control.Run, request Request) (written []string, err error) {
	view, err := run.Status()
	if err := cmp.Or(CheckGoalSize(request.Goal), err); err != nil || view.Alive || run.AddedID() != "" {
		return nil, err
	}
	ctx, unlock, err := run.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	wanted := TidyGoal(request.Goal)
	if !run.Project.SetUp() && wanted == "" {
		if err := run.TeamIsGone(); err != nil {
			return nil, err
		}
	}
	if written, err = WriteTeam(ctx, run, request.wantsSwarm()); err != nil {
		return written, err
	}
	if goal, err := Goal(run); err != nil || goal.Text != "" || wanted == "" {
		return written, err
	}
	return written, SetGoal(run, wanted)
}

// WriteTeam writes what the project lacks for a run or a swarm, but no goal.
func WriteTeam(ctx context.Context, run *control.Run, swarm bool) (written []string, err error) {
	// A swarm may add to the config, and one begun for that alone would lack the project's tests.
	if run.Project.SetUp() && !swarm {
		return nil, nil
	}
	ctx, unlock, err := run.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	result, err := Init(ctx, run)
	if err != nil || !swarm {
		return result.Written, err
	}
	more, err := writeSwarm(run)
	return append(result.Written, slices.DeleteFunc(more, func(file string) bool { return slices.Contains(result.Written, file) })...), err
}

// roomyPool is the lead's account, the deputy's, and two for lanes: with fewer, nothing runs in parallel.
const roomyPool = 4

// writeSwarm gives the team a lead, and proposes shareLeadAccount if its pool is
// small. Like any edit, none counts until it is confirmed.
func writeSwarm(run *control.Run) (written []string, err error) {
	files, err := run.Project.Files()
	team, parseErr := project.Parse(files)
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, err
	}
	if _, led := team.Leader(); !led {
		writer := max(slices.IndexFunc(team.Participants, func(p protocol.Participant) bool { return p.Writes }), 0)
		file, err := run.Project.AddLead(team.Participants[writer])
		if err != nil {
			return nil, err
		}
		written = append(written, file)
	}
	pool, poolErr := run.Machine().Pool(team)
	machine, err := settings.Read(run.Project.Home())
	if err := cmp.Or(poolErr, err); err != nil {
		return written, err
	}
	var config string
	// What a lane installs is carried only on one machine, and only with the lane's own commit.
	if len(machine.Board.Endpoints) > 0 || team.Config.MergeVia == protocol.MergePR {
		config, err = run.Project.ProposeSetup()
	}
	if err == nil && len(pool) < roomyPool {
		var shared string
		shared, err = run.Project.ProposeSharing()
		config = cmp.Or(config, shared)
	}
	if err == nil && config != "" {
		written = append(written, config)
	}
	return written, err
}
