package sandbox

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ClaudeLogin makes a profile folder with a dummy subscription, which the scripted
// model knows by name. It drops AddClaude's key, which would win over any login.
func (b *Box) ClaudeLogin(name string) (dir string) {
	b.t.Helper()
	b.Unsetenv("ANTHROPIC_API_KEY")
	return b.profile(name, map[string]string{".credentials.json": fmt.Sprintf(
		`{"claudeAiOauth":{"accessToken":%q,"expiresAt":%d,"scopes":["user:inference"],"subscriptionType":"max"}}`,
		name, time.Now().AddDate(1, 0, 0).UnixMilli())})
}

// CodexLogin makes a profile folder with a dummy ChatGPT login, which the
// scripted model at modelURL knows by name.
func (b *Box) CodexLogin(name, modelURL string) (dir string) {
	b.t.Helper()
	b.Setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", modelURL+"/oauth/token") // Else a 401 would send it to its maker.
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"email":"scripted@example.com","exp":%d,"https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":%q}}`,
		time.Now().AddDate(1, 0, 0).Unix(), name)
	token := encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + ".unsigned"
	config := strings.Replace(fmt.Sprintf(codexConfig, modelURL), `env_key = "SCRIPTED_MODEL_KEY"`, "requires_openai_auth = true", 1)
	return b.profile(name, map[string]string{
		"config.toml": fmt.Sprintf("chatgpt_base_url = %q\nfeatures.apps = false\n%s", modelURL+"/backend-api/", config),
		"auth.json": fmt.Sprintf(`{"auth_mode":"chatgpt","tokens":{"id_token":%q,"access_token":%[1]q,"refresh_token":"","account_id":%q},"last_refresh":%q}`,
			token, name, time.Now().UTC().Format(time.RFC3339)),
	})
}

func (b *Box) profile(name string, files map[string]string) string {
	b.t.Helper()
	dir := filepath.Join(b.Home, "profiles", name)
	b.must(os.MkdirAll(dir, 0o700))
	for file, text := range files {
		b.must(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
	}
	return dir
}
