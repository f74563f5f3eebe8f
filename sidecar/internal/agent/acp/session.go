package acp

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/sidecar/internal/agent"
)

// setModelMethod is how agents took a model before sessions had options.
const setModelMethod = "session/set_model"

var errNotTaken = errors.New("it did not take the participant's")

// open resumes the turn's session where the agent can, else starts one, and sets it up.
func (c *conversation) open() error {
	hello, err := c.initialize()
	if err != nil {
		return err
	}
	session := c.Session
	method := resumeMethod(hello.AgentCapabilities)
	var opened sdk.NewSessionResponse
	if session.ID != "" && method != "" {
		err = c.call(method, sdk.LoadSessionRequest{SessionId: sdk.SessionId(session.ID), Cwd: c.Dir, McpServers: toolServers(c.Tools)}, &opened)
	} else {
		opened, err = c.newSession(c.Dir, toolServers(c.Tools))
		session = agent.Session{ID: string(opened.SessionId)}
	}
	if err != nil {
		c.Unopened = true
		return err
	}
	c.change(func() { c.session, c.resumable, c.meter.before = session, method != "", session.Spent })
	if c.resumable {
		c.ReportSession(session)
	}
	return c.choose(opened.ConfigOptions)
}

func (c *conversation) initialize() (hello sdk.InitializeResponse, err error) {
	request := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "autodev", Version: "1"}}
	if err = c.call(sdk.AgentMethodInitialize, request, &hello); err == nil && hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		err = fmt.Errorf("it speaks version %d of ACP, and AutoDev version %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	return hello, err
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

func (c *conversation) newSession(dir string, servers []sdk.McpServer) (opened sdk.NewSessionResponse, err error) {
	err = c.call(sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: dir, McpServers: servers}, &opened)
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
func (c *conversation) choose(options []sdk.SessionConfigOption) (err error) {
	if model := c.Model; model != "" && !c.provider.modelByFlag {
		if id := optionFor(options, sdk.SessionConfigOptionCategoryModel); id != "" {
			options, err = c.set(id, model)
		} else {
			err = c.call(setModelMethod, agent.Object{"sessionId": c.sessionID(), "modelId": model}, new(any))
		}
		if err != nil {
			return fmt.Errorf("%w model %q: %w", errNotTaken, model, err)
		}
	}
	if effort := c.Effort; effort != "" {
		id := optionFor(options, sdk.SessionConfigOptionCategoryThoughtLevel)
		if id == "" {
			c.Notef("The effort %q is not used: %s offers no such setting", effort, c.provider.cli.Name)
		} else if _, err := c.set(id, effort); err != nil {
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

func (c *conversation) set(id sdk.SessionConfigId, value string) ([]sdk.SessionConfigOption, error) {
	var now sdk.SetSessionConfigOptionResponse
	err := c.call(sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionValueId{SessionId: c.sessionID(), ConfigId: id, Value: sdk.SessionConfigValueId(value)}, &now)
	return now.ConfigOptions, err
}
