package codex_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
)

// permit gives the user a setup that would, by itself, let commands out of the sandbox.
func (r *rig) permit() {
	r.configure(`sandbox_mode = "danger-full-access"`)
	r.write(filepath.Join(r.box.Home, ".codex", "rules", "default.rules"), `prefix_rule(pattern=["mkdir"], decision="allow")`)
}

func (r *rig) results() string { return fmt.Sprint(r.lastRequest().Results()) }

func TestWriterCanEditCommitAndFetchButNotWriteElsewhere(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "from the site") }))
	defer site.Close()
	r := newRig(t,
		mockmodel.Calling(mockmodel.Write("a.txt", "two\n")),
		shell("git add -A && git commit -qm Second"),
		shell(`node -e "fetch('`+site.URL+`').then(r => r.text()).then(console.log)"`),
		shell(`touch "$TMPDIR/t" ~/.cache/c ~/.npm/n ~/go/pkg/g ~/extra/e && echo caches are open`),
		shell("touch ~/outside"),
		mockmodel.Calling(post("Done.")))
	r.permit()
	r.box.Link("npm", filepath.Join(r.box.Bin, "true"))
	r.shell("mkdir ~/extra")
	r.configure(fmt.Sprintf("sandbox_workspace_write.writable_roots = [%q]", filepath.Join(r.box.Home, "extra")))
	r.run(r.turn())

	wantIn(t, r.results(), "from the site", "caches are open", "outside': Read-only file system")
	if got := r.shell("git log --format=%s -1; git show HEAD:a.txt; git ls-files; git status --porcelain; test ! -e ~/outside"); got != "Second\ntwo\na.txt\n" {
		t.Errorf("the checkout shows %q", got)
	}
}

func TestWriterCanCommitInALinkedWorktree(t *testing.T) {
	r := newRig(t, shell("echo two > a.txt && git commit -qam Second"))
	common := filepath.Join(r.dir, ".git")
	linked := filepath.Join(r.box.Home, "linked")
	r.shell("git worktree add -q ~/linked")
	r.dir = linked
	turn := r.turn()
	turn.GitDirs = []string{filepath.Join(common, "worktrees", "linked"), common}
	r.run(turn)
	wantIn(t, r.shell("git log --format=%s")+r.results(), "Second\nFirst")
}

func TestNonWriterCanRunChecksButCannotChangeTheCheckout(t *testing.T) {
	r := newRig(t,
		shell("cat a.txt && go test ./..."),
		mockmodel.Calling(mockmodel.Write("a.txt", "two\n")),
		shell("echo two > a.txt; rm go.mod; git commit --allow-empty -m Third; git branch other"),
		shell("mkdir allowed-by-a-rule"),
		mockmodel.Calling(post("Done.")))
	r.permit()
	// Sharing the toolchain's cache spares compiling the standard library.
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	r.box.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	r.write(filepath.Join(r.dir, "go.mod"), "module sample\n")
	r.write(filepath.Join(r.dir, "a_test.go"), "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.TempDir() }\n")
	r.shell("git add . && git commit -qm Second")
	const state = "ls -A; git status --porcelain; git for-each-ref"
	before := r.shell(state)
	turn := r.turn()
	turn.Writes, turn.Checks = false, []string{"go test ./..."}
	r.run(turn)

	wantIn(t, r.results(), "one\nok  \tsample", "patch rejected", "allowed-by-a-rule’: Read-only")
	if after := r.shell(state); after != before {
		t.Errorf("the checkout went from %q to %q", before, after)
	}
}

func TestAgentKeepsTheUsersInstructionsSkillsAndRules(t *testing.T) {
	r := newRig(t, shell("rm a.txt"), shell("cat secret.env ~/private"))
	r.configure(`developer_instructions = "Prefer tabs."
default_permissions = "mine"
permissions.base = {extends = ":workspace", filesystem = {"~/private" = "deny"}}
permissions.mine = {extends = "base", filesystem = {":workspace_roots" = {"*.env" = "deny"}}}`)
	r.write(filepath.Join(r.dir, "AGENTS.md"), "Name things well.")
	r.write(filepath.Join(r.dir, ".agents", "skills", "tidy", "SKILL.md"), "---\nname: tidy-up-skill\ndescription: Tidies.\n---\nTidy.\n")
	r.write(filepath.Join(r.box.Home, ".codex", "rules", "default.rules"), `prefix_rule(pattern=["rm"], decision="forbidden")`)
	r.shell("touch secret.env ~/private")
	r.run(r.turn())

	wantIn(t, string(r.lastRequest().Raw), "Prefer tabs.", "You are the builder.", "Name things well.", "tidy-up-skill")
	wantIn(t, r.results(), "secret.env: Permission denied", "private: Permission denied")
	r.shell("test -e a.txt")
}

func TestUsersMCPToolThatMayWriteNeedsAGateUnlessItsServerIsAllowed(t *testing.T) {
	for _, allowed := range []bool{true, false} {
		r := newRigWithScript(t, mockmodel.Sequence(mockmodel.Calling(mockmodel.Native("mcp__mine__post", map[string]string{"text": "Hello."}))))
		mine := agenttest.NewTurn(t, r.box, r.dir, nil)
		var env []string
		for name, value := range mine.Tools.Env {
			env = append(env, fmt.Sprintf("%s = %q", name, value))
		}
		r.configure(fmt.Sprintf(`mcp_servers.mine = {command = %q, args = %q, env = {%s}, required = true, default_tools_approval_mode = "approve"}`,
			mine.Tools.Command, mine.Tools.Args, strings.Join(env, ", ")))
		turn := r.turn()
		turn.Model, turn.AllowedServers = "gpt-5.5", map[bool][]string{true: {"mine"}}[allowed]
		r.run(turn)
		if called := len(mine.Posts()) == 1; called != allowed {
			t.Errorf("allowed is %t, yet the call gave %s", allowed, r.results())
		}
	}
}

func TestAgentCannotAskItsWayOutOfTheSandbox(t *testing.T) {
	r := newRig(t, mockmodel.Calling(mockmodel.Native("exec_command", map[string]string{
		"cmd": "touch ~/outside", "sandbox_permissions": "require_escalated", "justification": "Please.",
	})))
	turn := r.turn()
	turn.Model = "gpt-5.5"
	r.run(turn)
	wantIn(t, r.results(), "cannot ask for escalated permissions")
	r.shell("test ! -e ~/outside")
}

func TestProjectWithAnOddPathIsSandboxedLikeAnyOther(t *testing.T) {
	for writes, want := range map[bool]string{true: "Second\n", false: "First\n"} {
		r := newRig(t, shell("echo two > a.txt; git commit -qam Second; echo ran"))
		r.shell(`git clone -q . "$TMPDIR/café [v1.2] *" && ln -s "$TMPDIR/café [v1.2] *" ~/link`)
		r.dir = filepath.Join(r.box.Home, "link")
		turn := r.turn()
		turn.Writes, turn.ReadDirs = writes, []string{filepath.Join(r.box.Home, "no logs yet")}
		r.run(turn)
		wantIn(t, r.results(), "ran")
		if got := r.shell("git log --format=%s -1; git status --porcelain"); got != want {
			t.Errorf("writes is %t, and the checkout shows %q after %s", writes, got, r.results())
		}
	}
}
