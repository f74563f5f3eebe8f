package secret

import (
	"strings"
	"testing"
)

const hash = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"

func knowing() *Known {
	known := new(Known)
	known.LearnEnv([]string{
		"SHOP_TOKEN=an-opaque-value", "USE_TOKEN=true", "PWD=/home/someone/shop", "SSH_AUTH_SOCK=/tmp/ssh-a/agent.1", "AUTH_MODE=client_credentials",
		"DATABASE_URL=postgres://app:horse-battery@db.internal/app", "AUTH_URL=https://login.internal/start", "GOOGLE_CREDENTIALS=/etc/shop/google.json",
	})
	known.LearnFile("web/.env", []byte("DB_HOST=localhost\nDB_PASSWORD=postgres\nexport SMTP_PASS='correct horse & staple' # mail\r\nSTRIPE=q1w2e3r4t5y6u7\nBUILD_SHA="+hash+"\nNAME=shop-frontend\n"))
	known.LearnFile("local.json", []byte(`{"key": "sidebar-width", "clientSecret": "from-the-json"}`))
	known.LearnFile(".vault-token", []byte("alone.in.its.file\n"))
	return known
}

func TestSecretsAreMaskedWhole(t *testing.T) {
	known := knowing()
	for _, value := range []string{
		"an-opaque-value", "horse-battery", "correct horse & staple", `correct horse \u0026 staple`, "q1w2e3r4t5y6u7", "from-the-json", "alone.in.its.file",
		"autodev-phone-" + "k3v7qzm2xw5hj4tb6nrd2ycf7a", "tk_" + "9f3b7c1e5a2d8046bd71c93e0a5f4",
		github, key, "shpat_" + "9f3b7c1e5a2d8046bd71c93e0a5f4862", "sk-ant-" + "dummy-0123456789abcdef", "-----BEGIN EC PRIVATE" + " KEY-----\n" + random,
	} {
		if got := known.Mask("é " + value + "\nor " + value); got != "é [withheld]\nor [withheld]" {
			t.Errorf("%q became %q", value, got)
		}
	}
	for _, before := range []string{"API_KEY=", "STRIPE_KEY=", `"password": "`, "Authorization: Bearer "} {
		for _, value := range []string{random, hash} {
			if got := known.Mask(known.Mask(before + value)); got != before+Withheld {
				t.Errorf("%q became %q", before+value, got)
			}
		}
	}
}

func TestCodeHashesAndIdsAreKept(t *testing.T) {
	known := knowing()
	for _, text := range []string{
		"it is true that /home/someone/shop on localhost has a postgres token in /tmp/ssh-a/agent.1 or /etc/shop/google.json",
		"client_credentials at https://login.internal/start, db.internal/app, shop-frontend and sidebar-width",
		"commit " + hash, "sourcegraph/zoekt at " + hash, `cacheKey: "` + hash + `"`, "author: " + hash, `"key": "3f2b8c1e-7d4a-4b9e-a1c6-5e8f0d2b7a94"`,
		"token = this.oauth2Token", "const password = base64Encode(input)", "secret: sha256Digest", "fix token: internal/auth/token.go:120",
		"apiKey := config.V2.apiKeyName", "API_KEY=$API_KEY npm test", "postgres://app:${PASSWORD}@db", "input_tokens: 1234567890123", "task-runner-configuration-loader",
		"golang.org/x/oauth2 v0.30.0 h1:dnDm7JmhM45NNpd8FDDeLhK6FwqbOf4MLCM9zb1BOHI=", "run 20261231-072554-ab3d",
	} {
		if got := known.Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestASecretIsFollowedFromOnePieceToTheNext(t *testing.T) {
	known, stream := knowing(), new(Stream)
	var got []string
	for _, piece := range append(strings.Split(key, "\n"), "done", "with an-op", "aque-value too") {
		got = append(got, stream.Mask(known, piece))
	}
	if want := strings.Repeat("[withheld]|", 4) + "done|with an-op|[withheld] too"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkMaskALineOfOutput(b *testing.B) {
	known := knowing()
	for name, line := range map[string]string{
		"plain":    "ok  	shop/internal/cart	0.012s	coverage: 81.2% of statements in ./internal/...",
		"keywords": "internal/auth/token.go:120: the api key of the user is not set: token = nil",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				known.Mask(line)
			}
		})
	}
}
