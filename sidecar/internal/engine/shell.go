package engine

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/workspace"
)

// Shell starts a run's agents and checks. Their environment is the user's, with each set of variables in turn.
func (o Options) Shell(feed *journal.Feed, secrets *secret.Known, allowed protocol.Sandbox, variables ...map[string]string) workspace.Shell {
	set := map[string]string{protocol.EnvRunDir: o.Run.Dir}
	for _, more := range variables {
		maps.Copy(set, more)
	}
	env := slices.DeleteFunc(slices.Clone(o.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := set[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(set)) {
		env = append(env, name+"="+set[name])
	}
	refused := func(host string) { feed.Warn("The sandbox refused the host %.200q.", host) }
	return workspace.Shell{Run: o.Run, Secrets: secrets, Env: env, Allowed: allowed, Refused: refused, Warn: feed.Warn}
}

func (e *engine) shell(variables map[string]string) workspace.Shell {
	allowed := workspace.Allowing(e.team.Config, e.state.Granted.Plus(e.job.Granted))
	return e.Shell(e.Feed, e.ledger.Secrets, allowed, map[string]string{protocol.EnvStep: e.stepMark}, e.job.Workspace.Env, variables)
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
