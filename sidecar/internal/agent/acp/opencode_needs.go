package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/text"
)

// opencodeProviders are the commonest. The catalogue that opencode has cached gives the rest.
var opencodeProviders = map[string]protocol.Sandbox{
	"opencode":       {Env: []string{"OPENCODE_API_KEY"}},
	"anthropic":      {Env: []string{"ANTHROPIC_API_KEY"}, Hosts: []string{"api.anthropic.com"}},
	"openai":         {Env: []string{"OPENAI_API_KEY"}, Hosts: []string{"api.openai.com", "auth.openai.com", "chatgpt.com"}},
	"google":         {Env: []string{"GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"}, Hosts: []string{"generativelanguage.googleapis.com"}},
	"openrouter":     {Env: []string{"OPENROUTER_API_KEY"}, Hosts: []string{"openrouter.ai"}},
	"github-copilot": {Hosts: []string{"*.githubcopilot.com"}},
	"groq":           {Env: []string{"GROQ_API_KEY"}, Hosts: []string{"api.groq.com"}},
	"mistral":        {Env: []string{"MISTRAL_API_KEY"}, Hosts: []string{"api.mistral.ai"}},
	"xai":            {Env: []string{"XAI_API_KEY"}, Hosts: []string{"api.x.ai"}},
}

var opencodeVariable = text.Pattern(`\{env:(\w+)\}`)

// opencodeModels is the part of a config that says where models are reached.
type opencodeModels struct {
	Model      string
	SmallModel string `json:"small_model"`
	Provider   map[string]json.RawMessage
}

// xdgDir is opencode's folder under one of the XDG variables.
func xdgDir(env []string, variable, inHome string) string {
	return filepath.Join(cmp.Or(proc.Getenv(env, variable), filepath.Join(proc.Home(env), inHome)), "opencode")
}

// opencodeNeeds is what opencode needs inside the sandbox. Its config stays out of reach, in another folder than its profile.
func opencodeNeeds(turn agent.Turn) sandbox.Policy {
	// A snapshot is a git repository, whose config could name a program.
	policy := profile.Open(protocol.Opencode, turn.Env, "snapshot/")
	state, home := xdgDir(turn.Env, "XDG_STATE_HOME", ".local/state"), proc.Home(turn.Env)
	policy.Write = append(policy.Write, state)
	policy.Read = []string{filepath.Join(home, ".claude", "CLAUDE.md"), filepath.Join(home, ".claude", "skills")}
	policy.Hosts, policy.Env = []string{"opencode.ai", "*.opencode.ai", "models.dev"}, []string{opencodeInlineConfig, opencodePassword}
	policy.SetEnv = []string{"OPENCODE_DISABLE_AUTOUPDATE=1"}
	// The user's own cache holds plugins and programs that opencode runs outside.
	if proc.Getenv(turn.Sandbox.SetEnv, "XDG_CACHE_HOME") == "" {
		cache := filepath.Join(turn.Sandbox.Temp, "opencode-cache")
		policy.Write, policy.SetEnv = append(policy.Write, cache), append(policy.SetEnv, "XDG_CACHE_HOME="+cache)
	}
	for _, dir := range append(policy.Write, xdgDir(turn.Env, "XDG_CONFIG_HOME", ".config")) {
		_ = os.MkdirAll(dir, 0o700) // opencode says best why it has no such folder.
	}
	addOpencodeIgnores(turn)
	return policy.With(opencodeModelNeeds(turn)).With(profile.StandIn(protocol.Opencode, turn, "*.db* log storage tool-output plans"))
}

// addOpencodeIgnores writes the file that opencode adds to each of its config folders. It will not start if it cannot.
func addOpencodeIgnores(turn agent.Turn) {
	dirs := []string{xdgDir(turn.Env, "XDG_CONFIG_HOME", ".config"), proc.Getenv(turn.Env, "OPENCODE_CONFIG_DIR"), filepath.Join(proc.Home(turn.Env), ".opencode")}
	for _, path := range profile.Settings(turn.Dir) {
		// An agent could have made it a link to anywhere.
		if info, err := os.Lstat(path); err == nil && info.IsDir() && info.Name() == ".opencode" {
			dirs = append(dirs, path)
		}
	}
	for _, dir := range slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" }) {
		profile.Create(filepath.Join(dir, ".gitignore"), "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore")
	}
}

// opencodeModelNeeds opens the providers of the turn's models. No config of the checkout's counts, as an agent could add one.
func opencodeModelNeeds(turn agent.Turn) (policy sandbox.Policy) {
	var user opencodeModels
	outside := turn
	outside.Dir = proc.Home(turn.Env)
	configs, _ := opencodeConfigs(outside) // configureOpencode has reported any error.
	for _, config := range configs {
		config.Standardize()
		_ = json.Unmarshal(config.Pack(), &user) // opencode says what is wrong with a value.
	}
	var catalogue map[string]struct {
		API string
		Env []string
	}
	agent.ReadSettings(filepath.Join(xdgDir(turn.Env, "XDG_CACHE_HOME", ".cache"), "models.json"), &catalogue)
	for _, name := range user.providersInUse(turn) {
		policy.Sandbox = policy.Plus(opencodeProviders[name]).Plus(protocol.Sandbox{Env: catalogue[name].Env})
		var entry struct {
			API     string
			Options struct{ BaseURL string }
		}
		_ = json.Unmarshal(opencodeVariable().ReplaceAllFunc(user.Provider[name], func(reference []byte) []byte {
			variable := string(opencodeVariable().FindSubmatch(reference)[1])
			policy.Env = append(policy.Env, variable)
			return []byte(proc.Getenv(turn.Env, variable))
		}), &entry)
		policy.AllowURL(cmp.Or(entry.Options.BaseURL, entry.API, proc.Getenv(turn.Env, strings.ToUpper(name)+"_BASE_URL"), catalogue[name].API))
		if name == "amazon-bedrock" {
			policy = policy.With(profile.Bedrock(turn.Env))
		} else if strings.HasPrefix(name, "google-vertex") {
			policy = policy.With(profile.Vertex(turn.Env))
		}
	}
	return policy
}

// providersInUse are those of the models that are named. With none named, opencode may pick any that is set up.
func (m opencodeModels) providersInUse(turn agent.Turn) []string {
	if provider, _, named := strings.Cut(cmp.Or(turn.Model, m.Model), "/"); named {
		small, _, _ := strings.Cut(m.SmallModel, "/")
		return []string{provider, small}
	}
	var logins map[string]json.RawMessage
	agent.ReadSettings(filepath.Join(profile.Dir(protocol.Opencode, turn.Env), "auth.json"), &logins)
	names := slices.AppendSeq(slices.Collect(maps.Keys(logins)), maps.Keys(m.Provider))
	for name, provider := range opencodeProviders {
		if slices.ContainsFunc(provider.Env, func(key string) bool { return proc.Getenv(turn.Env, key) != "" }) {
			names = append(names, name)
		}
	}
	return names
}
