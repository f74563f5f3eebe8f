package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/secret"
)

const publicHost = "github.com"

// ErrLogin is a forge for which the user has no login that works.
var ErrLogin = errors.New("no valid login")

// ForgetTokens keeps a forge's token from all that this process starts.
func ForgetTokens() {
	for _, name := range secret.ForgeTokens {
		_ = os.Unsetenv(name) // The name is valid.
	}
}

// tokenFor uses a variable only for the host that it is meant for, as a remote or an issue's address may name any.
func tokenFor(ctx context.Context, site string, env []string) (string, error) {
	host, named := hostOf(site), proc.Getenv(env, "GH_HOST")
	token := cmp.Or(proc.Getenv(env, "GH_TOKEN"), proc.Getenv(env, "GITHUB_TOKEN"))
	if host != publicHost {
		token = cmp.Or(proc.Getenv(env, "GH_ENTERPRISE_TOKEN"), proc.Getenv(env, "GITHUB_ENTERPRISE_TOKEN"), token)
	}
	if token = strings.TrimSpace(token); token != "" && (host == publicHost || strings.EqualFold(host, named)) {
		return token, nil
	}
	gh := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname="+host)
	gh.Env = append(slices.Clone(env), "GH_PROMPT_DISABLED=1")
	for _, name := range secret.ForgeTokens { // It would give an Enterprise token for any host.
		gh.Env = append(gh.Env, name+"=")
	}
	stored, err := gh.Output()
	if token = strings.TrimSpace(string(stored)); err != nil || token == "" {
		return "", fmt.Errorf("%w for %s: %s", ErrLogin, host, loginFix(site))
	}
	return token, nil
}

func loginFix(site string) string {
	if host := hostOf(site); host != publicHost {
		return fmt.Sprintf("run `gh auth login --hostname %[1]s`, or set GH_TOKEN and GH_HOST=%[1]s", host)
	}
	return "run `gh auth login`, or set GH_TOKEN"
}

func hostOf(site string) string {
	_, host, _ := strings.Cut(site, "://")
	return host
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
