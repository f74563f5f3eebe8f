// Package command lets any program take a turn: the prompt goes to its stdin
// and its output to the feed. It reads no meaning into that output.
package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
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

var cli = agent.CLI{Name: "the participant's command", MergeOutput: true}

// Run implements agent.Provider.
func (Provider) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	live, end := turn.WithGrace(ctx, agent.Grace)
	defer end(nil)
	child, err := turn.Needing(profile.OfAccount).Start(live, cli)
	if err != nil {
		return agent.Result{}, err
	}
	defer child.Close()
	child.Feed(strings.TrimRight(turn.Brief, "\n") + "\n\n" + turn.Prompt)
	last := relay(child.Stdout, turn.Emit)
	switch code := child.ExitCode(); {
	case live.Err() != nil:
		return agent.Result{}, ctx.Err()
	case code == exitUsageLimit:
		return agent.Result{}, agent.Failf(agent.UsageLimit, "%s reported a usage limit: %.*s", turn.Program[0], maxReasonRunes, cmp.Or(last, "exit code 75"))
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
func (Provider) Probe(ctx context.Context, program, env []string) agent.Health {
	return cli.Probe(ctx, program, env, 0, func(context.Context, agent.Turn) (string, error) { return "", nil })
}
