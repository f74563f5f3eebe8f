package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/cli/live"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/scripted"
	"autodev/sidecar/internal/demo"
	"autodev/sidecar/internal/engine/tools"
)

func newDemoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a whole run with scripted agents: no account, no network",
		Long: `Watch a whole run on a scratch project with a failing test. The agents are scripted;
the engine, git and the test are real. It needs only git and a shell, and removes
the project when it ends.`,
		Example: "  autodev demo",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	}
	cmd.AddCommand(newDemoAgentCommand(a))
	a.yesFlag(a.jsonFlag(cmd)).Flag("yes").Usage = "approve the scripted gate without being asked"
	return cmd
}

func (a *app) demo(ctx context.Context) error {
	// A closed terminal or pipe must lead to the clean-up too.
	ctx, cancel := untilSignal(ctx, syscall.SIGHUP, syscall.SIGPIPE)
	defer cancel()
	a.sayWrapped(render.Strong("AutoDev demo.") + " The agents are scripted, so this needs no account and no network. " +
		"The engine, git and the failing test are real, in a scratch folder.\n")
	a.sayGoal("Goal", demo.Goal)

	var pace time.Duration
	if render.IsTerminal(a.stdout) {
		pace = scripted.DemoPace
	}
	played, err := scripted.NewDemo(ctx, pace, providers.For)
	if err == nil {
		err = a.playDemo(ctx, played.Run)
		if endErr := played.End(ctx); endErr != nil {
			return errors.Join(err, endErr)
		}
	}
	switch {
	case ctx.Err() != nil || errors.Is(err, live.ErrLeft):
		a.sayWrapped("The demo is over, and its scratch folder is removed.")
		return exitCode(exitInterrupted)
	case err != nil:
		return err
	}
	a.say("")
	a.sayWrapped("The scratch folder is removed. For real agents, go to a repository of yours and type:")
	a.say("\n  %s\n  %s", render.Strong("autodev doctor"), render.Strong(`autodev run "fix the failing tests"`))
	return nil
}

func (a *app) playDemo(ctx context.Context, run *control.Run) error {
	options := live.Options{In: a.stdin, Out: a.stdout, JSON: a.json, CtrlC: "ends the demo",
		Unattended: "The demo approved this, as there is no terminal to ask you on. A real run would stop and wait."}
	if a.yes {
		options.In, options.Unattended = nil, "You passed --yes to the demo. In a real run it approves no gate."
	}
	follower, err := live.Join(run, options)
	if err != nil {
		return err
	}
	// A start that is cut short could leave a daemon behind.
	if _, err := run.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	view, err := follower.Follow(ctx)
	if err != nil {
		return err
	}
	if view.Status != protocol.Completed {
		return fmt.Errorf("the demo ended %s: %s", view.Status, view.Reason)
	}
	if a.json {
		return a.printJSON(view)
	}
	return follower.Summarize(ctx)
}

func newDemoAgentCommand(a *app) *cobra.Command {
	player := demo.Agent{Dir: ".", Out: a.stdout, Call: callAsAgent}
	cmd := &cobra.Command{
		Use:    "agent",
		Hidden: true,
		Short:  "Take one turn as a scripted agent of the demo",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if player.Name = os.Getenv(protocol.EnvParticipant); os.Getenv(protocol.EnvRole) == string(protocol.RoleAudit) {
				player.Name = protocol.Audit
			}
			return player.Play(cmd.Context())
		},
	}
	cmd.Flags().DurationVar(&player.Pace, "pace", 0, "how long each step stays in view")
	return cmd
}

func callAsAgent(ctx context.Context, tool string, args map[string]any) (string, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return "", err
	}
	return tools.Call(ctx, os.Getenv(protocol.EnvSocket), os.Getenv(protocol.EnvToken), tool, encoded)
}
