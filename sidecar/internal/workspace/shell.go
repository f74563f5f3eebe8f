package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/sandbox/toolchains"
	"autodev/sidecar/internal/secret"
)

// Shell is how a run starts, in its workspaces, whatever an agent wrote or chose.
type Shell struct {
	Run runs.Run
	// Env is the whole environment, before the sandbox takes out its secrets.
	Env []string
	// Allowed is what the user has added to the sandbox's defaults.
	Allowed protocol.Sandbox
	// Refused, if set, is told of each host that the sandbox keeps a process from.
	Refused func(host string)
	// Warn, if set, is told of each path that the sandbox sets aside.
	Warn func(format string, args ...any)
	// Independent means that the agent speaks to no writer, so in a Copy it may use the caches that proofs are built in.
	Independent bool
	// Secrets are masked in what is kept of the output.
	Secrets *secret.Known
}

// Start runs a command line in dir, which it may write. Its stderr is in its stdout.
func (s Shell) Start(ctx context.Context, commandLine, dir string) (*proc.Child, error) {
	spec := proc.Spec{Argv: proc.Shell(commandLine), Dir: dir, Env: s.Environ(dir), MergeOutput: true}
	return sandbox.Start(spec, s.policy(ctx, dir, true, false))
}

// Environ is the environment of an agent or a check in dir, of which a sandbox takes out more.
func (s Shell) Environ(dir string) []string {
	return sandbox.WithoutForgeTokens(Environ(s.Env, dir), s.Allowed.Env)
}

// Policy confines an agent to the workspace that dir is in. A Copy can always be written. It is nil if the sandbox is off.
func (s Shell) Policy(ctx context.Context, dir string, writes bool) *sandbox.Policy {
	return s.policy(ctx, dir, writes, true)
}

func (s Shell) policy(ctx context.Context, dir string, writes, forAgent bool) *sandbox.Policy {
	if !s.Confined() {
		return nil
	}
	policy := sandbox.Policy{Sandbox: s.Allowed, Temp: s.Run.TempDir(), Refused: s.Refused, Warn: s.Warn, Hide: []string{s.Run.Project.Home()}}
	policy.Write, policy.Read, policy.Sockets = s.absolute(policy.Write), s.absolute(policy.Read), s.absolute(policy.Sockets)
	if port, err := strconv.Atoi(proc.Getenv(s.Env, protocol.EnvPort)); err == nil {
		policy.Serve = []int{port}
	}
	scratch, isCopy := s.copyThatHolds(dir)
	if isCopy {
		policy.Write = slices.DeleteFunc(policy.Write, scratch.isInOrigin)
	}
	tools := toolchains.Site{
		Env: Environ(s.Env, dir), Dir: dir, Allowed: policy.Sandbox,
		Caches: s.Run.CachesDir(), Unshared: s.Run.UnsharedIn(s.Run.CachesDir()), Settings: s.Run.ToolSettingsDir(),
	}
	if task := proc.Getenv(s.Env, protocol.EnvTask); task != "" {
		tools.Unshared = filepath.Join(s.Run.TaskCachesDir(), task)
	}
	policy = policy.With(sandbox.Credentials(s.Env)).With(profile.Closed(s.Env, s.Run.Project.Home(), dir))
	if isCopy {
		policy = scratch.confine(ctx, s, policy, tools, forAgent)
	} else {
		forTools := make(chan sandbox.Policy, 1)
		go func() { forTools <- tools.Policy() }() // while the other part waits for git
		policy = policy.With(s.inCheckout(ctx, dir, writes)).With(<-forTools)
	}
	return &policy
}

func (s Shell) inCheckout(ctx context.Context, dir string, writes bool) sandbox.Policy {
	checkout := checkoutPolicy(ctx, dir, proc.Home(s.Env))
	checkout.Read, checkout.Protect = s.origins(dir), append(checkout.Protect, s.othersRefs(ctx, dir)...)
	if !writes {
		checkout.Read, checkout.Protect, checkout.Write = append(checkout.Read, checkout.Write...), append(checkout.Protect, checkout.Write...), nil
	}
	return checkout
}

// origins lists the checkouts whose objects and files a workspace may borrow. It goes by
// the record beside the workspace, as an agent can write git's own account of that.
func (s Shell) origins(dir string) []string {
	all, worktrees := []string{s.Run.Project.Root}, disk.RealPathOr(s.Run.Project.WorktreesDir())
	if inside, err := filepath.Rel(worktrees, disk.RealPathOr(dir)); err == nil && filepath.IsLocal(inside) {
		name, _, _ := strings.Cut(inside, string(filepath.Separator))
		if r, _ := readRecord(filepath.Join(worktrees, name)); r.From != "" { // One that has none borrows nothing yet.
			all = append(all, r.From)
		}
	}
	return all
}

func (s Shell) absolute(paths []string) (all []string) {
	for _, path := range paths {
		all = append(all, s.Run.Project.RepoDir(path))
	}
	return all
}
