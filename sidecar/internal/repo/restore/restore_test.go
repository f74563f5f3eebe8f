package restore

import (
	"os"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
)

func TestRestoreSparesWhatACheckpointCannotSee(t *testing.T) {
	for name, test := range map[string]struct{ then, now, want, spared string }{
		"ignored then": {
			then: "echo data >.gitignore", now: "echo mine >data; : >.gitignore",
			want: "grep mine data; grep data .gitignore", spared: "data was ignored then",
		},
		"ignored now, and no longer afterwards": {
			now: "echo data >.gitignore; echo mine >data", want: "grep mine data; test ! -e .gitignore",
		},
		"ignored now, but tracked": {
			now: "echo data >.gitignore; echo mine >data; git add -f data", want: "grep mine data", spared: "data is ignored",
		},
		"a secret": {now: "echo key >.env; echo key >a.pem; git add a.pem", want: "test -e .env -a -e a.pem", spared: "a.pem is a secret"},
		"large":    {now: "seq 1000 >large", want: "test -e large"},
		"an ignored file in a folder that was a file": {
			then: "echo '*.log' >.gitignore; echo file >x", now: "rm x; mkdir x; echo mine >x/a.log",
			want: "grep mine x/a.log", spared: "x is now a folder",
		},
		"a nested repository": {
			then: "mkdir lib; echo old >lib/a", now: "git rm -rq --cached lib; cd lib; echo new >a; git init -q; git add a; git commit -qm a",
			want: "grep old lib/a; git -C lib show HEAD:a | grep new",
		},
		"a pipe": {then: "echo file >x", now: "rm x; mkfifo x", want: "test -p x", spared: "x is now a pipe"},
		"the memory": {
			then: "mkdir .autodev; echo old >.autodev/memory.md", now: "echo new >.autodev/memory.md", want: "grep new .autodev/memory.md",
		},
		"what a symlink leads to": {
			then: "mkdir d; echo old | tee d/a >f", now: `rm -r d f; echo outside >"$RUN/a"; ln -s "$RUN" d; ln -s "$RUN/a" f`,
			want: `grep outside "$RUN/a"; grep old d/a; grep old f; test ! -L d -a ! -L f`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, "echo one >edited\n"+test.then)
			checkpoint := c.checkpoint()
			c.sh("echo two >edited\n" + test.now)
			before := c.files()
			result := c.restore(checkpoint)
			c.sh("grep one edited\n" + test.want)
			var lines []string
			for _, file := range result.Spared {
				lines = append(lines, file.Path+" "+file.Why)
			}
			spared := strings.Join(lines, "\n")
			if !strings.HasPrefix(spared, test.spared) || test.spared == "" && spared != "" {
				t.Errorf("spared %q, want %q", spared, test.spared)
			}
			c.undo()
			c.equal("after the undo", c.files(), before)
		})
	}
}

func TestFileThatWasTooLargeThenIsNotDeleted(t *testing.T) {
	c := newCheckout(t, "")
	c.sh("seq 1000 >data")
	checkpoint := c.checkpoint()
	c.sh("echo small >data")
	r := c.restorer()
	r.LeftOut = []string{"data"}
	plan, err := r.Plan(t.Context(), protocol.RestoreTarget{}, checkpoint)
	c.ok(err)
	c.equal("idle", plan.Idle(), true)
}

func TestOverwrittenIgnoredFileComesBackAfterGC(t *testing.T) {
	c := newCheckout(t, "echo old >config")
	checkpoint := c.checkpoint()
	c.sh("git rm -q --cached config; echo config >.gitignore; seq 1000 >config; chmod 600 config")
	before := c.files()
	c.restore(checkpoint)
	c.sh("grep old config; git gc -q --prune=now; git fsck --strict")
	c.undo()
	c.equal("after the undo", c.files(), before)
}

func TestFileThatIsTheSameIsNotTouched(t *testing.T) {
	c := newCheckout(t, "echo one | tee same >edited; touch -t 202001010000 same")
	checkpoint := c.checkpoint()
	before := c.sh("echo two >edited; ls -li same")
	c.restore(checkpoint)
	c.equal("the file", c.sh("ls -li same"), before)
}

func TestUndoSavesLaterEditsAndASecondUndoBringsThemBack(t *testing.T) {
	c := newCheckout(t, "echo one | tee a >b")
	checkpoint := c.checkpoint()
	c.sh("echo two >a")
	before := c.files()
	c.restore(checkpoint)
	c.sh("echo later | tee a b >c")
	later := c.files()
	c.undo()
	c.equal("after the undo", c.files(), before)
	c.undo()
	c.equal("after the second", c.files(), later)
}

func TestNameThatIsNotUTF8IsUndone(t *testing.T) {
	c := newCheckout(t, "")
	checkpoint := c.checkpoint()
	c.sh(`echo mine >$'caf\xe9'`)
	before := c.files()
	c.restore(checkpoint)
	c.equal("after the restore", c.files(), files{})
	c.undo()
	c.equal("after the undo", c.files(), before)
}

func TestDamagedRecordIsNamed(t *testing.T) {
	c := newCheckout(t, "")
	c.ok(os.WriteFile(c.record(), []byte("{"), 0o600))
	_, err := c.restorer().PlanUndo(t.Context())
	c.refused(err, c.record())
}

func TestFilesThatWouldComeIntoViewStayHidden(t *testing.T) {
	c := newCheckout(t, "mkdir src; echo one >src/a")
	checkpoint := c.checkpoint()
	c.sh(`printf 'data\nbuild/\n*.log\n' >.gitignore; mkdir -p build/deep; echo mine | tee data build/deep/x 'src/[a] b.log'`)
	c.equal("unignored", c.restore(checkpoint).Unignored, []string{"build", "data", "src/[a] b.log"})
	baseline, err := c.restorer().Repo.Baseline(t.Context())
	c.ok(err)
	c.equal("committed", baseline.Commit, "")
	c.equal("files", c.sh("cat data build/deep/x; touch src/data; git status --porcelain"), "mine\nmine\n?? src/data")
}

// With this many, they are synced together, and saved only by the snapshot that holds them.
func TestManyFilesComeBackAfterGC(t *testing.T) {
	t.Parallel()
	const fill = "mkdir -p a b; for i in $(seq 300); do echo $text a $i >a/$i; echo $text b $i >b/$i; done"
	c := newCheckout(t, "text=old; "+fill+"; git add -A; git commit -qm Old; git gc -q")
	checkpoint, old := c.checkpoint(), c.files()
	c.sh("text=new; " + fill)
	before := c.files()

	r := c.restorer().Repo
	for deadline := time.Now().Add(time.Minute); r.Held("b/300") == "" && time.Now().Before(deadline); {
		_, err := r.Snapshot(c.Context()) // it trusts no stat that is as new as the clock's last tick
		c.ok(err)
	}
	c.equal("the hash of a file that has not changed", r.Held("b/300"), c.sh("git hash-object b/300"))
	c.sh("cp -p b/300 kept; echo NEW b 300 >b/300; touch -r kept b/300")
	c.equal("the hash of one that has, with its size and time", r.Held("b/300"), "")
	c.sh("mv kept b/300")

	c.restore(checkpoint)
	c.equal("after the restore", c.files(), old)
	c.sh("git gc -q --prune=now")
	c.undo()
	c.equal("after the undo", c.files(), before)
}

func TestAFolderThatBecomesASymlinkIsNotFollowed(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "mkdir a b; echo old | tee a/file >b/file")
	checkpoint := c.checkpoint()
	c.sh("echo new | tee a/file >b/file")
	plan := c.plan(checkpoint)
	plan.restorer.reached = func() { c.sh("if grep -q old a/file && test ! -L b; then mv b moved; ln -s moved b; fi") }
	_, err := c.apply(plan)
	c.refused(err, `"b" changed during the restore`)
	c.equal("the file beyond the link", c.sh("cat moved/file"), "new")
}
