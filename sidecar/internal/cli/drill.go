package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/scripted"
	"autodev/sidecar/internal/demo"
	"autodev/sidecar/internal/drill"
)

func newDrillCommand(a *app) *cobra.Command {
	var realAgents bool
	cmd := &cobra.Command{
		Use:   "drill",
		Short: "Prove that a swarm outlives its accounts, on a scratch project",
		Long: `Run a lead and three lanes on a scratch project. One lane's account is capped, so that
it hands off; then the lead's, so that it hands over. One lane asks another. The
evidence is kept, and the drill fails if any is missing.

The agents are scripted, unless --real has it spend your accounts. Its caps apply
to no other run.`,
		Example: "  autodev drill\n  autodev drill --real",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			return a.drill(ctx, run, realAgents)
		}),
	}
	cmd.Flags().BoolVar(&realAgents, "real", false, "use real agents, on your accounts")
	cmd.AddCommand(newDrillAgentCommand(a))
	return a.yesFlag(a.jsonFlag(cmd))
}

func (a *app) drill(ctx context.Context, run *control.Run, realAgents bool) (err error) {
	var accounts []protocol.Account
	if !realAgents {
		a.sayWrapped(render.Strong("AutoDev drill.") + " The agents and their accounts are scripted; the rest is real, in a scratch folder.")
	} else if accounts, err = a.agreeToSpend(ctx, run); err != nil {
		return err
	}
	a.say("")
	// A closed terminal or pipe must stop the run too.
	ctx, cancel := untilSignal(ctx, syscall.SIGHUP, syscall.SIGPIPE)
	defer cancel()
	result, err := scripted.Drill(ctx, run, accounts, func(mark protocol.Mark) {
		row := fmt.Sprintf("%s  %-8s  %-8s  ", render.Faint(mark.TS.Local().Format(time.TimeOnly)), render.Line(cmp.Or(mark.Task, protocol.Lead)), mark.Kind)
		a.print(a.printer.Hang(row, fmt.Sprintf("%30s", ""), render.Line(mark.Text)))
	})
	switch err := a.show(result, err, func() { a.sayDrill(result) }); {
	case err != nil || result.Passed:
		return err
	case ctx.Err() != nil:
		return exitCode(exitInterrupted)
	}
	return exitCode(exitFailure)
}

func (a *app) agreeToSpend(ctx context.Context, run *control.Run) ([]protocol.Account, error) {
	accounts, err := scripted.DrillAccounts(ctx, run)
	if err != nil {
		return nil, err
	}
	a.sayWrapped(render.Strong("AutoDev drill.") + " Real agents will take some 25 short turns in a scratch folder, on these accounts:\n")
	for _, account := range accounts {
		a.say("  @%s (%s)", render.Line(account.Name), account.Provider)
	}
	if len(accounts) < drill.FullCast {
		a.sayWrapped(fmt.Sprintf("\nWith fewer than %d, the lead and the lanes share them.", drill.FullCast))
	}
	return accounts, a.agree(ctx, "Spend these accounts?")
}

func (a *app) sayDrill(result protocol.DrillResult) {
	a.say("")
	for _, finding := range result.Findings {
		outcome := render.Good("found  ")
		if !finding.Found {
			outcome = render.Bad("MISSING")
		}
		a.print(a.printer.Hang(fmt.Sprintf("%s  %-10s  ", outcome, finding.Name), fmt.Sprintf("%21s", ""), render.Line(finding.Text)))
	}
	a.say("")
	if result.Passed {
		a.say("%s The evidence is in\n  %s", render.Strong("The drill passed."), render.Line(result.Evidence))
		return
	}
	if result.Problem != "" {
		a.sayWrapped("It ended early: " + render.Line(result.Problem))
	}
	a.say("%s The evidence is in\n  %s\nTo see what happened:\n  AUTODEV_HOME=%q autodev -C %q thread",
		render.Strong("The drill failed."), render.Line(result.Evidence), result.Home, result.Root)
}

func newDrillAgentCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "agent",
		Hidden: true,
		Short:  "Take one turn as a scripted agent of the drill",
		RunE: func(cmd *cobra.Command, _ []string) error {
			prompt, err := io.ReadAll(a.stdin)
			if err != nil {
				return err
			}
			return drill.Agent{
				Role: os.Getenv(protocol.EnvRole), Task: os.Getenv(protocol.EnvTask), Prompt: string(prompt),
				Call:  func(tool string, args map[string]any) (string, error) { return callAsAgent(cmd.Context(), tool, args) },
				Shell: func(line string) (string, error) { return demo.Shell(cmd.Context(), ".", line) },
			}.Play()
		},
	}
}
