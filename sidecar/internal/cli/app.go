package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/words"
)

var errDeclined = errors.New("you said no, so nothing was done")

// app is one invocation: its streams, and the flags that commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	printer        *render.Printer
	// stopSpinner is set while busy may show something.
	stopSpinner func()

	dir, runID string
	json, yes  bool
	worktree   bool
	// swarm and noSandbox are nil unless the user has said.
	swarm, noSandbox *bool
	until            untilFlag
}

func (a *app) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

func (a *app) yesFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "accept without being asked")
	return cmd
}

// open returns the run that -C and --run name.
func (a *app) open() (*control.Run, error) {
	run, err := control.Open(a.dir, providers.For)
	if err != nil {
		return nil, err
	}
	return run.Named(a.runID)
}

// withRun adapts a command that works on the project's run.
func (a *app) withRun(do func(ctx context.Context, run *control.Run, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		run, err := a.open()
		if err == nil {
			run, err = a.meant(cmd, run)
		}
		if err != nil {
			return err
		}
		a.printer.AddedID = run.AddedID()
		return run.Explain(do(cmd.Context(), run, args))
	}
}

// command is one to suggest for the run in hand.
func (a *app) command(command string) string { return render.Strong(a.printer.OnRun(command)) }

// say prints a line for a person: under --json, to stderr. Untrusted parts must be Safe already.
func (a *app) say(format string, args ...any) {
	a.rest()
	printer := a.printer
	if a.json {
		printer = render.NewPrinter(a.stderr)
	}
	_ = printer.Print(fmt.Sprintf(format, args...)) // there is nowhere to report it
}

// show prints a result: under --json as one line of JSON, else by describe.
func show[T any](a *app, result T, describe func(T)) error {
	if a.json {
		return a.printJSON(result)
	}
	describe(result)
	return nil
}

func (a *app) printJSON(value any) error {
	a.rest()
	return render.JSON(a.stdout, value)
}

// interactive reports whether there is a terminal to ask on.
func (a *app) interactive() bool { return render.IsTerminal(a.stdin) && render.IsTerminal(a.stderr) }

// agree returns nil if the user says yes, on the terminal or by --yes.
func (a *app) agree(ctx context.Context, question string) error {
	if a.yes {
		return nil
	}
	if !a.interactive() {
		return fmt.Errorf("there is no terminal to ask %q on; pass --yes to accept", question)
	}
	return a.askYes(ctx, question)
}

// askYes returns nil if the user says yes on the terminal.
func (a *app) askYes(ctx context.Context, question string) error {
	var agreed bool
	if err := a.ask(ctx, huh.NewConfirm().Title(question).Value(&agreed)); err != nil {
		return err
	}
	if !agreed {
		return errDeclined
	}
	// The question stays on the screen as last drawn, which after "y" still highlights No.
	fmt.Fprintln(a.stderr, "You said yes.")
	return nil
}

// ask puts one question on the terminal.
func (a *app) ask(ctx context.Context, field huh.Field) error {
	a.rest()
	err := huh.NewForm(huh.NewGroup(field)).WithTheme(huh.ThemeFunc(theme)).WithInput(a.stdin).WithOutput(a.stderr).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) {
		return errDeclined
	}
	return err
}

// theme puts the selected button in brackets, as colour may be off.
func theme(isDark bool) *huh.Styles {
	styles := huh.ThemeCharm(isDark)
	for _, field := range []*huh.FieldStyles{&styles.Focused, &styles.Blurred} {
		field.FocusedButton = field.FocusedButton.Padding(0, 1).Transform(func(label string) string { return "[" + label + "]" })
	}
	return styles
}

// text returns an argument, or for "-" all of stdin, which may hold up to limit bytes.
func (a *app) text(arg string, limit int64) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	decoded := transform.NewReader(a.stdin, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, limit+1))
	if err != nil {
		return "", fmt.Errorf("read stdin: %w", err)
	}
	if int64(len(data)) > limit {
		// The rest is counted only so far, as it may have no end.
		const counted = 16 << 20
		size := "more than " + words.Size(counted)
		if rest, err := io.CopyN(io.Discard, decoded, counted); err != nil {
			size = fmt.Sprintf("%d bytes", int64(len(data))+rest)
		}
		return "", fmt.Errorf("stdin holds %s, over the limit of %s; put long material in a file and name the file", size, words.Size(limit))
	}
	return string(bytes.TrimRight(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), "\n")), nil
}
