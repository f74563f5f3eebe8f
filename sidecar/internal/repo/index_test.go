package repo

import (
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
)

// oldEntries dates the index so that none of its entries is too new to trust.
const oldEntries = "touch -t 209901010000 .git/index; "

func TestABaselineBelievesOnlyEntriesWhoseStatMatches(t *testing.T) {
	p := newProject(t, oldEntries+"touch -r README.md .git/time; echo README >README.md; touch -r .git/time README.md")
	r := p.open()
	// A wrong hash in the index can only come back if the file is not read.
	r.index.last.settled = true
	wrong := plumbing.NewHash(p.sh("git rev-parse HEAD:README.md"))
	copy(r.index.last.top.child("src").folder.child("a.txt").file.fields[hashAt:], wrong[:])
	pending, err := r.Pending(t.Context())
	p.ok(err)
	p.equal("changes", pending.Changes, []protocol.Change{{Path: "README.md", Kind: protocol.Modified}, {Path: "src/a.txt", Kind: protocol.Modified}})
}

// Git stores the changed entries of a split index without their paths.
func TestASplitIndexWithChangedEntriesIsNotTakenForDamaged(t *testing.T) {
	p := newProject(t, `git config splitIndex.maxPercentChange 100; git update-index --split-index
		echo more | tee -a README.md >>src/a.txt; git add README.md src/a.txt`)
	area, err := p.open().readIndex()
	p.ok(err)
	p.equal("paths", area.paths(""), strings.Fields(p.sh("git ls-files")))
}

func TestIndexIsWrittenBackAsGitWroteIt(t *testing.T) {
	for _, version := range []string{"3", "4"} {
		p := newProject(t, `long=src/$(printf 'x%.0s' $(seq 200)); echo x >$long; touch z; git add $long; git add -N z
			git update-index --assume-unchanged $long README.md; git update-index --skip-worktree src/a.txt
			git update-index --index-version `+version+"; "+oldEntries)
		const list = "git ls-files -v --stage --debug"
		before := p.sh(list)
		encoded, err := p.open().index.last.encodeReplacing("none/", nil)
		p.ok(err)
		p.write(".git/index", string(encoded))
		p.equal("entries", p.sh("git fsck --strict >&2; "+list), before)
	}
}
