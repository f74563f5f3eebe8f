package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/view"
)

const modelFlagUsage = "also count the windows that limit only the model `NAME`"

func newCapacityCommand(a *app) *cobra.Command {
	var model string
	var caps []string
	var uncap bool
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "capacity [ACCOUNT]",
		Short:   "Show how much is left of each account, and when it resets",
		Long:    "Show how much is left of each account. It calls no model, and a reading is kept\nfor five minutes.",
		Example: "  autodev capacity\n  autodev capacity --cap @work1=8\n  autodev capacity --uncap",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			percents, err := capacity.ParseCaps(strings.Join(caps, ","))
			if err != nil {
				return usageError{err}
			}
			account := strings.Join(args, "")
			if uncap {
				err = run.Machine().LiftCaps(account)
			}
			if err == nil && len(percents) > 0 {
				err = run.Machine().SetCaps(percents)
			}
			if err != nil {
				return err
			}
			a.busy("Reading the accounts")
			capacities, err := run.Machine().Measure(ctx, account, model)
			return showList(a, capacities, err, noAccounts, func(c protocol.Capacity) {
				if c.Account != capacities[0].Account {
					a.say("")
				}
				a.print(render.Capacity(c, time.Now())...)
			})
		}),
	})
	cmd.Flags().StringVar(&model, "model", "", modelFlagUsage)
	cmd.Flags().StringArrayVar(&caps, "cap", nil, "for a drill, lower a reading for every run, as in `@work1=8`")
	cmd.Flags().BoolVar(&uncap, "uncap", false, "lift the cap of ACCOUNT, or every cap")
	cmd.AddCommand(newPickCommand(a), a.jsonFlag(&cobra.Command{
		Use:     "leases",
		Short:   "List who holds which account",
		Example: "  autodev capacity leases",
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			leases, err := run.Machine().Leases()
			return showList(a, leases, err, "No account is leased.", func(lease protocol.Lease) {
				a.say("%s slot %d: %s (pid %d), for %s", render.Strong("@"+render.Line(lease.Account)), lease.Slot,
					render.Line(lease.Holder), lease.PID, view.Duration(time.Since(lease.Since.Time)))
			})
		}),
	}))
	return cmd
}

func newPickCommand(a *app) *cobra.Command {
	var model string
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "pick",
		Short:   "Rank the accounts that could take work now, best first",
		Example: "  autodev capacity pick --model opus",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			a.busy("Reading the accounts")
			ranked, err := run.Machine().Rank(ctx, model)
			err = a.show(ranked, err, func() {
				for _, c := range ranked {
					a.print(render.CapacityLine(c))
				}
			})
			if err == nil && len(ranked) == 0 {
				return errors.New("no account in the pool has room; `autodev capacity` shows when each resets")
			}
			return err
		}),
	})
	cmd.Flags().StringVar(&model, "model", "", modelFlagUsage)
	return cmd
}
