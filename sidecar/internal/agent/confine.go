package agent

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/text"
)

// telemetryHosts stay closed, and the programs work without them, so their refusal is no news.
var telemetryHosts = []string{"*.datadoghq.com", "*.sentry.io", "*statsig*", "ab.chatgpt.com", "play.googleapis.com"}

// Needing returns the turn with what its program needs inside the sandbox. With no sandbox, needs is not called.
func (t Turn) Needing(needs func(Turn) sandbox.Policy) Turn {
	if t.Sandbox == nil {
		return t
	}
	policy := t.Sandbox.With(needs(t))
	// A file that is replaced cannot be written either.
	policy.Protect = slices.DeleteFunc(policy.Protect, func(path string) bool { return policy.Replace[path] != nil })
	if tell := policy.Refused; tell != nil {
		policy.Refused = func(host string) {
			if !matchesAny(host, telemetryHosts...) {
				tell(host)
			}
		}
	}
	t.Sandbox = &policy
	return t
}

// AllowURLs opens the servers that are named by the variables which match a pattern.
func AllowURLs(policy *sandbox.Policy, env []string, patterns ...string) {
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); matchesAny(name, patterns...) {
			policy.AllowURL(value)
		}
	}
}

// IsOn reports whether a variable is set, and not to a word for no.
func IsOn(env []string, name string) bool {
	return !slices.Contains([]string{"", "0", "false"}, proc.Getenv(env, name))
}

func matchesAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// ReadSettings decodes as much as it can of a JSON file, which may have comments.
// The program whose file it is will say what is wrong with the rest.
func ReadSettings(path string, into any) {
	data, _, _ := disk.ReadFile(path)
	if data, err := hujson.Standardize([]byte(text.Decode(data) + "\n")); err == nil {
		_ = json.Unmarshal(data, into)
	}
}
