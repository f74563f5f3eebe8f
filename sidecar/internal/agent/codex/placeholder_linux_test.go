package codex_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/codex"
)

func TestSessionsAtOnceLeaveEachOthersSandboxWhole(t *testing.T) {
	// The first turn runs no command, and ends in the middle of the second's.
	r := newRig(t, mockmodel.Reply{Hang: true}, shell(`touch "$TMPDIR/signs/running"; until test -e "$TMPDIR/signs/ended"; do sleep 0.05; done
for dir in "$TMPDIR" ~/.npm ~/main/.git ~/main/.git/worktrees/lane; do
	for name in .agents .aws .codex .git; do test -e "$dir/$name" && echo "placeholder $dir/$name"; done
done
for path in .codex .agents ~/extra/.codex ~/.cache/.git ~/outside; do mkdir -p "$path/x" && echo "wrote $path"; done
git commit -q --allow-empty -m Second && echo committed`))
	r.configure(fmt.Sprintf("sandbox_workspace_write.writable_roots = [%q]", filepath.Join(r.box.Home, "extra")))
	r.write(filepath.Join(r.box.Home, ".cache", ".git", "HEAD"), "the user's")
	r.shell(`git clone -q . ~/main && git -C ~/main worktree add -q ~/lane && mkdir ~/extra ~/.npm "$TMPDIR/signs"`)
	common := filepath.Join(r.box.Home, "main", ".git")
	waiter, worker := r.turn(), r.turn()
	waiter.Dir, waiter.GitDirs = filepath.Dir(common), []string{common}
	worker.Dir, worker.GitDirs = filepath.Join(r.box.Home, "lane"), []string{filepath.Join(common, "worktrees", "lane"), common}
	take := func(ctx context.Context, turn *agenttest.Turn) <-chan error {
		done := make(chan error, 1)
		go func() {
			_, err := codex.Provider{}.Run(ctx, turn.Turn)
			done <- err
		}()
		return done
	}
	await := func(happened func() bool, done <-chan error) {
		for timeout := time.After(hang.Wait); !happened(); {
			select {
			case <-timeout:
				t.Fatalf("a turn got no further than %s", r.results())
			case err := <-done:
				t.Fatalf("a turn ended early, with %v after %s", err, r.results())
			case <-time.After(20 * time.Millisecond):
			}
		}
	}

	waiting, end := context.WithCancel(t.Context())
	defer end()
	waited := take(waiting, waiter)
	await(func() bool { return len(r.model.Requests()) > 0 }, waited)
	worked := take(t.Context(), worker)
	await(func() bool { return r.shell(`ls "$TMPDIR/signs"`) != "" }, worked)
	end()
	<-waited
	r.shell(`touch "$TMPDIR/signs/ended"`)
	if err := <-worked; err != nil {
		t.Fatal(err)
	}

	output := r.lastRequest().Results()[0].Text
	if strings.Contains(output, "placeholder ") || strings.Contains(output, "wrote ") || !strings.Contains(output, "committed") {
		t.Error(output)
	}
	if left := r.shell("ls -A ~/extra; ls -A ~/lane"); left != ".git\na.txt\n" {
		t.Errorf("the turns left %q", left)
	}
}
