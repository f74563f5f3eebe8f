package restore

import (
	"testing"

	"autodev/shared/protocol"
)

func TestIgnoredFilesComeBackAloneAndStayHiddenThoughTheirRuleIsGone(t *testing.T) {
	c := newCheckout(t, "echo data/ >.gitignore; mkdir data; echo one | tee data/set >data/tracked; git add -f data/tracked")
	c.copies = true
	target := c.checkpoint()
	c.sh("rm .gitignore data/set; echo two >data/tracked")
	plan, err := c.restorer().Plan(c.Context(), protocol.RestoreTarget{Ignored: true}, target)
	c.ok(err)
	_, err = c.apply(plan)
	c.ok(err)
	c.equal("files", c.sh("cat data/set data/tracked"), "one\ntwo")
	c.equal("untracked", c.sh("git ls-files --others --exclude-standard"), "")
}

func TestDamagedCopiesDoNotHinderTheRestOfARestore(t *testing.T) {
	c := newCheckout(t, "echo one >a; echo .env >.gitignore; echo KEY=1 >.env")
	c.copies = true
	target := c.checkpoint()
	c.sh(`rm -rf a .env "$RUN"/objects/??`)
	result := c.restore(target)
	c.equal("changes", result.Changes, []protocol.Change{{Path: "a", Kind: protocol.Added}})
	c.equal("spared", len(result.Spared), 1)
}
