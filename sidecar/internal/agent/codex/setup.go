package codex

import (
	"context"
	"strings"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const loginCommand = "codex login"

// setup is how the user has set Codex up, as Codex itself reports it.
type setup struct {
	version   string
	codexHome string
	config    config
	// subscribed is true for a ChatGPT login, and false for a key.
	subscribed bool
	// loginFix is the command that mends a refused credential, if one is known.
	loginFix string
}

// config is the part of config.toml that a turn must build on rather than replace.
type config struct {
	DeveloperInstructions string `json:"developer_instructions"`
	ReasoningSummary      string `json:"model_reasoning_summary"`
	ModelProvider         string `json:"model_provider"`
	OpenAIBaseURL         string `json:"openai_base_url"`
	ChatGPTBaseURL        string `json:"chatgpt_base_url"`
	ModelProviders        map[string]struct {
		EnvKey     string            `json:"env_key"`
		BaseURL    string            `json:"base_url"`
		EnvHeaders map[string]string `json:"env_http_headers"`
	} `json:"model_providers"`
	WorkspaceWrite struct {
		WritableRoots []string `json:"writable_roots"`
	} `json:"sandbox_workspace_write"`
	DefaultPermissions string `json:"default_permissions"`
	Permissions        map[string]struct {
		Extends    string
		Filesystem object
	}
	MCPServers map[string]struct{} `json:"mcp_servers"`
	Windows    struct{ Sandbox string }
}

// readSetup greets Codex, and fails if it has no way to reach a model.
func (c *conversation) readSetup(ctx context.Context, where object) error {
	var hello struct{ UserAgent, CodexHome string }
	err := c.call(ctx, "initialize", object{
		"clientInfo": object{"name": "autodev", "version": "1"},
		// Permission profiles are still marked experimental.
		"capabilities": object{"experimentalApi": true},
	}, &hello)
	if err != nil {
		return err
	}
	c.link.Send(object{"method": "initialized"})
	c.user.codexHome = hello.CodexHome
	// The user agent begins "autodev/VERSION ", with Codex's version.
	product, _, _ := strings.Cut(hello.UserAgent, " ")
	_, c.user.version, _ = strings.Cut(product, "/")
	if err := c.call(ctx, "config/read", where, &struct{ Config *config }{&c.user.config}); err != nil {
		return err
	}
	return c.checkLogin(ctx)
}

func (c *conversation) checkLogin(ctx context.Context) error {
	user := &c.user
	if key := user.config.ModelProviders[user.config.ModelProvider].EnvKey; key != "" {
		user.loginFix = "export " + key + "=YOUR_KEY"
		if proc.Getenv(c.Env, key) == "" {
			return agent.Failf(agent.LoginNeeded, "Codex's model provider %s needs a key in %s", user.config.ModelProvider, key).WithFix(user.loginFix)
		}
		return nil
	}
	var login struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}
	switch err := c.call(ctx, "account/read", object{}, &login); {
	case err != nil && strings.Contains(err.Error(), "account/read: workspace "):
		// Only a ChatGPT login has a workspace to look up. Whether it or the network is at fault, the turn will tell.
		user.subscribed = true
	case err != nil || !login.RequiresOpenaiAuth:
		return err
	case login.Account == nil:
		return agent.Failf(agent.LoginNeeded, "Codex is not logged in").WithFix(loginCommand)
	default:
		user.subscribed = login.Account.Type == "chatgpt"
	}
	user.loginFix = loginCommand
	return nil
}
