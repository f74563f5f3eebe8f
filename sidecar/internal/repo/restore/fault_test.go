package restore

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"autodev/shared/protocol"
)

// scene is a restore with every kind of step, and the files on either side of it.
type scene struct {
	checkout
	target           protocol.Snapshot
	before, restored files
}

func newScene(t *testing.T) scene {
	t.Helper()
	c := newCheckout(t, "echo then.log >.gitignore; echo one | tee edited swapped >hidden")
	c.copies = true
	c.sh("echo KEY=1 >.env")
	s := scene{checkout: c, target: c.checkpoint()}
	c.sh(`rm .env; git rm -q --cached hidden; printf 'hidden\nnow.log\n' >.gitignore
		rm swapped; mkdir swapped; echo two | tee edited hidden swapped/file then.log >now.log; ln -s edited link`)
	s.before = c.files()
	c.restore(s.target)
	s.restored = c.files()
	c.sh("grep KEY .env; grep two then.log; grep two now.log; grep one hidden; grep one swapped; test ! -L link")
	s.reset()
	return s
}

// reset undoes a restore, and forgets it.
func (s scene) reset() {
	s.Helper()
	s.undo()
	s.equal("after the undo", s.files(), s.before)
	s.sh(`rm "$RUN/restore.json"`)
}

// takeBack undoes a restore that was cut short, if it had got as far as its record.
func (s scene) takeBack() {
	s.Helper()
	if _, err := s.restorer().PlanUndo(s.Context()); errors.Is(err, ErrNothingToUndo) {
		s.equal("files", s.files(), s.before)
		return
	}
	s.reset()
}

// finish completes a restore that was cut short, and undoes it.
func (s scene) finish() {
	s.Helper()
	s.restore(s.target)
	s.equal("after finishing", s.files(), s.restored)
	s.sh("test ! -e " + stagingFolder)
	s.reset()
}

// victim is a restore or an undo that kills its own process before a change.
type victim struct {
	Dir, RunDir string
	// Target is zero for an undo.
	Target protocol.Snapshot
	Change int
}

const lastWords = "about to be killed"

var plays = flag.String("victim", "", "play this victim, given as JSON")

// playsVictim reports whether this process is one that killAt started, and has come through alive.
func playsVictim(t *testing.T) bool {
	if *plays == "" {
		return false
	}
	var v victim
	c := checkout{T: t, copies: true}
	c.ok(json.Unmarshal([]byte(*plays), &v))
	c.dir, c.runDir = v.Dir, v.RunDir
	plan := c.planUndo
	if v.Target.Tree != "" {
		plan = func() *Plan { return c.plan(v.Target) }
	}
	_, err := c.applyWith(plan(), v.Change, func() {
		self, err := os.FindProcess(os.Getpid())
		c.ok(err)
		fmt.Print(lastWords)
		c.ok(self.Kill())
		select {}
	})
	c.ok(err)
	return true
}

// killAt restores a target, or undoes with none, in a process that is killed
// before its nth change. It returns false if there were not that many.
func (s scene) killAt(target protocol.Snapshot, n int) bool {
	s.Helper()
	part, err := json.Marshal(victim{s.dir, s.runDir, target, n})
	s.ok(err)
	cmd := exec.CommandContext(s.Context(), os.Args[0], "-test.run=^"+s.Name()+"$", "-victim="+string(part))
	cmd.Env = append(os.Environ(), "TMPDIR="+s.TempDir())
	output, err := cmd.CombinedOutput()
	if err != nil && string(output) != lastWords {
		s.Fatalf("%v\n%s", err, output)
	}
	return err != nil
}

func atEachStep(t *testing.T, try func(s scene, n int) (happened bool)) {
	t.Helper()
	s, stride := newScene(t), 1
	if testing.Short() {
		stride = 6
	}
	n := 0
	for try(s, n) {
		n += stride
	}
	if n < 12 {
		t.Fatalf("only %d steps were tried", n)
	}
}

func TestRestoreKilledAtAnyStepCanBeFinishedOrUndone(t *testing.T) {
	if playsVictim(t) {
		return
	}
	t.Parallel()
	atEachStep(t, func(s scene, n int) bool {
		if !s.killAt(s.target, n) {
			return false
		}
		if CheckFinished(s.record()) == nil {
			s.equal("files, with no record of a restore", s.files(), s.before)
		} else {
			_, err := s.restorer().Plan(s.Context(), protocol.RestoreTarget{Seq: 7}, s.target)
			s.refused(err, "stopped halfway")
		}
		s.takeBack()
		s.killAt(s.target, n)
		s.finish()
		return true
	})
}

func TestUndoKilledAtAnyStepCanBeFinished(t *testing.T) {
	if playsVictim(t) {
		return
	}
	t.Parallel()
	atEachStep(t, func(s scene, n int) bool {
		s.restore(s.target)
		killed := s.killAt(protocol.Snapshot{}, n)
		if killed {
			s.reset()
		}
		return killed
	})
}

func TestUsersCommitAndGCAtAnyStepLoseNothing(t *testing.T) {
	t.Parallel()
	atEachStep(t, func(s scene, n int) bool {
		var head string
		happened, err := s.applyWith(s.plan(s.target), n, func() {
			head = s.sh("git add -A; git commit -q --allow-empty -m Mine; git gc -q --prune=now; git rev-parse HEAD")
		})
		if !happened {
			return false
		}
		// Only before it has saved the present may a restore give up.
		if err != nil {
			s.refused(err, "no file was changed")
		} else {
			s.equal("files", s.files(), s.restored)
		}
		s.takeBack()
		s.equal("the user's commit", s.sh("git rev-parse HEAD"), head)
		s.sh("git fsck --strict; git ls-files " + stagingFolder + " | (! grep .); git rm -q --cached --ignore-unmatch hidden now.log")
		return true
	})
}

func TestEditDuringARestoreIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	atEachStep(t, func(s scene, n int) bool {
		happened, err := s.applyWith(s.plan(s.target), n, func() { s.sh("echo typed just now >edited") })
		if !happened {
			return false
		}
		if err != nil {
			s.refused(err, `"edited" changed during the restore`)
		}
		s.sh("grep typed edited; echo two >edited")
		s.takeBack()
		return true
	})
}
