// Package command lets any program take a turn: the prompt goes to its stdin
// and its output to the feed. It reads no meaning into that output.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
)

const (
	// exitUsageLimit is EX_TEMPFAIL of sysexits.h.
	exitUsageLimit = 75
	maxLineBytes   = 16 << 10
	maxReasonRunes = 300
)

// Provider runs the program that a participant's command names.
type Provider struct{}

// Run implements agent.Provider.
func (Provider) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	if err := ctx.Err(); err != nil {
		return agent.Result{}, err
	}
	if len(turn.Program) == 0 {
		return agent.Result{}, noCommand()
	}
	child, err := turn.Needing(profile.OfAccount).Start(agent.CLI{MergeOutput: true})
	if err != nil {
		return agent.Result{}, cannotStart(turn.Program[0], err)
	}
	defer child.Close()
	live, end := turn.WithGrace(ctx, agent.Grace)
	defer end(nil)

	go func() {
		// A program need not read its prompt: the write then ends with the program.
		_, _ = io.WriteString(child.Stdin, strings.TrimRight(turn.Brief, "\n")+"\n\n"+turn.Prompt)
		_ = child.Stdin.Close()
	}()
	lastLine := make(chan string, 1)
	go func() { lastLine <- relay(child.Stdout, turn.Emit) }()

	exited := false
	select {
	case <-child.Done():
		exited = true
	case <-live.Done():
	}
	child.End()
	last := <-lastLine
	switch code := child.ExitCode(); {
	case !exited:
		return agent.Result{}, ctx.Err()
	case code == exitUsageLimit:
		return agent.Result{}, &agent.Failure{
			Kind:    agent.UsageLimit,
			Message: fmt.Sprintf("%s reported a usage limit: %.*s", turn.Program[0], maxReasonRunes, cmp.Or(last, "exit code 75")),
		}
	case code != 0:
		exit := fmt.Sprintf("%s exited with code %d", turn.Program[0], code)
		turn.Warnf("%s", exit)
		return agent.Result{Exit: exit}, nil
	}
	return agent.Result{}, nil
}

// relay emits each line that is not blank, and returns the last.
func relay(output io.Reader, emit func(protocol.Event)) (last string) {
	// A child's output has no error but its end.
	_ = proc.Lines(output, maxLineBytes, func(line []byte, cut bool) {
		text := ansi.Strip(strings.ToValidUTF8(string(line), "\uFFFD"))
		if cut {
			text += "…"
		}
		if strings.TrimSpace(text) != "" {
			last = text
			emit(protocol.Event{Type: protocol.EventMessage, Text: text})
		}
	})
	return last
}

// Probe implements agent.Provider. It does not run the program, which has no
// agreed harmless flag. A relative path resolves against the working directory.
func (Provider) Probe(_ context.Context, program, env []string) agent.Health {
	if len(program) == 0 {
		return agent.Health{Failure: noCommand()}
	}
	path, err := proc.LookPath(program[0], "", env)
	if err != nil {
		return agent.Health{Failure: cannotStart(program[0], err)}
	}
	return agent.Health{Path: path, LoggedIn: true}
}

func noCommand() *agent.Failure {
	return &agent.Failure{
		Kind:    agent.NotInstalled,
		Message: "the command provider has no program to run: add a line such as `command: [./agent]` to the participant's file",
	}
}

func cannotStart(program string, err error) *agent.Failure {
	var advice string
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		advice = "was not found: install it (for a script, its interpreter too), or correct `command` in the participant's file"
	case errors.Is(err, fs.ErrPermission):
		advice = "may not be run: make it executable, as with chmod +x"
	default:
		return &agent.Failure{Kind: agent.Unusable, Message: err.Error()}
	}
	return &agent.Failure{Kind: agent.NotInstalled, Message: fmt.Sprintf("%q %s", program, advice)}
}
