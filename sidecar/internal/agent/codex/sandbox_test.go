package codex_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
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

func TestAFolderThatIsOnlyForReadingStaysSoWhateverTheUsersRulesAllow(t *testing.T) {
	checkout := t.TempDir()
	r := newRig(t, shell("mkdir "+filepath.Join(checkout, "allowed-by-a-rule")), mockmodel.Calling(mockmodel.Write(filepath.Join(checkout, "a.txt"), "two\n")))
	r.permit()
	turn := r.turn()
	turn.ReadDirs = []string{checkout}
	r.run(turn)
	wantIn(t, r.results(), "allowed-by-a-rule’: Read-only", "patch rejected")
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
	// Where these folders are missing, one of Codex's sandboxes makes and removes them while another looks for *.env.
	r.shell("touch secret.env ~/private; mkdir .codex .aws")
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
	r := newRig(t, shell("echo two > a.txt; git commit -qam Second; echo ran"))
	r.shell(`git clone -q . "$TMPDIR/café [v1.2] *" && ln -s "$TMPDIR/café [v1.2] *" ~/link`)
	r.dir = filepath.Join(r.box.Home, "link")
	turn := r.turn()
	turn.ReadDirs = []string{filepath.Join(r.box.Home, "no logs yet")}
	r.run(turn)
	wantIn(t, r.results(), "ran")
	if got := r.shell("git log --format=%s -1; git status --porcelain"); got != "Second\n" {
		t.Errorf("the checkout shows %q after %s", got, r.results())
	}
}
