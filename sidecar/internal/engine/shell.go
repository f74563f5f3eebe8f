package engine

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/workspace"
)

// RefusedHost is the format in which the feed tells of one.
const RefusedHost = "The sandbox refused the host %.200q."

// shell starts the run's agents and checks.
func (e *engine) shell(variables map[string]string) workspace.Shell {
	return workspace.Shell{
		Run: e.Run, Secrets: e.ledger.Secrets, Env: e.environment(variables), Allowed: workspace.Allowing(e.team.Config, e.state.Granted.Plus(e.job.Granted)),
		Refused: func(host string) { e.warn(RefusedHost, host) }, Warn: e.warn,
	}
}

func (e *engine) confined() bool { return e.shell(nil).Confined() }

// confinement is the policy for the turn's agent, less what its own program needs. It is nil if the sandbox is off.
func (t *turn) confinement(ctx context.Context, shell workspace.Shell, readDirs []string, server *tools.Server) *sandbox.Policy {
	shell.Independent = t.independent()
	policy := shell.Policy(ctx, t.place.dir, true)
	if policy != nil {
		policy.Sandbox = policy.Plus(protocol.Sandbox{Read: readDirs}).Plus(server.Needs(t.Bin))
		if t.place.private != "" {
			policy.Write = append(policy.Write, t.place.private)
		}
	}
	return policy
}

// environment is the user's, with variables set and the mark of this run.
func (e *engine) environment(variables map[string]string) []string {
	set := map[string]string{protocol.EnvRunDir: e.Run.Dir, protocol.EnvStep: e.stepMark}
	maps.Copy(set, e.job.Workspace.Env)
	maps.Copy(set, variables)
	env := slices.DeleteFunc(slices.Clone(e.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := set[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(set)) {
		env = append(env, name+"="+set[name])
	}
	return env
}

// variables tell an agent who it is, and add the way to its tools.
func (t *turn) variables(toTools map[string]string) (map[string]string, error) {
	variables := map[string]string{
		protocol.EnvBin:         t.Bin,
		protocol.EnvParticipant: t.launch.Name,
		protocol.EnvRole:        string(t.role.Name),
		protocol.EnvModel:       t.settings.Model,
		protocol.EnvEffort:      t.settings.Effort,
		protocol.EnvAccount:     t.launch.Account,
	}
	maps.Copy(variables, toTools)
	if t.settings.Writes || t.job.Workspace.Env[protocol.EnvPort] != "" {
		return variables, nil
	}
	port, _, err := new(proc.Ports).Take() // for a server in its copy
	variables[protocol.EnvPort] = strconv.Itoa(port)
	return variables, err
}
