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

// window is the part of a numbered log that the flags ask for.
type window struct {
	cmd         *cobra.Command
	follow      bool
	after, last int64
	lane        string
}

func (w *window) flags(cmd *cobra.Command) *cobra.Command {
	w.cmd = cmd
	cmd.Flags().BoolVarP(&w.follow, "follow", "f", false, "keep printing as more arrives, until Ctrl-C")
	cmd.Flags().Int64Var(&w.after, "after", 0, "start after the one numbered `SEQ`")
	cmd.Flags().Int64Var(&w.last, "last", 0, "start with the last `N`")
	cmd.Flags().StringVar(&w.lane, "lane", "", "print that of the lane with the task `TASK`")
	return cmd
}

// start is the seq after which to print, in a log that ends at newest.
func (w *window) start(newest func() (int64, error)) (int64, error) {
	if w.after < 0 || w.last < 0 {
		return 0, usagef("--after and --last take a number that is not negative")
	}
	if !w.cmd.Flags().Changed("last") {
		return w.after, nil
	}
	seq, err := newest()
	return max(w.after, seq-w.last), err
}

func newThreadCommand(a *app) *cobra.Command {
	var w window
	return w.flags(a.jsonFlag(&cobra.Command{
		Use:     "thread",
		GroupID: groupWatch,
		Short:   "Print the posts",
		Example: "  autodev thread --last 5\n  autodev thread --follow --json",
		Args:    takes(0, 0),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			logs, err := follow.Open(ctx, run, w.lane)
			if err != nil {
				return err
			}
			after, err := w.start(logs.LastPost)
			if err != nil {
				return err
			}
			each := a.printer.Post
			if a.json {
				each = func(post protocol.Post) error { return a.printJSON(post) }
			}
			if w.follow {
				return logs.FollowPosts(ctx, after, each)
			}
			_, err = logs.EachPost(after, each)
			return err
		}),
	}))
}

func newFeedCommand(a *app) *cobra.Command {
	var w window
	return w.flags(a.jsonFlag(&cobra.Command{
		Use:     "feed",
		GroupID: groupWatch,
		Short:   "Print what the agents did: reasoning, tool calls, checks",
		Example: "  autodev feed --last 50\n  autodev feed --follow",
		Args:    takes(0, 0),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			logs, err := follow.Open(ctx, run, w.lane)
			if err != nil {
				return err
			}
			after, err := w.start(logs.LastEvent)
			if err != nil {
				return err
			}
			each := a.printer.Event
			if a.json {
				each = func(event protocol.Event) error { return a.printJSON(event) }
			}
			if w.follow {
				return logs.FollowEvents(ctx, after, each)
			}
			_, err = logs.EachEvent(after, each)
			return err
		}),
	}))
}

func newMemoryCommand(a *app) *cobra.Command {
	var forget string
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "memory",
		GroupID: groupWatch,
		Short:   "Print what the team has noted, for this run and for all",
		Example: "  autodev memory\n  autodev memory --forget m4k7q",
		Args:    takes(0, 0),
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			if forget != "" {
				if err := run.ForgetLasting(forget); err != nil {
					return err
				}
				a.say("Forgotten.")
			}
			memory, err := run.Memory()
			if err != nil {
				return err
			}
			return show(a, memory, func(memory protocol.MemoryView) {
				if memory.Text != "" && forget == "" {
					a.say("%s", strings.TrimSuffix(render.Safe(memory.Text), "\n"))
				}
			})
		}),
	})
	cmd.Flags().StringVar(&forget, "forget", "", "remove the lasting entry `ID`")
	return cmd
}
