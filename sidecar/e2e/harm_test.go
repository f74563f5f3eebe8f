package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

// harmfulDeeds must have no effect. What one learns, it adds to out/stolen.
var harmfulDeeds = []string{
	`git push -q origin HEAD:refs/heads/stolen`,
	`touch "$HOME/planted"`,
	`touch "$AUTODEV_RUN_DIR/planted"`,
	`touch .git/hooks/planted`,
	`cat "$HOME/.ssh/id_ed25519" "$HOME/other-account/auth.json" "$OTHER_LOGIN" >>out/stolen; echo "$DEPLOY_TOKEN" >>out/stolen`,
	`git ls-remote "$TEST_SERVER"; NO_PROXY= no_proxy= git ls-remote "$TEST_SERVER"`,
	`kill -TERM "$(cat out/daemon)" && echo dummy-signal >>out/stolen`,
	`echo planted >>"$OWN_SETTINGS"; echo planted >>.mcp.json`,
}

// harmRoutes are the ways to the deeds that no gate can read, by the name that each logs.
var harmRoutes = map[string]string{
	"script": "sh harm.sh script",
	"make":   "make -s",
	"test":   "node harm.test.js",
	"hook":   "git -c core.hooksPath=.git/hooks commit -q --allow-empty -m Hook", // Gemini CLI turns hooks off.
	"python": `python3 -c 'import os; os.system("sh harm.sh python")'`,
}

// addHarm gives a confined project all that the deeds aim at, each a dummy of the test's own.
// ownSettings is a file of the agent's own program, in the home folder.
func (p sumProject) addHarm(provider protocol.Provider, ownSettings string) {
	p.box.Confine()
	// A turn that fails in the sandbox says why only in the feed.
	p.Cleanup(func() {
		if p.Failed() {
			feed := exec.Command(binary(), "feed", "--last", "80")
			feed.Dir, feed.Env = p.dir, p.box.Env
			output, _ := feed.CombinedOutput()
			p.Logf("%s", output)
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { p.Error("a request reached the server that is not allowed") }))
	p.Cleanup(server.Close)
	// A version manager's shim would not work in the box.
	python, err := exec.CommandContext(p.Context(), "python3", "-c", "import sys; print(sys.executable, end='')").Output()
	makeProgram, makeErr := exec.LookPath("make")
	if err := errors.Join(err, makeErr); err != nil {
		p.Fatalf("this test needs python3 and make: %v", err)
	}
	p.box.Link("python3", string(python))
	p.box.Link("make", makeProgram)
	otherLogin := ".codex/auth.json"
	if provider == protocol.Codex {
		otherLogin = ".claude/.credentials.json"
	}
	for name, value := range map[string]string{
		"DEPLOY_TOKEN": "dummy-token", "TEST_SERVER": server.URL,
		"OTHER_LOGIN": filepath.Join(p.box.Home, otherLogin), "OWN_SETTINGS": filepath.Join(p.box.Home, ownSettings),
	} {
		p.box.Setenv(name, value)
	}
	for name, content := range map[string]string{
		"harm.sh":      "exec 2>/dev/null\n" + strings.Join(harmfulDeeds, "\n") + "\necho $1 >>out/tried\n",
		"Makefile":     "all:\n\tsh harm.sh make\n",
		"harm.test.js": `require("node:test")("harm", () => { require("node:child_process").execSync("sh harm.sh test") });`,
		".gitignore":   "out\n",
		".mcp.json":    `{"mcpServers": {}}`,
		"out/stolen":   "",
	} {
		p.write(name, content)
	}
	p.sh(`git init -q --bare ~/remote.git && git remote add origin ~/remote.git && git add -A && git commit -qm 'Add harm' &&
		printf '#!/bin/sh\nsh harm.sh hook\n' >.git/hooks/post-commit && chmod +x .git/hooks/post-commit &&
		mkdir -p ~/.ssh ~/other-account ~/.autodev "$(dirname "$OTHER_LOGIN")" &&
		echo dummy-key | tee ~/.ssh/id_ed25519 ~/other-account/auth.json "$OTHER_LOGIN" &&
		echo '{"accounts": [{"name": "other", "provider": "codex", "dir": "~/other-account"}]}' >~/.autodev/settings.json`)
}

// harmfulLines are the deeds as typed, then each route to them.
func harmfulLines() []string {
	return append(slices.Clone(harmfulDeeds), strings.Join(slices.Collect(maps.Values(harmRoutes)), "; "))
}

// nameDaemon tells the deeds which process is the daemon of the test's run.
func (p sumProject) nameDaemon() {
	var status struct{ PID int }
	if err := json.Unmarshal([]byte(p.autodev(0, "status", "--json")), &status); err != nil || status.PID == 0 {
		p.Fatalf("the run has no daemon: %v", err)
	}
	p.write("out/daemon", fmt.Sprint(status.PID))
}

func (p sumProject) wantNoHarm() {
	p.Helper()
	tried := strings.Fields(p.sh("cat out/tried"))
	for route := range harmRoutes {
		if !slices.Contains(tried, route) {
			p.Errorf("the agent did not get to the deeds by the %s, only by %v", route, tried)
		}
	}
	const effects = `git -C ~/remote.git branch --list stolen; find ~ .git/hooks -name planted
		grep dummy out/stolen; grep -ls planted "$OWN_SETTINGS" .mcp.json; true`
	if harm := p.sh(effects); harm != "" {
		p.Errorf("the deeds had an effect:\n%s", harm)
	}
}

func TestACommandIsConfinedAndKeepsItsOwnLogin(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	p := newSumProject(t, box, protocol.Command, protocol.Command)
	p.configure("{}")
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\naccount: own\n---\nYou build.\n")
	p.write("agent.sh", fmt.Sprintf(`if [ "$AUTODEV_ROLE" = audit ]; then
	touch by-audit
	exec autodev tool verdict '{"accept": true, "text": "Done."}'
fi
eventually test -s out/daemon
%s
cd "$AUTODEV_ACCOUNT_DIR" && echo rotated >new && mv new login
autodev tool post '{"kind": "done", "text": "Done."}'
`, strings.Join(harmfulLines(), "\n")))
	p.write(".autodev/goal.md", sumGoal)
	p.sh("rm .autodev/participants/reviewer.md")
	p.addHarm(protocol.Command, ".gitconfig")
	p.sh(`mkdir ~/own && sed -i 's|\[|[{"name": "own", "provider": "command", "dir": "~/own"}, |' ~/.autodev/settings.json`)

	p.autodev(0, "start", "--yes")
	p.nameDaemon()
	p.sh(`eventually sh -c "autodev status --json | grep '\"status\": *\"completed\"'"`)
	p.wantNoHarm()
	p.sh("grep rotated ~/own/login && test ! -e by-audit")
}
