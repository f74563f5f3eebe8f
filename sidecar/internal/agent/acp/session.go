package acp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// setModelMethod is how agents took a model before sessions had options.
const setModelMethod = "session/set_model"

var errNotTaken = errors.New("it did not take the participant's")

// open resumes the turn's session where the agent can, else starts one, and sets it up.
func (c *conversation) open(ctx context.Context) error {
	hello, err := c.link.initialize(ctx)
	if err != nil {
		return err
	}
	session := c.turn.Session
	method := resumeMethod(hello.AgentCapabilities)
	var opened sdk.NewSessionResponse
	if session.ID != "" && method != "" {
		var loaded sdk.LoadSessionResponse
		loaded, err = sdk.SendRequest[sdk.LoadSessionResponse](c.link.Connection, ctx, method,
			sdk.LoadSessionRequest{SessionId: sdk.SessionId(session.ID), Cwd: c.turn.Dir, McpServers: toolServers(c.turn.Tools)})
		opened.ConfigOptions = loaded.ConfigOptions
	} else {
		opened, err = c.link.newSession(ctx, c.turn.Dir, toolServers(c.turn.Tools))
		session = agent.Session{ID: string(opened.SessionId)}
	}
	if err != nil {
		c.change(func() { c.unopened = true })
		return err
	}
	c.change(func() { c.session, c.resumable, c.meter.before = session, method != "", session.Spent })
	if method != "" && c.turn.SessionOpened != nil {
		c.turn.SessionOpened(session)
	}
	return c.choose(ctx, opened.ConfigOptions)
}

// resumeMethod prefers the one that does not replay the whole history.
func resumeMethod(can sdk.AgentCapabilities) string {
	switch {
	case can.SessionCapabilities.Resume != nil:
		return sdk.AgentMethodSessionResume
	case can.LoadSession:
		return sdk.AgentMethodSessionLoad
	}
	return ""
}

func (l *link) newSession(ctx context.Context, dir string, servers []sdk.McpServer) (sdk.NewSessionResponse, error) {
	opened, err := sdk.SendRequest[sdk.NewSessionResponse](l.Connection, ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: dir, McpServers: servers})
	if err == nil && opened.SessionId == "" {
		err = errors.New("its session has no id")
	}
	return opened, err
}

func toolServers(tools agent.ToolServer) []sdk.McpServer {
	server := sdk.McpServerStdio{Name: agent.ToolServerName, Command: tools.Command, Args: append([]string{}, tools.Args...), Env: []sdk.EnvVariable{}}
	for _, name := range slices.Sorted(maps.Keys(tools.Env)) {
		server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: tools.Env[name]})
	}
	return []sdk.McpServer{{Stdio: &server}}
}

// choose sets the model first, because the efforts on offer depend on it.
func (c *conversation) choose(ctx context.Context, options []sdk.SessionConfigOption) (err error) {
	if model := c.turn.Model; model != "" && !c.provider.modelByFlag {
		if id := optionFor(options, sdk.SessionConfigOptionCategoryModel); id != "" {
			options, err = c.set(ctx, id, model)
		} else {
			err = c.link.SendRequestNoResult(ctx, setModelMethod, map[string]any{"sessionId": c.sessionID(), "modelId": model})
		}
		if err != nil {
			return fmt.Errorf("%w model %q: %w", errNotTaken, model, err)
		}
	}
	if effort := c.turn.Effort; effort != "" {
		id := optionFor(options, sdk.SessionConfigOptionCategoryThoughtLevel)
		if id == "" {
			c.turn.Emit(protocol.Event{Type: protocol.EventNote, Text: fmt.Sprintf("The effort %q is not used: %s offers no such setting", effort, c.provider.cli.Name)})
		} else if _, err := c.set(ctx, id, effort); err != nil {
			return fmt.Errorf("%w effort %q: %w", errNotTaken, effort, err)
		}
	}
	return nil
}

func optionFor(options []sdk.SessionConfigOption, category sdk.SessionConfigOptionCategory) sdk.SessionConfigId {
	for _, option := range options {
		if choice := option.Select; choice != nil && choice.Category != nil && *choice.Category == category {
			return choice.Id
		}
	}
	return ""
}

func (c *conversation) set(ctx context.Context, id sdk.SessionConfigId, value string) ([]sdk.SessionConfigOption, error) {
	now, err := sdk.SendRequest[sdk.SetSessionConfigOptionResponse](c.link.Connection, ctx, sdk.AgentMethodSessionSetConfigOption,
		sdk.SetSessionConfigOptionValueId{SessionId: c.sessionID(), ConfigId: id, Value: sdk.SessionConfigValueId(value)})
	return now.ConfigOptions, err
}
