package cli

import (
	"context"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/daemon"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

func newWorkerCommand(a *app) *cobra.Command {
	worker := a.jsonFlag(&cobra.Command{
		Use:   "worker",
		Short: "Run lanes here for swarms that other machines begin",
		Long: `Offer this machine's accounts to the swarms on the board that its settings name, for the
repositories that you have allowed. Ctrl-C pushes what the lanes have, and leaves.`,
		Example: "  autodev worker allow\n  autodev worker",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			if err := run.Authorize(); err != nil {
				return err
			}
			ctx, stop := untilSignal(ctx, syscall.SIGHUP)
			defer stop()
			tell := func(news protocol.WorkerNews) { _ = a.show(news, nil, func() { a.sayNews(news) }) }
			return daemon.Work(ctx, run.Project.Home(), tell, func(guest runs.Run) error {
				// A watcher that was this process's child would be taken for an agent once the worker rejoins.
				_, err := run.At(guest).Detach(ctx, "the watcher was not launched", "watcher", "--wake")
				return err
			})
		}),
	})
	worker.AddCommand(a.noSandboxFlag(a.yesFlag(&cobra.Command{
		Use:     "allow",
		Short:   "Let the worker serve this clone's repository",
		Example: "  autodev worker allow\n  autodev -C ~/src/shop worker allow --yes",
		RunE:    a.withRun(a.allow),
	})), &cobra.Command{
		Use:     "disallow",
		Short:   "Stop the worker serving this clone's repository",
		Example: "  autodev worker disallow",
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			return a.tell(run.Machine().Disallow(), "%s is no longer allowed.", words.Exact(run.Project.Root))
		}),
	}, a.jsonFlag(&cobra.Command{
		Use:     "list",
		Short:   "List the repositories that are allowed",
		Example: "  autodev worker list",
		RunE: a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
			offering, err := run.Machine().Offering()
			return showList(a, append([]string{}, offering.Repos...), err, "No repository is allowed. Run `autodev worker allow` in a clone.",
				func(dir string) { a.print(words.Exact(dir)) })
		}),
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
	return a.tell(run.Machine().Allow(ctx), "Allowed %s. %s serves it.", words.Exact(run.Project.Root), render.Strong("autodev worker"))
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
	a.say("%s %s", news.TS.Local().Format(time.TimeOnly), words.Exact(text))
}
