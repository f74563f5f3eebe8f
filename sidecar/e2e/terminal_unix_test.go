//go:build unix

package e2e

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/proc"
)

// terminal is autodev on a terminal of its own.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	output *bufio.Reader
}

func onTerminal(t *testing.T, env []string, args ...string) *terminal {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary(), args...)
	cmd.Dir, cmd.Env = t.TempDir(), env
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return &terminal{t: t, cmd: cmd, keys: file, output: bufio.NewReader(file)}
}

// await reads up to text, and returns all that it read.
func (term *terminal) await(text string) string {
	term.t.Helper()
	var seen strings.Builder
	for !strings.HasSuffix(seen.String(), text) {
		b, err := term.output.ReadByte()
		if err != nil {
			term.t.Fatalf("never saw %q: %v, after %q", text, err, seen.String())
		}
		seen.WriteByte(b)
	}
	return seen.String()
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.keys.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

func TestDemoAsksItsGateInPlaceAndCtrlCLeavesNothing(t *testing.T) {
	box, scratch := newBox(t), t.TempDir()
	box.Setenv("TERM", "xterm")
	box.Setenv("TMPDIR", scratch)
	term := onTerminal(t, box.Env, "demo")

	term.await("editing slug.sh")
	term.press("y\r") // too early to be an answer
	term.await("then Enter")
	term.press("\rn keep it\r")
	if seen := term.await("Reason: keep it"); strings.Contains(seen, "approved") {
		t.Errorf("an early y or a bare Enter approved the gate: %q", seen)
	}

	term.await("$ sh test.sh")
	term.press("\x03")
	if seen := term.await("is removed"); !strings.Contains(seen, "\x1b[?25h") {
		t.Errorf("the cursor stayed hidden: %q", seen)
	}
	if err := term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("the demo ended with %v, want exit code 130", err)
	}
	if left, err := proc.Marked("HOME", box.Home); err != nil || len(left) > 0 {
		t.Errorf("processes left: %v, %v", left, err)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("files left: %v, %v", left, err)
	}
}

func TestCheckThatFailsAtTheStartIsAskedAboutWhileTheRunGoesOn(t *testing.T) {
	box := newBox(t)
	box.Setenv("TERM", "xterm")
	box.Setenv("WORK", box.Home)
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write("agent.sh", scriptedAgent)
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\n---\nYou are scripted.\n")
	p.configure(`{"checks": [{"name": "old", "run": "echo It was so.; test -e mended"}]}`)
	p.sh(`echo 'if [ $TURN = 1 ]; then block go; post say Begun.; else touch mended; post done Done.; fi' >"$WORK/builder.sh"`)
	term := onTerminal(t, box.Env, "-C", p.dir, "run", "--yes", "Follow the script.")
	term.await("    It was so.")
	term.await("the run goes on")
	term.press("Yes, mend it.\r")
	term.await("Ctrl-C")
	for len(p.status().NeedsYou) > 0 {
		term.await("Ctrl-C")
	}
	p.sh(`touch "$WORK/go"`)
	term.await("Completed")
	p.sh(`grep -q '> Yes, mend it.' "$WORK"/builder.[12].prompt`)
}

func TestTypedLineIsAMessageAndAnswersNothingThatAppearsMeanwhile(t *testing.T) {
	box := newBox(t)
	box.Setenv("TERM", "xterm")
	box.Setenv("WORK", box.Home)
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write("agent.sh", scriptedAgent)
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\n---\nYou are scripted.\n")
	p.sh(`cat >"$WORK/builder.sh" <<'END'
case $TURN in
1) echo Thinking; block never ;;
2) echo Reading; block gate; tool post '{"kind": "gate", "text": "Ship it.", "action": "npm publish"}' ;;
3) post say Noted. ;;
4) block ask; tool post '{"kind": "say", "text": "Which?", "handoff": "user", "options": ["Tabs", "Spaces"]}' ;;
5) post say Noted. ;;
*) echo Turn six; block never ;;
esac
END`)
	term := onTerminal(t, box.Env, "-C", p.dir, "run", "--yes", "Follow the script.")
	term.await("Thinking")
	term.press("Use 表x\x7f:\x1b[200~\r\tkeep it\x1b[201~\r")
	term.await("queued")
	term.await("Ctrl-S sends it now")
	term.press("\x13")
	term.await("✓ read")

	term.press("y")
	term.await("Enter sends it")
	p.sh(`touch "$WORK/gate"`)
	term.await("Tab to answer g")
	term.press("\r")
	term.await("Noted.")
	if seen := term.await("then Enter"); strings.Contains(seen, "approved") {
		t.Fatalf("a message approved the gate: %q", seen)
	}
	term.press("n\r")
	term.await("denied")

	term.press("Keep it short.")
	term.await("short.")
	p.sh(`touch "$WORK/ask"`)
	term.await("Tab to answer q")
	term.press("\r")
	term.await("Noted.")
	term.await("↑ ↓ choose")
	term.press("2\r")
	term.await("Turn six")
	prompt := p.sh(`cat "$WORK/builder.6.prompt"`)
	for _, want := range []string{"wrote:\n> Use 表:\n> \tkeep it\n", "wrote:\n> y\n", "wrote:\n> Keep it short.\n", "answered:\n> Spaces\n"} {
		if !strings.Contains(prompt, want) {
			t.Errorf("the prompt lacks %q:\n%s", want, prompt)
		}
	}

	term.press("half a thought\x03")
	term.await("Not sent: ")
	term.await("half a thought")
	p.autodev(0, "stop")
}
