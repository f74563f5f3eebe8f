//go:build unix

package power

import (
	"context"
	"fmt"
	"log/slog"

	"autodev/sidecar/internal/proc"
)

// StayAwake asks the system not to sleep until release is called or the caller
// dies. A system that cannot be asked, or refuses, is left as it is.
func StayAwake(why string) (release func()) {
	var holders []*proc.Child
	for _, inhibitor := range inhibitors(why) {
		// The hold lasts as long as cat, which ends when our end of its input closes.
		holder, err := proc.Start(proc.Spec{Argv: append(inhibitor, "cat"), Dir: "/"})
		if err != nil {
			continue
		}
		holders = append(holders, holder)
	}
	return func() {
		for _, holder := range holders {
			if code := holder.ExitCode(); code > 0 {
				slog.Info("the system refused to stay awake", "code", code, "output", holder.StderrTail())
			}
			_ = holder.Stdin.Close()
			holder.Close()
		}
	}
}

// Suspend puts the machine to sleep.
func Suspend(ctx context.Context) error {
	argv := suspender()
	answer, err := proc.Query(ctx, proc.Spec{Argv: argv, Dir: "/"})
	if err == nil && answer.ExitCode != 0 {
		err = fmt.Errorf("%s exited with code %d: %s", argv[0], answer.ExitCode, answer.StderrTail)
	}
	return err
}
