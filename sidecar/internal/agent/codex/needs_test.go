package codex

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"autodev/sidecar/internal/agent"
)

func TestTheSandboxFollowsTheUsersProviderAndDenials(t *testing.T) {
	const config = `model_provider = "mine"
model_providers.mine = {base_url = "https://models.example/v1", env_key = "MINE_KEY"}
model_providers.unused = {base_url = "https://unused.example/v1", env_key = "UNUSED_KEY"}
default_permissions = "mine"
permissions.mine.filesystem = {"~/private" = "deny", ":workspace_roots" = {"**/*.env" = "deny"}}`
	home, account, checkout := t.TempDir(), t.TempDir(), t.TempDir()
	secret := filepath.Join(checkout, "api", "prod.env")
	err := errors.Join(os.WriteFile(filepath.Join(account, "config.toml"), []byte(config), 0o600), os.Mkdir(filepath.Dir(secret), 0o700), os.WriteFile(secret, nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	policy := needs(agent.Turn{Dir: checkout, Env: []string{"HOME=" + home, "CODEX_HOME=" + account}})
	opened := slices.Concat(policy.Hosts, policy.Env, policy.Write)
	for name, want := range map[string]bool{"models.example": true, "MINE_KEY": true, account: true, "unused.example": false, "UNUSED_KEY": false} {
		if slices.Contains(opened, name) != want {
			t.Errorf("%s: it opens %v", name, opened)
		}
	}
	if !slices.Contains(policy.Hide, secret) || !slices.Contains(policy.Hide, filepath.Join(home, "private")) {
		t.Errorf("it hides %v", policy.Hide)
	}
}
