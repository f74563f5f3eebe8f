// Package cli is AutoDev in a terminal: commands, questions and output. It holds
// no logic of the run, which it reaches only through control.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

// Exit codes, which scripts depend on.
const (
	exitFailure = 1
	exitUsage   = 2
	// exitStopped means that the run stopped for the user.
	exitStopped = 3
	// exitInterrupted is what shells report for Ctrl-C. It is not zero, so that
	// `autodev run && deploy` never goes on from a run that has not completed.
	exitInterrupted = 130
)

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// usageError is a fault in the command line that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs a command line, and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, printer: render.NewPrinter(stdout)}
	root := newRootCommand(a)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addBuiltins(root)
	// Whatever cobra refuses before it runs a command is wrong usage.
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) (err error) {
		if cmd.Args == nil && cmd != root {
			err = fitSynopsis(cmd, args)
		}
		parsed = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	a.rest()
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(stderr, "autodev:", strings.TrimSpace(render.Safe(err.Error())))
	if _, ok := errors.AsType[usageError](err); ok || !parsed {
		fmt.Fprintf(stderr, "See `%s --help`.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "autodev",
		Short: "Give coding agents a goal, and walk away",
		Long: `AutoDev has coding agents take turns in your repository until your checks pass
and an audit accepts the work.

With no command, it relaunches a run that died, and prints the status.`,
		Example: `  autodev run "fix the failing tests"
  autodev demo`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          a.withRun(a.relaunch),
	}
	root.SetFlagErrorFunc(explainFlag)
	root.SetVersionTemplate("autodev {{.Version}}\n")
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "work on the project that `DIR` is in")
	root.PersistentFlags().StringVar(&a.runID, "run", "", "mean the run whose `ID` begins or ends so, even a past one")
	_ = root.MarkPersistentFlagDirname("directory") // it fails only for a flag that does not exist
	a.jsonFlag(root)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Begin", newRunCommand(a), newAddCommand(a), newDemoCommand(a), newDrillCommand(a), newInitCommand(a),
		newConfirmCommand(a), newDoctorCommand(a), newSandboxCommand(a), newNotifyCommand(a), newAccountsCommand(a))
	group("Watch", newStatusCommand(a), newRunsCommand(a), newReportCommand(a), newProofsCommand(a), newCapacityCommand(a),
		newLanesCommand(a), newThreadCommand(a), newFeedCommand(a), newMemoryCommand(a), newServeCommand(a))
	group("Steer", newSendCommand(a), newApproveCommand(a), newDenyCommand(a), newAnswerCommand(a), newNoticeCommand(a), newLeadCommand(a))
	group("Start and stop", newStartCommand(a), newPauseCommand(a), newResumeCommand(a), newStopCommand(a), newDropCommand(a),
		newWorkerCommand(a), newMergeCommand(a), newNewRunCommand(a))
	group("Review, or go back", newCheckpointsCommand(a), newDiffCommand(a), newBranchCommand(a), newRestoreCommand(a))
	group("For agents and editors", newSidecarCommand(a), newMCPCommand(a), newToolCommand(a))
	root.AddCommand(newDaemonCommand(a), newWatcherCommand(a), newAlertCommand(a), newBrowserCommand(a))
	return root
}

// addBuiltins adds cobra's own commands, which by default answer an unknown shell or help topic with success.
func addBuiltins(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args, completion.RunE = fitSynopsis, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, args []string) error {
			_, _, err := root.Find(args)
			return err
		}
	}
}

// fitSynopsis checks the number of arguments against the command's Use, where an optional one is in brackets.
func fitSynopsis(cmd *cobra.Command, args []string) error {
	most := strings.Count(cmd.Use, " ")
	switch least := most - strings.Count(cmd.Use, "["); {
	case len(args) < least:
		return fmt.Errorf("too few arguments for `%s`", cmd.UseLine())
	case len(args) > most && most > 0:
		return fmt.Errorf("too many arguments for `%s`; put text with spaces in quotes", cmd.UseLine())
	case len(args) > most && cmd.HasAvailableSubCommands():
		return fmt.Errorf("unknown command %q for `%s`, which has: %s", args[0], cmd.CommandPath(), strings.Join(subcommands(cmd), ", "))
	case len(args) > most:
		return fmt.Errorf("unexpected argument %q for `%s`", args[0], cmd.CommandPath())
	}
	return nil
}

func subcommands(cmd *cobra.Command) (names []string) {
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}

// explainFlag rewords a number's error, which would name the function that parsed it.
func explainFlag(_ *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && strings.HasPrefix(invalid.GetFlag().Value.Type(), "int") {
		return fmt.Errorf("--%s takes a whole number, not %q", invalid.GetFlag().Name, invalid.GetValue())
	}
	return err
}

// version is the release, and the commit if the binary was built in a clone.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s+%.7s", protocol.Release, setting.Value)
			}
		}
	}
	return protocol.Release
}
