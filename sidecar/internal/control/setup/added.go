package setup

import (
	"context"
	"maps"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// WriteTeam writes what the project lacks for an added run, whose goal is not kept in goal.md.
func WriteTeam(ctx context.Context, run *control.Run, swarm bool) (written []string, err error) {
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

// ProposeAdded says what adding a run with the team in .autodev/ would mean, whatever
// its goal. confirmed are the terms that the user last agreed to, if any.
func ProposeAdded(ctx context.Context, run *control.Run, swarm *bool, confirmed project.Files) (protocol.Proposal, project.Files, error) {
	files, team, err := run.Current().TeamOnDisk()
	if err != nil {
		return protocol.Proposal{}, nil, err
	}
	confirmed, team.Goal = maps.Clone(confirmed), ""
	delete(confirmed, project.GoalFile)
	delete(files, project.GoalFile)
	unmade := run.At(runs.AddedAs(run.Project, runs.NewID()))
	proposal, err := describe(ctx, unmade, intent{worktree: true, swarm: swarm}, runs.AsChosen(team, swarm), files, confirmed)
	return proposal, files, err
}
