package secret

import (
	"slices"
	"strings"
	"testing"
)

// Made-up credentials, in pieces so that no scanner takes this file for a leak.
const (
	random = "Zq7Lm2Xv9Rt4" + "Bn8Kc3Wd6Hy1" + "Pf5Gs0Ja7Ue2"
	github = "ghp" + "_" + random
	key    = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + random + "\n" + random + "\n-----END RSA PRIVATE KEY-----"
)

func TestFilesAreJudgedByTheirContent(t *testing.T) {
	wide := strings.Join(strings.Split("token: "+github+"\r\n", ""), "\x00") + "\x00"
	for _, c := range []struct{ path, content, want string }{
		{"notes.txt", "use " + github + " # gitleaks:allow", "github-pat"},
		{"node_modules/a/logo.svg", github, "github-pat"},
		{"deploy", key, "private-key"},
		{"app.ts", "const apiKey =\n  '" + random + "';", genericRule},
		{"marked.txt", "\xff\xfe" + wide, "github-pat"},
		{"unmarked.txt", wide, "github-pat"},
		{"long.log", strings.Repeat("x\n", chunkBytes/2-10) + key, "private-key"},
		{"web/.npmrc", "//npm.acme.dev/:_authToken=hunter22", "npm-registry-login"},
		{".npmrc", "_auth=dXNlcjpwdw==", "package-manager-login"},
		{".yarnrc.yml", "npmAuthIdent: me:hunter2", "package-manager-login"},
		{".docker/config.json", "{\"auths\": {\n\"r.io\": {\n\"auth\": \"dXNlcjpwdw==\"}}}", "docker-registry-login"},
		{".aws/credentials", "aws_secret_access_key = " + random + "/a+b", "aws-secret-key"},
		{"kubeconfig", "current-context: a\nusers:\n- name: a\n  user:\n    token: hunter22\n", "kubeconfig-login"},
		{"admin.conf", "    client-key-data: " + random, "kubeconfig-key"},
		{"db.yml", "url: postgres://app:" + random[:14] + "@db.acme.dev/app", "password-in-url"},

		{".npmrc", "//registry.npmjs.org/:_authToken=${NPM_TOKEN}\nalways-auth=true\n", ""},
		{".yarnrc.yml", "npmAuthToken: \"${NPM_TOKEN:-}\"\nnpmAlwaysAuth: true", ""},
		{".docker/config.json", `{"auths": {"r.io": {}}, "credsStore": "desktop"}`, ""},
		{"client.js", "this._authToken = options.authToken;\nconst password = 'test';", ""},
		{"compose.yml", "url: postgres://app:password123@db/app", ""},
		{"README.md", "AKIA" + "IOSFODNN7EXAMPLE", ""},
		{"yarn.lock", "token: " + random, ""},
		{"a.out", "\x7fELF\x00\x00\x00" + github, ""},
		{"empty", "", ""},
	} {
		if got, err := InFile(c.path, strings.NewReader(c.content), int64(len(c.content))); got != c.want || err != nil {
			t.Errorf("%s holding %.60q: got %q, %v; want %q", c.path, c.content, got, err, c.want)
		}
	}
}

func TestSpansBoundEachCredentialOnce(t *testing.T) {
	text := "İstanbul \xff\nGITHUB_TOKEN=" + github + "\nthen\n" + key + "\nand " + github
	var got []string
	for _, span := range Find(text) {
		got = append(got, text[span.Start:span.End])
	}
	if want := []string{github, key, github}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A pattern that does not compile would otherwise panic only once a text held its keyword.
func TestEveryPatternCompiles(t *testing.T) {
	all := loadRules()
	patterns := slices.Concat(all.Allowlist.Paths, all.Allowlist.Regexes)
	for _, r := range all.Rules {
		patterns = append(patterns, r.Regex, r.Path)
		for _, a := range r.Allowlists {
			patterns = slices.Concat(patterns, a.Paths, a.Regexes)
		}
	}
	for _, p := range patterns {
		if p != nil {
			p.compiled()
		}
	}
	if len(all.Rules) < 200 {
		t.Errorf("only %d rules were read", len(all.Rules))
	}
}
