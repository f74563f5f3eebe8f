package handoff_test

import (
	"strings"
	"testing"

	"autodev/sidecar/internal/engine/handoff"
)

func next(text string) handoff.Intent { return handoff.Intent{Next: []string{text}} }

func TestIntentWithSomethingLikeASecretIsRefusedWithoutQuotingIt(t *testing.T) {
	dummy := strings.Repeat("a1B2", 8)
	for _, text := range []string{
		"sk-ant-" + dummy, "sk-" + dummy, "ghp_" + dummy, "github_pat_11" + dummy, "AKIA" + strings.ToUpper(dummy[:16]), "xoxb-" + dummy,
		"-----BEGIN OPENSSH PRIVATE" + " KEY-----", "eyJ" + dummy + "." + dummy + ".x", "postgres://app:" + dummy + "@db/app",
		"shpat_" + "9f3b7c1e5a2d8046bd71c93e0a5f4862", "DB_PASSWORD=" + dummy, `"apiKey": "` + dummy + `"`, "Authorization: Bearer " + dummy,
	} {
		intent := next("go on")
		intent.Decisions = []string{"use " + text}
		if err := intent.Vet(nil); err == nil || !strings.Contains(err.Error(), `"decisions"`) || strings.Contains(err.Error(), dummy) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestIntentMayTalkAboutSecrets(t *testing.T) {
	for _, text := range []string{
		"the token is in $GITHUB_TOKEN", "password = os.Getenv(name)", "API_KEY=$API_KEY npm test", "fix token: internal/auth/token.go:120",
		"commit 0123456789abcdef0123456789abcdef01234567", "open http://localhost:3000/@me", "postgres://app:${PASSWORD}@db", "task-runner-configuration-loader",
	} {
		if err := next(text).Vet(nil); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestIntentNeedsANextStepAndMustBeSmall(t *testing.T) {
	for want, intent := range map[string]handoff.Intent{"is empty": next(" "), "16 KB": next(strings.Repeat("x", 17<<10))} {
		if err := intent.Vet(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
