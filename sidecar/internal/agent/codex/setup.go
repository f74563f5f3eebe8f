package codex

import (
	"context"
	"strings"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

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
		Extends    string `json:"extends"`
		Filesystem object `json:"filesystem"`
	} `json:"permissions"`
	MCPServers map[string]struct{} `json:"mcp_servers"`
	Windows    struct {
		Sandbox string `json:"sandbox"`
	} `json:"windows"`
}

// readSetup greets Codex, and fails if it has no way to reach a model.
func readSetup(ctx context.Context, server *server, dir string, env []string) (setup, error) {
	var hello struct{ UserAgent, CodexHome string }
	err := server.call(ctx, "initialize", object{
		"clientInfo": object{"name": "autodev", "version": "1"},
		// Permission profiles are still marked experimental.
		"capabilities": object{"experimentalApi": true},
	}, &hello)
	if err != nil {
		return setup{}, err
	}
	server.send(object{"method": "initialized"})
	user := setup{codexHome: hello.CodexHome}
	// The user agent begins "autodev/VERSION ", with Codex's version.
	product, _, _ := strings.Cut(hello.UserAgent, " ")
	_, user.version, _ = strings.Cut(product, "/")

	params := object{}
	if dir != "" {
		params["cwd"] = dir
	}
	if err := server.call(ctx, "config/read", params, &struct{ Config *config }{&user.config}); err != nil {
		return user, err
	}
	err = user.checkLogin(ctx, server, env)
	return user, err
}

func (s *setup) checkLogin(ctx context.Context, server *server, env []string) error {
	if key := s.config.ModelProviders[s.config.ModelProvider].EnvKey; key != "" {
		s.loginFix = "export " + key + "=YOUR_KEY"
		if proc.Getenv(env, key) == "" {
			message := "Codex's model provider " + s.config.ModelProvider + " needs a key in " + key
			return &agent.Failure{Kind: agent.LoginNeeded, Message: message, Fix: s.loginFix}
		}
		return nil
	}
	var login struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}
	switch err := server.call(ctx, "account/read", object{}, &login); {
	case err != nil && strings.Contains(err.Error(), "account/read: workspace "):
		// Only a ChatGPT login has a workspace to look up. Whether it or the network is at fault, the turn will tell.
		s.subscribed, s.loginFix = true, "codex login"
		return nil
	case err != nil || !login.RequiresOpenaiAuth:
		return err
	}
	s.loginFix = "codex login"
	if login.Account == nil {
		return &agent.Failure{Kind: agent.LoginNeeded, Message: "Codex is not logged in", Fix: s.loginFix}
	}
	s.subscribed = login.Account.Type == "chatgpt"
	return nil
}
