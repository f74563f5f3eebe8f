package check

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// SetUp returns a function that runs laneSetup in a folder, as a check that may
// print nothing, or nil if there is no command.
func SetUp(command string, env []string, logPath string) func(ctx context.Context, dir string) error {
	if command == "" {
		return nil
	}
	return func(ctx context.Context, dir string) error {
		result, err := Run(ctx, protocol.Check{Name: "laneSetup", Run: command, Quiet: true}, dir, env, logPath)
		if err == nil && !result.Passed {
			err = fmt.Errorf("laneSetup %s. The user can mend it in .autodev/config.json, and confirm.\nFull log: %s\n\n%s", result.Problem, logPath, words.Indent(result.Tail))
		}
		return err
	}
}
