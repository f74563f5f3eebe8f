package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/control/setup"
)

// The commands that are about one run, by their paths. Any other is about the
// project, or is a process of one run, and means the current run unless --run says.
var (
	readsRun   = []string{"", "status", "report", "proofs", "thread", "feed", "memory", "lanes", "lead", "notice", "checkpoints", "diff", "notify"}
	changesRun = []string{
		"send", "approve", "deny", "answer", "notice dismiss", "notice hold", "notice release", "lead handover", "lead takeover", "lead release",
		"start", "confirm", "pause", "resume", "stop", "branch", "restore", "merge",
	}
)

// meant returns the run that a command means, given the one that -C and --run name.
func (a *app) meant(cmd *cobra.Command, run *control.Run) (*control.Run, error) {
	path := strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()))
	changes := slices.Contains(changesRun, path)
	if a.runID != "" || !changes && !slices.Contains(readsRun, path) {
		return run, nil
	}
	switch path {
	case "start", "confirm": // They begin a run of the goal in goal.md.
		if goal, err := setup.Goal(run); err != nil || goal.Text != "" {
			return run, nil //nolint:nilerr // The command reports it.
		}
	case "merge": // A branch names an archived run.
		if cmd.Flags().NArg() > 0 {
			return run, nil
		}
	case "stop":
		if suspending := queue.Suspending(run); suspending != nil {
			return suspending, nil
		}
	}
	return queue.Meant(run, changes)
}
