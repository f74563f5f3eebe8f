package gate

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autodev/shared/protocol"
)

func TestDenyThenApproveThenModeDecides(t *testing.T) {
	for _, c := range []struct {
		mode               protocol.GateMode
		action, text, want string
	}{
		{"auto", "npm publish", "", `false gateAutoDeny "npm publish*" true`},
		{"auto", "npm test", "and then NPM publish it", `false gateAutoDeny "npm publish*" true`},
		{"auto", "npm test", "", `true gateAutoApprove "npm *" true`},
		{"gated", "", "npm test", `true gateAutoApprove "npm *" true`},
		{"gated", "npm ci && make && npm test", "", `true gateAutoApprove "npm *", "make" true`},
		{"auto", "git push", "", `true gateMode "auto" true`},
		{"gated", "git push", "npm test", `false  false`},
		{"gated", "", "", `false  false`},
	} {
		cfg := protocol.Config{GateMode: c.mode, GateAutoDeny: []string{" ", "npm publish*"}, GateAutoApprove: []string{"", "npm *", "make"}}
		approved, by, decided := Judge(cfg, c.action, c.text)
		if got := fmt.Sprintf("%v %s %v", approved, by, decided); got != c.want {
			t.Errorf("%s %q %q: got %s, want %s", c.mode, c.action, c.text, got, c.want)
		}
	}
}

func TestDenyMatchesHoweverTheActionIsSpelled(t *testing.T) {
	cfg := protocol.Config{GateMode: protocol.GateModeAuto, GateAutoDeny: []string{"npm publish *", "café"}}
	for _, action := range []string{
		"npm publish", "cd x && NPM   Publish --tag next", `npm "publish"`, `npm pub\lish # now`,
		"npm \\\r\n publish", `sudo bash -o pipefail -lc "npm 'publish'"`, "close the CAFE\u0301",
	} {
		if approved, _, decided := Judge(cfg, action, ""); approved || !decided {
			t.Errorf("%q was not denied", action)
		}
	}
}

func approves(action string, patterns ...string) bool {
	approved, _, _ := Judge(protocol.Config{GateAutoApprove: patterns}, action, "")
	return approved
}

func TestApprovalMustCoverEveryCommand(t *testing.T) {
	for action, want := range map[string]bool{
		"git push origin x":                          true,
		"GIT  push 'origin' x\r\n":                   true,
		"git push origin x && (git push origin y)":   true,
		"git push origin 'a && b'":                   true,
		"git push origin x >/dev/null 2>&1":          true,
		"bash -lc 'git push origin x'":               true,
		"git push origin x # the fix":                true,
		"git push origin x && npm publish":           false,
		"git push origin x; npm publish":             false,
		"git push origin x\nnpm publish":             false,
		"git push origin x | sh":                     false,
		"git push origin x & npm publish":            false,
		"git push origin $(npm publish)":             false,
		"git push origin \"`npm publish`\"":          false,
		"git push origin <(npm publish)":             false,
		"git push origin ${x:-$(npm publish)}":       false,
		"git push origin x > notes.txt":              false,
		"git push origin x >& notes.txt":             false,
		"{ git push origin x; } >> notes.txt":        false,
		"git push origin x <<E\n$(npm publish)\nE":   false,
		"GIT_SSH=./x git push origin x":              false,
		"export GIT_SSH=./x; git push origin x":      false,
		"sh -c 'git push origin x; npm publish'":     false,
		"sh -c 'git push origin x' > notes.txt":      false,
		`sh -c "git push origin $REST"`:              false,
		"./sh -c 'git push origin x'":                false,
		"sudo sh -c 'git push origin x'":             false,
		"git push origin x && npm publish (it's ok)": false,
		"git push origin $(npm publish) it's ok":     false,
		"echo git push origin x":                     false,
	} {
		if got := approves(action, "git push origin *"); got != want {
			t.Errorf("%q: approved = %v, want %v", action, got, want)
		}
	}
}

func TestPatternApprovesOnlyWhatItSpellsOut(t *testing.T) {
	for _, c := range []struct {
		pattern, action string
		want            bool
	}{
		{"pg_dump * > backups/*", "pg_dump app >backups/a.sql", true},
		{"pg_dump * > backups/*", "pg_dump app > backups/a.sql > other", false},
		{"pg_dump * > backups/*", "pg_dump '> backups/' > other", false},
		{"sudo *", "sudo sh -c 'npm publish'", false},
		{"eval *", "eval npm publish", false},
		{"make && make deploy", "make && make deploy", true},
		{"*", `sh -c "$ANYTHING" > anywhere`, true},
		{"email * (once)", "Email Bob's team the $5 offer (once)", true},
		{"close issue #*", "close issue #12", true},
		{"close issue", "close issue #12 and every other", false},
		{"deploy", "deploy production", false},
	} {
		if got := approves(c.action, c.pattern); got != c.want {
			t.Errorf("%q on %q: approved = %v, want %v", c.pattern, c.action, got, c.want)
		}
	}
}

func TestActionNestedTooDeepToReadGoesToTheUser(t *testing.T) {
	const depth = 20_000
	if approves(strings.Repeat("echo $(", depth)+"echo x"+strings.Repeat(")", depth), "echo *") {
		t.Error("approved")
	}
}

func TestStarMatchesAsARegularExpressionWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, text := rapid.StringMatching(`[ab*]{0,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,8}`).Draw(t, "text")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(text)
		if matches(pattern, text) != want {
			t.Fatalf("want %v", want)
		}
	})
}

func FuzzAnyActionGetsAConsistentVerdict(f *testing.F) {
	for _, seed := range []string{"a `b \\`c\\`` <<E\n$(d)\nE", "x=(1 2) y[1]=2", "sh -c", "é\xff $'\\n' >&"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, action string) {
		approved, by, decided := Judge(protocol.Config{GateAutoApprove: []string{"a *"}}, action, "")
		if approved != decided || decided != (by != "") {
			t.Errorf("approved %v, by %q, decided %v", approved, by, decided)
		}
	})
}
