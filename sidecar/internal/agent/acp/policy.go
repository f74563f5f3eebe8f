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
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/words"
)

const startTimeout = 30 * time.Second

// permit answers a permission request. It never picks "always", so the agent asks again.
func (c *conversation) permit(request sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	described := c.awaitStart(request.ToolCall.ToolCallId)
	var known *call
	var asked call
	var dropped bool
	c.change(func() {
		known = c.track(request.ToolCall)
		c.show(known)
		asked, dropped = *known, c.provider.stopsAtRefusal && len(c.refusals) > 0
	})
	// A post earlier in the same batch may still be on its way.
	c.await(c.life, func() bool { return !c.postingBefore(slices.Index(c.calls, known)) })

	allow, canAllow := option(request, sdk.PermissionOptionKindAllowOnce)
	var refusal error
	switch {
	case c.life.Err() != nil, c.Permit == nil:
		refusal = errors.New("not done: there is no turn")
	case !described:
		refusal = errors.New("not done: AutoDev was not told what this call is")
	case dropped:
		refusal = errors.New("not run, because a call beside it was refused")
	case !canAllow:
		refusal = errors.New("not done: it cannot be allowed just once")
	default:
		refusal = decide(c.Turn, asked)
	}
	if refusal == nil {
		c.change(func() { known.allowed = known.allowed || !asked.preamble })
		c.Pulse(true)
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
func (c *conversation) awaitStart(id sdk.ToolCallId) (begun bool) {
	if !c.provider.asksEarly {
		return true
	}
	ctx, cancel := context.WithTimeout(c.life, startTimeout)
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
	switch {
	case turn.HasPosted():
		return agent.ErrPosted
	case c.serverTool.Server != "":
		return turn.AskServer(c.serverTool)
	case c.ownTool != "", c.preamble:
		return nil
	case c.command != "":
		return decideCommand(turn, c)
	case c.kind == sdk.ToolKindRead, c.kind == sdk.ToolKindSearch:
		for _, path := range c.paths {
			if path = resolve(turn, path); !within(path, append([]string{turn.Dir}, turn.ReadDirs...)) {
				return turn.Ask(agent.Request{Deed: "Read " + path})
			}
		}
		return nil
	case c.kind == sdk.ToolKindFetch, c.kind == sdk.ToolKindThink:
		return nil
	case c.kind == sdk.ToolKindSwitchMode:
		return errors.New("not done: the mode stays as it is")
	case c.edits() && len(c.paths) > 0:
		return decideEdit(turn, c.paths)
	}
	return turn.Ask(agent.Request{Deed: words.Flat("Use the tool " + c.title + " " + strings.Join(c.paths, " "))})
}

func decideCommand(turn agent.Turn, c call) error {
	return turn.Ask(agent.Request{Command: c.command, Dir: resolve(turn, c.dir)})
}

func decideEdit(turn agent.Turn, paths []string) error {
	var guarded []string
	for _, path := range paths {
		if err := turn.Guard(path); err != nil {
			return err
		}
		if path = resolve(turn, path); !within(path, []string{turn.Dir}) || within(path, turn.GitDirs) {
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
	if ran.command != "" && agent.OnlyReads(ran.command) && (c.HasPosted() || decideCommand(c.Turn, ran) == nil) {
		return
	}
	c.halt(agent.Failf(agent.Unusable, "%s ran %.200q without asking, so gates cannot hold it; set it to ask before every shell command",
		c.provider.cli.Name, cmp.Or(ran.command, ran.title)))
}

func resolve(turn agent.Turn, path string) string {
	return filepath.Clean(disk.RelativeTo(turn.Dir, path))
}

func within(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return agent.Holds(dir, path) })
}
