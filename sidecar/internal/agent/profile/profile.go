// Package profile knows where each provider's program keeps its login and its
// settings, so that the sandbox can open one login and hide the rest. It starts nothing.
package profile

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/sandbox"
)

// checkoutSettings are what the programs read in a checkout, and may name commands for them to run.
const checkoutSettings = `.claude/settings.json .claude/settings.local.json .claude/hooks .claude/commands .claude/agents .mcp.json
	.codex .gemini .opencode opencode.json opencode.jsonc`

var variables = map[protocol.Provider]string{
	protocol.Claude: "CLAUDE_CONFIG_DIR", protocol.Codex: "CODEX_HOME", protocol.Gemini: "GEMINI_CLI_HOME", protocol.Opencode: "XDG_DATA_HOME",
}

// Variable leads a program to the folder that holds its login.
func Variable(provider protocol.Provider) string {
	return cmp.Or(variables[provider], protocol.EnvAccountDir)
}

// Dir is where a program with this environment keeps its login and sessions; empty if that is not known.
func Dir(provider protocol.Provider, env []string) string {
	return dirUnder(provider, proc.Getenv(env, Variable(provider)), proc.Home(env))
}

func dirUnder(provider protocol.Provider, named, home string) string {
	switch provider {
	case protocol.Claude, protocol.Codex:
		return cmp.Or(named, filepath.Join(home, "."+string(provider)))
	case protocol.Gemini:
		return filepath.Join(cmp.Or(named, home), ".gemini")
	case protocol.Opencode:
		return filepath.Join(cmp.Or(named, filepath.Join(home, ".local", "share")), "opencode")
	}
	return named
}

// Closed hides every login, those of the accounts declared in autodevHome too, and
// protects the settings that a checkout has. An adapter then opens its own profile.
func Closed(env []string, autodevHome, checkout string) (policy sandbox.Policy) {
	home := proc.Home(env)
	accounts, _ := capacity.Machine{Home: autodevHome}.Declared() // No run starts with settings that cannot be read.
	for _, provider := range slices.Sorted(maps.Keys(variables)) {
		accounts = append(accounts, protocol.Account{Provider: provider}, protocol.Account{Provider: provider, Dir: proc.Getenv(env, Variable(provider))})
	}
	for _, account := range accounts {
		if dir := dirUnder(account.Provider, account.Dir, home); isProfile(dir, home) {
			policy.Hide = append(policy.Hide, dir)
		}
	}
	policy.Hide = append(policy.Hide, matching(home, ".claude.json*")...)
	// The makers' installers put the programs here, whichever account runs them.
	policy.Read = matching(home, ".claude/local .codex/packages")
	policy.Protect = Settings(checkout)
	return policy
}

// Settings lists the programs' settings that exist in dir, or above it in its checkout.
// One that is missing cannot be protected, as adding it may be the user's work or the goal.
func Settings(dir string) []string {
	var found []string
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		found = append(found, matching(at, checkoutSettings)...)
		if disk.Exists(filepath.Join(at, ".git")) {
			return found
		}
	}
	return matching(dir, checkoutSettings)
}

// Open lets a program write its profile in place, since a login's tokens rotate, but not the
// settings there, nor any script that they may name. Settings are names or patterns; a folder's ends in a slash.
func Open(provider protocol.Provider, env []string, settings string) (policy sandbox.Policy) {
	dir := Dir(provider, env)
	if !isProfile(dir, proc.Home(env)) {
		return policy
	}
	_ = os.MkdirAll(dir, 0o700) // The program says best why it has no profile.
	policy.Write = []string{dir}
	if settings == "" {
		return policy
	}
	for name := range strings.FieldsSeq(settings) {
		makeEmpty(dir, name)
	}
	policy.Protect = matching(dir, settings+" *.sh *.py *.js *.mjs *.cjs *.ts *.md *.toml bin scripts")
	return policy
}

// makeEmpty puts a setting that says nothing in the place of a missing one, as only what exists can be protected.
func makeEmpty(dir, name string) {
	switch path := filepath.Join(dir, name); {
	case strings.Contains(name, "*"):
	case strings.HasSuffix(name, "/"):
		_ = os.Mkdir(path, 0o700) // What cannot be made here cannot be made inside either.
	case filepath.Ext(name) == ".json":
		Create(path, "{}\n")
	default:
		Create(path, "")
	}
}

// Create writes a file that is missing, if it can.
func Create(path, content string) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = file.WriteString(content)
		_ = file.Close()
	}
}

// isProfile is false of a folder that holds the whole home, which must be neither hidden nor opened.
func isProfile(dir, home string) bool { return filepath.IsAbs(dir) && !agent.Holds(dir, home) }

// matching lists what exists in dir, whose own name is no pattern.
func matching(dir, patterns string) (paths []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		names, _ := fs.Glob(os.DirFS(dir), strings.TrimSuffix(pattern, "/")) // The patterns are well formed.
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// OfAccount is all that is opened to a program that AutoDev does not know: its account's folder, if it has one.
func OfAccount(turn agent.Turn) sandbox.Policy { return Open(protocol.Command, turn.Env, "") }
