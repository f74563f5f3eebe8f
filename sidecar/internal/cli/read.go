package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
)

func newThreadCommand(a *app) *cobra.Command {
	format := func(post protocol.Post) string { return a.printer.FormatPost(post) + "\n" }
	return printsLog(a, follow.Logs.Thread, format, &cobra.Command{
		Use:     "thread",
		Short:   "Print the posts",
		Example: "  autodev thread --last 5\n  autodev thread --follow --json",
	})
}

func newFeedCommand(a *app) *cobra.Command {
	return printsLog(a, follow.Logs.Feed, a.printer.FormatEvent, &cobra.Command{
		Use:     "feed",
		Short:   "Print what the agents did: reasoning, tool calls, checks",
		Example: "  autodev feed --last 50\n  autodev feed --follow",
	})
}

// printsLog has a command print the part of a log that its flags ask for.
func printsLog[T any](a *app, logOf func(follow.Logs) follow.Log[T], format func(T) string, cmd *cobra.Command) *cobra.Command {
	follows := cmd.Flags().BoolP("follow", "f", false, "keep printing as more arrives, until Ctrl-C")
	after := cmd.Flags().Int64("after", 0, "start after the one numbered `SEQ`")
	last := cmd.Flags().Int64("last", 0, "start with the last `N`")
	lane := cmd.Flags().String("lane", "", "print that of the lane with the task `TASK`")
	each := func(record T) error {
		if a.json {
			return a.printJSON(record)
		}
		return a.printer.Print(format(record))
	}
	cmd.RunE = a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
		logs, err := follow.Open(ctx, run, *lane)
		if err != nil {
			return err
		}
		if *after < 0 || *last < 0 {
			return usagef("--after and --last take a number that is not negative")
		}
		log := logOf(logs)
		if cmd.Flags().Changed("last") {
			newest, err := log.Last()
			if err != nil {
				return err
			}
			*after = max(*after, newest-*last)
		}
		if *follows {
			return log.Follow(ctx, *after, each)
		}
		_, err = log.Each(*after, each)
		return err
	})
	return a.jsonFlag(cmd)
}

func newMemoryCommand(a *app) *cobra.Command {
	var forget string
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "memory",
		Short:   "Print what the team has noted, for this run and for all",
		Example: "  autodev memory\n  autodev memory --forget m4k7q",
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			if forget != "" {
				if err := run.ForgetLasting(forget); err != nil {
					return err
				}
				a.say("Forgotten.")
			}
			memory, err := run.Memory()
			return a.show(memory, err, func() {
				if memory.Text != "" && forget == "" {
					a.print(strings.TrimSuffix(render.Safe(memory.Text), "\n"))
				}
			})
		}),
	})
	cmd.Flags().StringVar(&forget, "forget", "", "remove the lasting entry `ID`")
	return cmd
}
