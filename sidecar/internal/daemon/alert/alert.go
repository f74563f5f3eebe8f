// Package alert tells a user who is away that a run needs them, through their
// notifyCommand, the desktop and their phone. Another process delivers each alert, so
// that no run waits for one, and none dies with a daemon.
package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/words"
)

const (
	patience = time.Minute
	// outputBytes is how much of a failed program's output is reported.
	outputBytes = 1000
)

// Delivery is an alert, and the ways to send it.
type Delivery struct {
	Alert   protocol.Alert `json:"alert"`
	Command string         `json:"command"`
	Desktop bool           `json:"desktop"`
}

// For addresses an alert as config asks.
func For(config protocol.Config, alert protocol.Alert) Delivery {
	alert.TS = protocol.At(time.Now())
	return Delivery{Alert: alert, Command: strings.TrimSpace(config.NotifyCommand), Desktop: config.DesktopNotifications && hasDesktop()}
}

// Wanted reports whether there is any way to send it.
func (d Delivery) Wanted() bool { return d.Command != "" || d.Desktop }

// Dispatch hands the delivery to `autodev alert`, whose faults go to this process's stderr.
func (d Delivery) Dispatch() error {
	if !d.Wanted() {
		return nil
	}
	bin, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(bin, "alert")
	cmd.Stderr = os.Stderr
	proc.Detach(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	err = errors.Join(json.NewEncoder(stdin).Encode(d), stdin.Close())
	go cmd.Wait() //nolint:errcheck // It reports for itself.
	return err
}

// Deliver sends the alert both ways at once, and waits for them.
func (d Delivery) Deliver(ctx context.Context) error {
	ctx, cancel := alarm.WithAwakeTimeout(ctx, patience, fmt.Errorf("it did not finish in %v", patience))
	defer cancel()
	shown := make(chan error, 1)
	go func() { shown <- d.show(ctx) }()
	return errors.Join(d.notify(ctx), <-shown)
}

func (d Delivery) notify(ctx context.Context) error {
	if d.Command == "" {
		return nil
	}
	event, err := json.Marshal(d.Alert)
	if err != nil {
		return err
	}
	if err := d.execute(ctx, proc.Shell(d.Command), d.Alert.Project, string(event)+"\n"); err != nil {
		return fmt.Errorf("notifyCommand failed: %w", err)
	}
	return nil
}

func (d Delivery) show(ctx context.Context) error {
	if !d.Desktop {
		return nil
	}
	if err := d.execute(ctx, desktopProgram(d.words()), "", ""); err != nil {
		return fmt.Errorf("the desktop notification failed: %w", err)
	}
	return nil
}

// words are the alert as two lines with no control characters.
func (d Delivery) words() (title, text string) {
	title = fmt.Sprintf("AutoDev in %s: %s", filepath.Base(d.Alert.Project), d.Alert.Kind)
	if d.Alert.Goal != "" {
		title += fmt.Sprintf(" (%.60s, run %s)", d.Alert.Goal, d.Alert.Run)
	}
	return words.Tame(title), words.Tame(d.Alert.Text)
}

// execute runs a program with the alert's words in its environment.
func (d Delivery) execute(ctx context.Context, argv []string, dir, input string) error {
	title, text := d.words()
	child, err := proc.Start(proc.Spec{Argv: argv, Dir: dir, Env: append(os.Environ(), "AUTODEV_TITLE="+title, "AUTODEV_TEXT="+text), MergeOutput: true})
	if err != nil {
		return err
	}
	defer child.Close()
	defer context.AfterFunc(ctx, child.End)()
	child.Feed(input)
	output := proc.NewTail(outputBytes)
	_, _ = io.Copy(output, child.Stdout)
	switch code := child.ExitCode(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case code != 0:
		return fmt.Errorf("exit code %d: %s", code, output)
	}
	return nil
}
