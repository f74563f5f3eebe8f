package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/view"
)

func newSendCommand(a *app) *cobra.Command {
	var to, id string
	var now bool
	cmd := &cobra.Command{
		Use:     "send TEXT",
		GroupID: groupSteer,
		Short:   "Send the team a message, and start the run if it has stopped",
		Long: `Send the team a message. The speaker reads it at its next tool call; you are told if
it has to wait for the turn to end. A run that has stopped starts again. With - as
TEXT, the message is read from stdin.

--now ends the turn, keeps its files, and starts the next with the message. With no
TEXT, it does so for the messages that are queued.`,
		Example: `  autodev send "keep the old API working"
  autodev send --to reviewer "look at the migration"
  autodev send --now "stop: that is the production database"
  go test ./... | autodev send -`,
		Args: func(cmd *cobra.Command, args []string) error {
			if now && to == "" && len(args) == 0 {
				return nil
			} else if id != "" {
				return usagef("--id names a queued message, so it goes with --now, and with no TEXT or --to")
			}
			return takes(1, 1)(cmd, args)
		},
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			if len(args) == 0 {
				return a.showReceipt(run.SendNow(ctx, id))
			}
			text, err := a.text(args[0], protocol.MaxPostBytes)
			if err != nil {
				return err
			}
			a.busy(busyStarting)
			return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: protocol.RequestMessage, Text: text, To: to, Now: now}))
		}),
	}
	cmd.Flags().StringVar(&to, "to", "", "give the next turn to the participant `NAME`")
	cmd.Flags().BoolVar(&now, "now", false, "end the turn, keep its files, and start the next with the message")
	cmd.Flags().StringVar(&id, "id", "", "with --now, end the turn only if the message `ID` is still queued")
	return a.jsonFlag(cmd)
}

func newApproveCommand(a *app) *cobra.Command {
	var reason string
	var forRun, keep bool
	cmd := &cobra.Command{
		Use:     "approve [ID]",
		GroupID: groupSteer,
		Short:   "Approve the open gate, and go on",
		Long:    "Approve the open gate, and start the run. With an ID, no later gate can be approved by mistake.",
		Example: "  autodev approve\n  autodev approve g12 --for-run",
		Args:    takes(0, 1),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			id, err := gateID(args)
			if err != nil {
				return err
			}
			a.busy(busyStarting)
			return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: protocol.RequestApprove, Item: id, Text: reason, ForRun: forRun, Keep: keep}))
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "pass `TEXT` to the agent with the verdict")
	cmd.Flags().BoolVar(&forRun, "for-run", false, "approve this exact action for the rest of the run")
	cmd.Flags().BoolVar(&keep, "keep", false, "keep a grant for later runs, in .autodev/config.json")
	return a.jsonFlag(cmd)
}

func newDenyCommand(a *app) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "deny [ID]",
		GroupID: groupSteer,
		Short:   "Deny the open gate, and go on",
		Example: `  autodev deny --reason "open a pull request instead"`,
		Args:    takes(0, 1),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			id, err := gateID(args)
			if err != nil {
				return err
			}
			a.busy(busyStarting)
			return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: protocol.RequestDeny, Item: id, Text: reason}))
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "pass `TEXT` to the agent with the verdict")
	return a.jsonFlag(cmd)
}

// gateID refuses an empty id, which is a script's unset variable and not "whichever is open".
func gateID(args []string) (string, error) {
	switch {
	case len(args) == 0:
		return "", nil
	case render.Line(args[0]) == "":
		return "", usagef("the gate's id is empty; name it, or leave the argument out")
	}
	return args[0], nil
}

func newAnswerCommand(a *app) *cobra.Command {
	var option int
	cmd := &cobra.Command{
		Use:     "answer ID [TEXT]",
		GroupID: groupSteer,
		Short:   "Answer a notice or a question",
		Long: `Answer a notice or a question that status lists. It starts a run that waits for
the answer, or has completed. With - as TEXT, the answer is read from stdin.`,
		Example: `  autodev answer n7 "the staging database is fine"
  autodev answer q9 --option 2`,
		Args: func(cmd *cobra.Command, args []string) error {
			if err := takes(1, 2)(cmd, args); err != nil || cmd.Flags().Changed("option") != (len(args) == 2) {
				return err
			}
			return errors.New("give the answer either as TEXT or with --option N")
		},
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) (err error) {
			request := protocol.Request{Kind: protocol.RequestAnswer, Item: args[0]}
			if len(args) == 2 {
				request.Text, err = a.text(args[1], protocol.MaxPostBytes)
			} else {
				request, err = run.Choice(args[0], option)
			}
			if err != nil {
				return err
			}
			a.busy(busyStarting)
			return a.showReceipt(run.Submit(ctx, request))
		}),
	}
	cmd.Flags().IntVar(&option, "option", 0, "answer with option `N` of those that status lists")
	return a.jsonFlag(cmd)
}

func newNoticeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "notice",
		GroupID: groupSteer,
		Short:   "List the open notices, dismiss one, or hold the browser tools for one",
		Example: "  autodev notice\n  autodev notice hold n7",
		Args:    takes(0, 0),
		RunE:    a.withRun(a.listNotices),
	}
	cmd.AddCommand(
		a.jsonFlag(&cobra.Command{
			Use:     "dismiss ID",
			Short:   "Close a notice with no answer, and end its hold",
			Long:    "Close a notice with no answer, and end its hold. No agent is told, and nothing starts.",
			Example: "  autodev notice dismiss n7",
			Args:    takes(1, 1),
			RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
				receipt, err := run.Submit(ctx, protocol.Request{Kind: protocol.RequestDismiss, Item: args[0]})
				if err != nil {
					return err
				}
				return show(a, receipt, func(receipt protocol.Receipt) { a.say("Dismissed %s.", receipt.Request.Item) })
			}),
		}),
		a.jsonFlag(&cobra.Command{
			Use:     "hold ID",
			Short:   "Keep agents from the browser tools until you release them",
			Example: "  autodev notice hold n7",
			Args:    takes(1, 1),
			RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
				return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: protocol.RequestHold, Item: args[0]}))
			}),
		}),
		a.jsonFlag(&cobra.Command{
			Use:     "release ID",
			Short:   "End a notice's hold on the browser tools",
			Example: "  autodev notice release n7",
			Args:    takes(1, 1),
			RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
				return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: protocol.RequestRelease, Item: args[0]}))
			}),
		}),
	)
	return a.jsonFlag(cmd)
}

func (a *app) listNotices(_ context.Context, run *control.Run, _ []string) error {
	notices, err := run.Notices()
	if err != nil {
		return err
	}
	return show(a, notices, func(notices []protocol.Need) {
		if len(notices) == 0 {
			a.say("No notice is open.")
		}
		for _, notice := range notices {
			a.sayNeed(notice)
		}
	})
}

// showReceipt reports a request that was stored, even if the start after it failed.
func (a *app) showReceipt(receipt protocol.Receipt, err error) error {
	if receipt.Request.ID == "" {
		return err
	}
	return errors.Join(err, show(a, receipt, func(receipt protocol.Receipt) {
		switch done := stored(receipt.Request); {
		case receipt.Launched:
			a.say("%s The run has started (pid %d).", done, receipt.PID)
		case receipt.PID != 0:
			a.say("%s %s", done, render.Line(view.WhenRead(receipt.Reach)))
			if receipt.Waits != "" {
				a.say("%s", render.SendNowHint(a.printer.OnRun(view.SendNowCommand)))
			}
		case receipt.InQueue:
			a.say("%s The run reads it when the queue starts it.", done)
		default:
			a.say("%s It waits in the inbox until you run %s.", done, render.Strong(receipt.Next))
		}
	}))
}

func stored(request protocol.Request) string {
	switch request.Kind {
	case protocol.RequestApprove:
		return fmt.Sprintf("Approved %s.", request.Item)
	case protocol.RequestDeny:
		return fmt.Sprintf("Denied %s.", request.Item)
	case protocol.RequestMessage:
		return "Message queued."
	default:
		return fmt.Sprintf("Recorded your %s for %s.", request.Kind, request.Item)
	}
}
