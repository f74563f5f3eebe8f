package check

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// Setup is how a config has workspaces set up. laneSetup runs as a check that may print nothing.
func Setup(config protocol.Config, shell workspace.Shell, logPath string) workspace.Setup {
	setup := workspace.Setup{Run: shell.Run, Copy: config.LaneCopy, CommandLine: config.LaneSetup, Confined: shell.Confined()}
	if config.LaneSetup == "" {
		return setup
	}
	setup.Command = func(ctx context.Context, dir string) error {
		result, err := Run(ctx, protocol.Check{Name: "laneSetup", Run: config.LaneSetup, Quiet: true}, dir, shell, logPath)
		if err == nil && !result.Passed {
			return SetupError(result)
		}
		return err
	}
	return setup
}

// SetupError is a laneSetup that has failed.
type SetupError protocol.CheckResult

func (e SetupError) Error() string {
	if Refusal(e.Problem) == "" {
		e.Problem += ". The user can mend it in .autodev/config.json, and confirm"
	}
	return fmt.Sprintf("laneSetup %s.\nFull log: %s\n\n%s", e.Problem, e.Log, words.Indent(e.Tail))
}
