package cli

import (
	"context"
	"errors"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone"
	"autodev/sidecar/internal/control/view"
)

const maxTokenBytes = 1 << 10

func newPairCommand(a *app) *cobra.Command {
	var wanted protocol.PairParams
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Pair a phone, to get alerts and answer gates and questions on it",
		Long: `Pair a phone through an ntfy server, for all your projects. It shows a QR code, and ends
once you have answered a test notification. The phone may only deny gates, unless you say otherwise.`,
		Example: "  autodev notify setup\n  autodev notify setup --server https://ntfy.example.com --token - <token.txt --yes",
	}
	cmd.RunE = a.withRun(func(ctx context.Context, run *control.Run, _ []string) (err error) {
		if cmd.Flags().Changed("server") && render.Line(wanted.Server) == "" { // A script's unset variable must not mean the public server.
			return usagef("the server is empty; give its address, or leave --server out")
		}
		if wanted.Server, err = phone.ParseServer(wanted.Server); err != nil {
			return usagef("%v", err)
		}
		if wanted.Token, err = a.text(wanted.Token, maxTokenBytes); err != nil {
			return err
		}
		return a.pair(ctx, run, wanted, !cmd.Flags().Changed("approve"))
	})
	cmd.Flags().StringVar(&wanted.Server, "server", protocol.DefaultPhoneServer, "the `ADDRESS` of the ntfy server")
	cmd.Flags().StringVar(&wanted.Token, "token", "", "the server's access `TOKEN`, or - to read it from stdin")
	cmd.Flags().BoolVar(&wanted.Approves, "approve", false, "let the phone approve gates, and not only deny them")
	return a.jsonFlag(a.yesFlag(cmd))
}

func (a *app) pair(ctx context.Context, run *control.Run, wanted protocol.PairParams, asksIfApproves bool) error {
	now, err := phone.Look(ctx, run)
	if err == nil {
		err = a.agreeTo(ctx, view.Pair(now, wanted.Server))
	}
	if err == nil && asksIfApproves && !a.yes {
		err = a.ask(ctx, huh.NewConfirm().Title(view.MayApprove+"?").Value(&wanted.Approves))
	}
	if err != nil {
		return err
	}
	offer, err := a.offerPairing(ctx, run, wanted)
	if err != nil {
		return err
	}
	screen := view.Subscribe(offer.PhoneOffer)
	a.saySections(screen.Sections)
	a.busy(screen.Awaits.Label)
	paired, err := offer.Await(ctx, run)
	return a.show(paired, err, func() { a.print(render.Line(view.PhonePaired(paired.Phone))) })
}

// offerPairing asks for an access token once the server has wanted one.
func (a *app) offerPairing(ctx context.Context, run *control.Run, wanted protocol.PairParams) (*phone.Offer, error) {
	a.busy("Sending the test")
	offer, err := phone.Begin(ctx, run, wanted)
	if !errors.Is(err, phone.ErrNeedsToken) {
		return offer, err
	}
	if !a.interactive() {
		return nil, errors.New(err.Error() + "; pass it on stdin, with --token -")
	}
	if err := a.ask(ctx, huh.NewInput().Title("Access token").Description(err.Error()).EchoMode(huh.EchoModePassword).Value(&wanted.Token)); err != nil {
		return nil, err
	}
	return a.offerPairing(ctx, run, wanted)
}

func newUnpairCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "unpair",
		Short:   "Forget the phone, so that it gets nothing and its buttons do nothing",
		Example: "  autodev notify unpair",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			_, err := phone.Unpair(ctx, run)
			return a.tell(err, view.Unpaired)
		}),
	}
}
