package repo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"autodev/sidecar/internal/repo/repotest"
)

func TestAUsersCommitAndGCAtTheSameMomentLoseNothing(t *testing.T) {
	skipShort(t)
	for kind := range strings.FieldsSeq("plain autocrlf sha256 reftable") {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := newKind(t, kind)
			// Either side may lose a race for a lock. The user notes the commits that git made.
			user := exec.CommandContext(t.Context(), "bash", "-c", `for i in 1 2 3 4 5 6; do
				until echo $RANDOM >>user.txt && git add user.txt && git commit -qm "user $i"; do ((SECONDS < 60)) || exit 1; done; git gc -q; done; true`)
			user.Dir = p.Dir
			p.OK(user.Start())
			done := make(chan error, 1)
			go func() { done <- user.Wait() }()
			r, turns := p.open(), int64(0)
			for ; len(done) == 0 || turns < 3; turns++ {
				p.Write("turn.txt", fmt.Sprint(turns))
				if turns < 6 {
					if _, err := r.Baseline(t.Context()); err != nil {
						t.Logf("the baseline gave way: %v", err)
					}
				}
				p.OK(r.Keep(t.Context(), "run", turns, p.snapshot(r)))
			}
			p.OK(<-done)
			p.Equal("the user's commits", p.Sh("git fsck --strict --no-dangling >&2; git log --format=%s | grep -c ^user"), "6")
			var commands, want []string
			for turn := range turns {
				commands, want = append(commands, p.showing(r, CheckpointName("run", turn), "turn.txt")), append(want, fmt.Sprint(turn))
			}
			p.Equal("checkpoints", p.Sh(strings.Join(commands, "\n")), strings.Join(want, ""))
		})
	}
}

func TestSomeoneElsesLockIsNamedInEveryFormat(t *testing.T) {
	skipShort(t)
	for _, c := range []struct{ kind, lock string }{
		{"autocrlf", "index.lock"}, {"autocrlf", "refs/heads/main.lock"},
		{"sha256", "HEAD.lock"}, {"sha256", "refs/heads/main.lock"}, {"reftable", "reftable/tables.list.lock"},
	} {
		p := projectAt(t, repotest.Build(t, c.kind))
		r, before := p.open(), p.Sh(userState)
		path := filepath.Join(r.dir.GitDir, c.lock)
		p.OK(os.WriteFile(path, nil, 0o600))
		var err error
		synctest.Test(t, func(t *testing.T) { _, err = r.Baseline(t.Context()) })
		locked, _ := errors.AsType[*LockedError](err)
		p.Equal("lock", locked, &LockedError{Path: path})
		p.Equal("state", p.Sh(userState), before)
		p.OK(os.Remove(path))
		p.baseline(r)
	}
}
