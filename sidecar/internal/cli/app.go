package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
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
	// noSandbox is nil unless the user has said.
	noSandbox *bool
}

func (a *app) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

func (a *app) yesFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "accept without being asked")
	return cmd
}

// optionalFlag is a switch whose value stays nil unless the user has said.
func optionalFlag(cmd *cobra.Command, value **bool, name, usage string) {
	cmd.Flags().BoolFunc(name, usage, func(text string) error {
		isOn, err := strconv.ParseBool(text)
		*value = &isOn
		return err
	})
}

// untilFlag takes a time to come, as people type one.
func untilFlag(cmd *cobra.Command, until *time.Time, usage string) {
	cmd.Flags().Func("until", usage, func(text string) (err error) {
		*until, err = setup.ParseUntil(text, time.Now())
		return err
	})
}

// untilSignal returns a context that ends at Ctrl-C, at SIGTERM, or at any of the other signals.
func untilSignal(ctx context.Context, others ...os.Signal) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, append(others, os.Interrupt, syscall.SIGTERM)...)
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

// agreeTo shows a screen, and asks its question.
func (a *app) agreeTo(ctx context.Context, screen protocol.Screen) error {
	a.saySections(screen.Sections)
	return a.agree(ctx, render.Line(screen.Question))
}
