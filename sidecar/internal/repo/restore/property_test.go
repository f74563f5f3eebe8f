package restore

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
)

// disturb makes random changes among so few names that they collide. One that
// the system refuses, such as moving a folder into itself, is passed over.
func (c checkout) disturb(random *rand.Rand, changes int) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	somewhere := func() string { return filepath.Join(pick("", "", "a", "b", "a/b"), pick("a", "b", "c", "x.log")) }
	root, err := os.OpenRoot(c.dir)
	c.ok(err)
	defer root.Close()
	makeRoom := func(name string) {
		for _, dir := range slices.Backward(slices.Collect(disk.Parents(name))) {
			if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
				_ = root.Remove(dir)
				c.ok(root.Mkdir(dir, 0o755))
			}
		}
		c.ok(root.RemoveAll(name))
	}
	for range changes {
		switch name := somewhere(); random.IntN(10) {
		case 0:
			_ = root.RemoveAll(name)
		case 1:
			_ = root.Rename(name, somewhere())
		case 2:
			makeRoom(name)
			c.ok(root.Symlink(pick("a", "../b", "missing"), name))
		case 3:
			makeRoom(name)
			c.ok(root.Mkdir(name, 0o750))
		case 4:
			name = filepath.Join(filepath.Dir(name), ".gitignore")
			makeRoom(name)
			c.ok(root.WriteFile(name, []byte(pick("", "*.log", "a/", "/b", "c", "*")+"\n"+pick("", "!x.log", "!a", "b/*")+"\n"), 0o644))
		default:
			makeRoom(name)
			c.ok(root.WriteFile(name, []byte(pick("", "one\n", "two\r\n", "three")), []os.FileMode{0o644, 0o644, 0o755, 0o600, 0o700}[random.IntN(5)]))
		}
	}
}

// gitsView is the tree that `git add -A` makes, and the files that it passes over.
func (c checkout) gitsView() (tree string, ignored []string) {
	view := strings.Fields(c.sh(`export GIT_INDEX_FILE="$RUN/index"; cp .git/index "$RUN"; git add -A; git write-tree; git ls-files -oi --exclude-standard`))
	return view[0], view[1:]
}

// ignoredAt asks git which of the paths the rules in a tree match.
func (c checkout) ignoredAt(tree string, paths []string) []string {
	if len(paths) == 0 {
		return []string{}
	}
	return strings.Fields(c.sh(fmt.Sprintf(`mkdir "$RUN/then"; export GIT_DIR="$PWD/.git" GIT_WORK_TREE="$RUN/then" GIT_INDEX_FILE="$RUN/then.index"; cd "$RUN/then"
		git read-tree %s; git ls-files '*.gitignore' | git checkout-index --stdin; git check-ignore --no-index %s || test $? = 1`, tree, strings.Join(paths, " "))))
}

func TestRandomChangesAreRestoredAsGitSeesThemAndUndoneExactly(t *testing.T) {
	seeds := uint64(40)
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			c := newCheckout(t, "")
			c.disturb(random, 8)
			c.sh("git add -A")
			c.disturb(random, 8)
			checkpoint := c.checkpoint()
			gitsTree, _ := c.gitsView()
			c.equal("checkpoint", checkpoint.Tree, gitsTree)

			c.disturb(random, 1+random.IntN(16))
			before := c.files()
			_, ignored := c.gitsView()
			result := c.restore(checkpoint)
			restored := c.files()
			c.judge(checkpoint, result, ignored, before, restored)

			c.undo()
			c.equal("after the undo", c.files(), before)
			c.undo()
			c.equal("after undoing the undo", c.files(), restored)
		})
	}
}

// judge has git compare the files with the checkpoint. Each difference needs a reason.
func (c checkout) judge(checkpoint protocol.Snapshot, result protocol.RestoreResult, ignored []string, before, restored files) {
	spared := func(name string) bool {
		return slices.ContainsFunc(result.Spared, func(s protocol.Spared) bool { return s.Path == name })
	}
	var deleted []string
	for _, change := range result.Changes {
		if change.Kind == protocol.Deleted && !strings.HasSuffix(change.Path, "/") { // an empty folder may be in a file's way
			deleted = append(deleted, change.Path)
		}
	}
	c.equal("deleted, though ignored then", c.ignoredAt(checkpoint.Tree, deleted), []string{})
	stored := strings.Fields(c.sh("git ls-tree -r --name-only " + checkpoint.Tree))
	for _, name := range ignored {
		if !slices.Contains(stored, name) {
			c.equal("the ignored "+name, restored[name], before[name])
		}
	}
	differences := c.sh(`export GIT_INDEX_FILE="$RUN/all.index"; git add -Af; git diff-index --cached --name-status ` + checkpoint.Tree)
	for line := range strings.Lines(differences) {
		status, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !spared(name) && (status != "A" || !slices.Contains(ignored, name)) {
			c.Fatalf("%s differs from the checkpoint (%s), and was neither ignored nor reported: %+v", name, status, result)
		}
	}
}
