package restore

import (
	"testing"

	"autodev/shared/protocol"
)

const innerRepositories = `git init -q sub; echo one >sub/a; echo '*.log' >sub/.gitignore; git -C sub add .
	git -C sub -c user.name=Dev -c user.email=dev@example.invalid commit -qm one
	git submodule add -q ./sub sub; git submodule -q absorbgitdirs; echo one >outer; git add .; git commit -qm sub; git init -q fresh; echo one >fresh/a`

const editInner = "echo two | tee outer sub/{a,new,mine.log} fresh/{a,new}"

func TestInnerRepositoriesGetTheirFilesBack(t *testing.T) {
	c := newCheckout(t, "")
	c.sh(innerRepositories)
	const gitFiles = "find sub/.git fresh/.git .git/modules -type f | sort | xargs cksum"
	checkpoint, untouched := c.checkpoint(), c.sh(gitFiles)
	c.sh(editInner)
	before := c.files()
	c.restore(checkpoint)
	c.equal("files", c.sh("cat sub/a fresh/a sub/mine.log; ls sub fresh | grep -c new || true"), "one\none\ntwo\n0")
	c.undo()
	c.equal("after the undo", c.files(), before)
	c.equal("the inner .git", c.sh(gitFiles), untouched)
}

// Format 1 recorded a submodule as git does, and left out a repository with no commit.
func TestACheckpointWithoutInnerFilesLeavesThemAlone(t *testing.T) {
	c := newCheckout(t, "")
	c.sh(innerRepositories)
	old := protocol.Snapshot{Tree: c.sh("git add -A . ':!fresh'; git write-tree")}
	c.sh(editInner)
	restorer := c.restorer()
	restorer.LeftOut = []string{"fresh"}
	plan, err := restorer.Plan(t.Context(), protocol.RestoreTarget{}, old)
	c.ok(err)
	c.equal("changes", plan.Preview.Changes, []protocol.Change{{Path: "outer", Kind: protocol.Modified}})
}
