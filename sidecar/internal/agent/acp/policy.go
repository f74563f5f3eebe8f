package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/sidecar/internal/agent"
)

const startTimeout = 30 * time.Second

// permit answers a permission request. It never picks "always", so the agent asks again.
func (c *conversation) permit(ctx context.Context, request sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	described := c.awaitStart(ctx, request.ToolCall.ToolCallId)
	var known *call
	var asked call
	var dropped bool
	c.change(func() {
		known = c.track(request.ToolCall)
		c.show(known)
		asked, dropped = *known, c.provider.stopsAtRefusal && len(c.refusals) > 0
	})
	// A post earlier in the same batch may still be on its way.
	c.await(ctx, func() bool { return !c.postingBefore(slices.Index(c.calls, known)) })

	allow, canAllow := option(request, sdk.PermissionOptionKindAllowOnce)
	var refusal error
	switch {
	case ctx.Err() != nil:
		refusal = ctx.Err()
	case !described:
		refusal = errors.New("not done: AutoDev was not told what this call is")
	case dropped:
		refusal = errors.New("not run, because a call beside it was refused")
	case !canAllow:
		refusal = errors.New("not done: it cannot be allowed just once")
	default:
		refusal = decide(c.turn, asked)
	}
	if refusal == nil {
		c.change(func() { known.allowed = known.allowed || !asked.preamble })
		c.turn.Pulse(true)
		return allow
	}
	c.change(func() {
		known.status = sdk.ToolCallStatusFailed // Not every agent says so.
		c.refusals = append(c.refusals, fmt.Sprintf("%.200q: %v", cmp.Or(asked.command, asked.title), refusal))
	})
	reject, _ := option(request, sdk.PermissionOptionKindRejectOnce)
	return reject
}

// awaitStart reports whether all is known about a call that will be.
func (c *conversation) awaitStart(ctx context.Context, id sdk.ToolCallId) (begun bool) {
	if !c.provider.asksEarly {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	c.await(ctx, func() bool {
		begun = slices.ContainsFunc(c.calls, func(known *call) bool { return known.id == id && known.begun })
		return begun
	})
	return begun
}

// option selects the option of a kind, or cancels if there is none.
func option(request sdk.RequestPermissionRequest, kind sdk.PermissionOptionKind) (outcome sdk.RequestPermissionOutcome, ok bool) {
	for _, offered := range request.Options {
		if offered.Kind == kind {
			return sdk.NewRequestPermissionOutcomeSelected(offered.OptionId), true
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled(), false
}

// decide returns nil for a call that may go ahead, and otherwise advice for the model.
func decide(turn agent.Turn, c call) error {
	deed := agent.Request{Deed: strings.Join(strings.Fields(fmt.Sprintf("Use the tool %s %s", c.title, strings.Join(c.paths, " "))), " ")}
	switch {
	case turn.HasPosted():
		return turn.Ask(deed) // It refuses, in the words that every agent hears.
	case c.serverTool.Server != "":
		return turn.AskServer(c.serverTool)
	case c.ownTool != "", c.preamble:
		return nil
	case c.command != "":
		return decideCommand(turn, c)
	case c.kind == sdk.ToolKindRead, c.kind == sdk.ToolKindSearch:
		if path := firstOutside(turn.Dir, c.paths, append([]string{turn.Dir}, turn.ReadDirs...)); path != "" {
			return turn.Ask(agent.Request{Deed: "Read " + path})
		}
		return nil
	case c.kind == sdk.ToolKindFetch, c.kind == sdk.ToolKindThink:
		return nil
	case c.kind == sdk.ToolKindSwitchMode:
		return errors.New("not done: the mode stays as it is")
	case c.edits() && len(c.paths) > 0:
		return decideEdit(turn, c.paths)
	}
	return turn.Ask(deed)
}

func decideCommand(turn agent.Turn, c call) error {
	return turn.Ask(agent.Request{Command: c.command, Dir: resolve(turn.Dir, c.dir)})
}

func decideEdit(turn agent.Turn, paths []string) error {
	var guarded []string
	for _, path := range paths {
		if dir, closed := turn.Guards(path); closed {
			return errors.New("not done: " + dir + " is only for reading")
		}
		if path = resolve(turn.Dir, path); !within(path, []string{turn.Dir}) || within(path, turn.GitDirs) {
			guarded = append(guarded, path)
		}
	}
	if len(guarded) == 0 {
		return nil
	}
	return turn.Ask(agent.Request{Deed: "Write " + strings.Join(guarded, ", ")})
}

// judgeLate ends an agent that has shown that its commands do not wait for an answer.
// Many run plain reads unasked, and yet ask about the rest.
func (c *conversation) judgeLate(ran call) {
	if ran.command != "" && agent.OnlyReads(ran.command) && (c.turn.HasPosted() || decideCommand(c.turn, ran) == nil) {
		return
	}
	c.halt(&agent.Failure{Kind: agent.Unusable, Message: fmt.Sprintf(
		"%s ran %.200q without asking, so gates cannot hold it; set it to ask before every shell command",
		c.provider.cli.Name, cmp.Or(ran.command, ran.title))})
}

func firstOutside(base string, paths, dirs []string) string {
	for _, path := range paths {
		if path = resolve(base, path); !within(path, dirs) {
			return path
		}
	}
	return ""
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func within(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return agent.Holds(dir, path) })
}
