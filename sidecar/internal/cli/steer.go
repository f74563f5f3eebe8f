package cli

import (
	"context"
	"errors"
	"strings"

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
		Use:   "send TEXT",
		Short: "Send the team a message, and start the run if it has stopped",
		Long: `Send the team a message. The speaker reads it at its next tool call; you are told if
it has to wait for the turn to end. A run that has stopped starts again. With - as
TEXT, the message is read from stdin.

--now ends the turn, keeps its files, and starts the next with the message. With no
TEXT, it does so for the messages that are queued. In a swarm it also ends the turns
of this machine's lanes, unless the message is --to the lead.`,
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
			return fitSynopsis(cmd, args)
		},
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			if len(args) == 0 {
				return a.showReceipt(run.SendNow(ctx, id))
			}
			text, err := a.text(args[0], protocol.MaxPostBytes)
			if err != nil {
				return err
			}
			return a.submit(ctx, run, protocol.Request{Kind: protocol.RequestMessage, Text: text, To: to, Now: now})
		}),
	}
	cmd.Flags().StringVar(&to, "to", "", "give the next turn to the participant `NAME`")
	cmd.Flags().BoolVar(&now, "now", false, "end the turn, keep its files, and start the next with the message")
	cmd.Flags().StringVar(&id, "id", "", "with --now, end the turn only if the message `ID` is still queued")
	return a.jsonFlag(cmd)
}

func newApproveCommand(a *app) *cobra.Command {
	request := protocol.Request{Kind: protocol.RequestApprove}
	cmd := a.givesVerdict(&request, &cobra.Command{
		Use:     "approve [ID]",
		Short:   "Approve the open gate, and go on",
		Long:    "Approve the open gate, and start the run. With an ID, no later gate can be approved by mistake.",
		Example: "  autodev approve\n  autodev approve g12 --for-run",
	})
	cmd.Flags().BoolVar(&request.ForRun, "for-run", false, "approve this exact action for the rest of the run")
	cmd.Flags().BoolVar(&request.Keep, "keep", false, "keep a grant for later runs, in .autodev/config.json")
	return cmd
}

func newDenyCommand(a *app) *cobra.Command {
	return a.givesVerdict(&protocol.Request{Kind: protocol.RequestDeny}, &cobra.Command{
		Use:     "deny [ID]",
		Short:   "Deny the open gate, and go on",
		Example: `  autodev deny --reason "open a pull request instead"`,
	})
}

// givesVerdict has a command submit a request about the gate that it names, or else the open one.
func (a *app) givesVerdict(request *protocol.Request, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
		// An empty id is a script's unset variable, and not "whichever is open".
		if request.Item = strings.Join(args, ""); len(args) > 0 && render.Line(request.Item) == "" {
			return usagef("the gate's id is empty; name it, or leave the argument out")
		}
		return a.submit(ctx, run, *request)
	})
	cmd.Flags().StringVar(&request.Text, "reason", "", "pass `TEXT` to the agent with the verdict")
	return a.jsonFlag(cmd)
}

func newAnswerCommand(a *app) *cobra.Command {
	var option int
	cmd := &cobra.Command{
		Use:   "answer ID [TEXT]",
		Short: "Answer a notice or a question",
		Long: `Answer a notice or a question that status lists. It starts a run that waits for
the answer, or has completed. With - as TEXT, the answer is read from stdin.`,
		Example: `  autodev answer n7 "the staging database is fine"
  autodev answer q9 --option 2`,
		Args: func(cmd *cobra.Command, args []string) error {
			if err := fitSynopsis(cmd, args); err != nil || cmd.Flags().Changed("option") != (len(args) == 2) {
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
			return a.submit(ctx, run, request)
		}),
	}
	cmd.Flags().IntVar(&option, "option", 0, "answer with option `N` of those that status lists")
	return a.jsonFlag(cmd)
}

func newNoticeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "notice",
		Short:   "List the open notices, dismiss one, or hold the browser tools for one",
		Example: "  autodev notice\n  autodev notice hold n7",
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			notices, err := run.Notices()
			return showList(a, notices, err, "No notice is open.", func(need protocol.Need) { a.print(a.printer.FormatNeed(need), "") })
		}),
	}
	submits := func(kind protocol.RequestKind) func(*cobra.Command, []string) error {
		return a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: kind, Item: args[0]}))
		})
	}
	cmd.AddCommand(a.jsonFlag(&cobra.Command{
		Use:     "dismiss ID",
		Short:   "Close a notice with no answer, and end its hold",
		Long:    "Close a notice with no answer, and end its hold. No agent is told, and nothing starts.",
		Example: "  autodev notice dismiss n7",
		RunE:    submits(protocol.RequestDismiss),
	}), a.jsonFlag(&cobra.Command{
		Use:     "hold ID",
		Short:   "Keep agents from the browser tools until you release them",
		Example: "  autodev notice hold n7",
		RunE:    submits(protocol.RequestHold),
	}), a.jsonFlag(&cobra.Command{
		Use:     "release ID",
		Short:   "End a notice's hold on the browser tools",
		Example: "  autodev notice release n7",
		RunE:    submits(protocol.RequestRelease),
	}))
	return a.jsonFlag(cmd)
}

// submit is for a request that may start the run.
func (a *app) submit(ctx context.Context, run *control.Run, request protocol.Request) error {
	a.busy(busyStarting)
	return a.showReceipt(run.Submit(ctx, request))
}

// showReceipt reports a request that was stored, even if the start after it failed.
func (a *app) showReceipt(receipt protocol.Receipt, err error) error {
	if receipt.Request.ID == "" {
		return err
	}
	return errors.Join(err, a.show(receipt, nil, func() { a.saySections(view.Received(receipt, a.printer.AddedID)) }))
}
