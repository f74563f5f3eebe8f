package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/workspace"
)

// hookCheck is how a repository's hook appears among the checks.
var hookCheck = protocol.Check{Name: "pre-commit hook", Run: workspace.HookCommand, Quiet: true}

// Commit is work that must pass a pre-commit hook. The hook runs in a copy,
// as it may stash, reset and rewrite files.
type Commit struct {
	Hook  protocol.Hook
	Copy  workspace.Copy
	Setup workspace.Setup
	// The work is what differs from the commit Base, in the files that Only names, if it is set.
	Base string
	Only func(path string) bool
}

// judgeCommit gives no result if there is nothing to commit.
func (p Pass) judgeCommit(ctx context.Context) ([]protocol.CheckResult, error) {
	c := p.Commit
	filesOnly := c.Setup
	filesOnly.Command = nil // what that makes is no part of the work, so it runs once the work is staged
	scratch, err := c.Copy.Make(ctx, filesOnly)
	defer c.Copy.Release()
	if err != nil {
		return nil, err
	}
	staged, err := scratch.Stage(ctx, c.Hook, c.Base, c.Only)
	if err != nil || len(staged.Paths) == 0 {
		return nil, err
	}
	p.emit(protocol.EventCheckStart, hookCheck.Name, c.Hook.Path)
	result := protocol.CheckResult{Name: hookCheck.Name, Log: p.Log("hook")}
	if fault := staged.SetUp(ctx, c.Setup); fault != nil { // the work may be why, so its author is told
		result.Problem, result.Tail = "could not run, as its copy of the work could not be set up", fault.Error()
		err = errors.Join(ctx.Err(), os.WriteFile(result.Log, []byte(result.Tail), 0o600))
	} else {
		result, err = runHook(ctx, staged, p.Shell, result.Log)
	}
	if err != nil {
		return nil, err
	}
	p.emit(protocol.EventCheckEnd, hookCheck.Name, outcome(result))
	return []protocol.CheckResult{result}, nil
}

// runHook fails work that the hook would rewrite, as a formatter does, and hands its author the changes.
func runHook(ctx context.Context, staged workspace.Staged, shell workspace.Shell, logPath string) (result protocol.CheckResult, err error) {
	// CI is not set, as many hooks do nothing under it. These would aim the hook at another repository.
	shell.Env = slices.DeleteFunc(slices.Clone(shell.Env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	once := func() (err error) {
		result, err = runWith(ctx, hookCheck, "", staged.Dir, shell, logPath)
		result.Problem = strings.TrimSuffix(result.Problem, timeoutHint) // a hook has no such setting
		return err
	}
	patch, err := staged.Rewrites(ctx, once)
	if err != nil || patch == "" {
		return result, err
	}
	if result.Passed {
		// A hook that stamps a time or a number would never be content.
		if again, err := staged.Rewrites(ctx, once); err != nil || again != "" {
			return result, err
		}
	}
	patchPath := strings.TrimSuffix(logPath, ".log") + ".patch"
	advice := fmt.Sprintf("rewrote files in its copy; `git apply` makes the same changes, given %s", patchPath)
	result.Passed, result.Problem = false, strings.TrimPrefix(result.Problem+", and "+advice, ", and ")
	return result, os.WriteFile(patchPath, []byte(patch), 0o600)
}
