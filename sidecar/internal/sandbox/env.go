package sandbox

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/secret"
)

// sessionVariables lead to the user's agents, desktop and Docker.
var sessionVariables = []string{
	"SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS", "GIT_ASKPASS", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS",
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DOCKER_HOST", "TMUX", "VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_IPC_HANDLE",
}

func withoutSecrets(env, allowed []string) []string {
	return without(env, allowed, func(name, value string) bool {
		return secret.IsVariable(name, value) || slices.Contains(sessionVariables, name)
	})
}

// WithoutForgeTokens holds with no sandbox too, as only AutoDev speaks to the forge.
func WithoutForgeTokens(env, allowed []string) []string {
	return without(env, allowed, func(name, _ string) bool { return slices.Contains(secret.ForgeTokens, strings.ToUpper(name)) })
}

// without keeps of the private variables only those that match a name in allowed, which may have a *.
func without(env, allowed []string, isPrivate func(name, value string) bool) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		isAllowed := slices.ContainsFunc(allowed, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
		return !isAllowed && isPrivate(name, value)
	})
}

// useProxy has the process reach other machines through a port of its own loopback.
func (l *launch) useProxy(port int) {
	address, direct := fmt.Sprintf("http://127.0.0.1:%d", port), "localhost,127.0.0.1,::1,0.0.0.0"
	for name, value := range map[string]string{"HTTP_PROXY": address, "HTTPS_PROXY": address, "ALL_PROXY": address, "NO_PROXY": direct} {
		l.setEnv(name, value)
		l.setEnv(strings.ToLower(name), value)
	}
	// These outrank a proxy in the tools' own settings, or make the tool use one at all.
	for _, name := range []string{"npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "CARGO_HTTP_PROXY"} {
		l.setEnv(name, address)
	}
	l.setEnv("npm_config_noproxy", direct)
	l.addJavaOptions(fmt.Sprintf("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%[1]d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d "+
		"-Daether.connector.http.useSystemProperties=true", port))
}

func (l *launch) addJavaOptions(options string) {
	l.setEnv("JAVA_TOOL_OPTIONS", strings.TrimSpace(proc.Getenv(l.spec.Env, "JAVA_TOOL_OPTIONS")+" "+options))
}

// setEnv relies on the last of a name being the one that counts.
func (l *launch) setEnv(name, value string) { l.spec.Env = append(l.spec.Env, name+"="+value) }
