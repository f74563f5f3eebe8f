package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/daemon"
	"autodev/sidecar/internal/runs"
)

func newWorkerCommand(a *app) *cobra.Command {
	worker := a.jsonFlag(&cobra.Command{
		Use:     "worker",
		GroupID: groupRun,
		Short:   "Run lanes here for swarms that other machines begin",
		Long: `Offer this machine's accounts to the swarms on the board that its settings name, for the
repositories that you have allowed. Ctrl-C pushes what the lanes have, and leaves.`,
		Example: "  autodev worker allow\n  autodev worker",
		Args:    takes(0, 0),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			if err := run.Authorize(); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			tell := func(news protocol.WorkerNews) { _ = show(a, news, a.sayNews) }
			return daemon.Work(ctx, run.Project.Home(), tell, func(guest runs.Run) error { return run.At(guest).WakeQueue(ctx) })
		}),
	})
	worker.AddCommand(a.noSandboxFlag(a.yesFlag(&cobra.Command{
		Use:     "allow",
		Short:   "Let the worker serve this clone's repository",
		Example: "  autodev worker allow\n  autodev -C ~/src/shop worker allow --yes",
		Args:    takes(0, 0),
		RunE:    a.withRun(a.allow),
	})), &cobra.Command{
		Use:     "disallow",
		Short:   "Stop the worker serving this clone's repository",
		Example: "  autodev worker disallow",
		Args:    takes(0, 0),
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			if err := run.Machine().Disallow(); err != nil {
				return err
			}
			a.say("%s is no longer allowed.", render.Exact(run.Project.Root))
			return nil
		}),
	}, a.jsonFlag(&cobra.Command{
		Use:     "list",
		Short:   "List the repositories that are allowed",
		Example: "  autodev worker list",
		Args:    takes(0, 0),
		RunE:    a.withRun(a.listAllowed),
	}))
	return worker
}

func (a *app) allow(ctx context.Context, run *control.Run, _ []string) error {
	if err := run.Machine().CheckAllowable(ctx); err != nil {
		return err
	}
	confinement := run.Confinement(nil)
	if err := a.askSandbox(ctx, run, &confinement); err != nil {
		return err
	}
	a.sayWrapped("Whoever can push to this clone's remote and write to the board will be able to run agents and " +
		"commands on this machine, with the goal, checks and gates that they confirmed, and to spend its accounts.")
	a.sayConfinement(confinement)
	if err := a.agree(ctx, "Allow this repository?"); err != nil {
		return err
	}
	if err := run.ChooseSandbox(ctx, a.noSandbox); err != nil {
		return err
	}
	if err := run.Machine().Allow(ctx); err != nil {
		return err
	}
	a.say("Allowed %s. %s serves it.", render.Exact(run.Project.Root), render.Strong("autodev worker"))
	return nil
}

func (a *app) listAllowed(_ context.Context, run *control.Run, _ []string) error {
	offering, err := run.Machine().Offering()
	if err != nil {
		return err
	}
	return show(a, append([]string{}, offering.Repos...), func(repos []string) {
		for _, dir := range repos {
			a.say("%s", render.Exact(dir))
		}
		if len(repos) == 0 {
			a.say("No repository is allowed. Run `autodev worker allow` in a clone.")
		}
	})
}

func (a *app) sayNews(news protocol.WorkerNews) {
	text := news.Text
	if news.Run != "" {
		verb := map[protocol.WorkerNewsKind]string{
			protocol.WorkerJoined: "Joined", protocol.WorkerLeft: "Left", protocol.WorkerCleared: "Cleared away",
			protocol.WorkerRefused: "Refused", protocol.WorkerFault: "Cannot serve",
		}[news.Kind]
		text = verb + " " + news.Project + " (" + news.Run + "). " + text
	}
	if news.Dir != "" {
		text += " Its checkout here is " + news.Dir
	}
	a.say("%s %s", news.TS.Local().Format(time.TimeOnly), render.Exact(text))
}
