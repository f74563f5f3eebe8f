package repo

import (
	"os"
	"path/filepath"
	"testing"
)

// In each case the index misleads about the file f, in most with a stat that matches and nothing else to show it.
func TestAFirstSnapshotHoldsTheBytesOnDiskWhateverTheIndexSays(t *testing.T) {
	// once stages f under attributes, and with settings, that leave no trace.
	const once = `once() { echo "f $1" >.git/once; shift; git -c core.attributesFile=.git/once "$@"; rm .git/once; }; `
	const edit = "touch -r f .git/time; echo two >f; touch -r .git/time f"
	for name, script := range map[string]string{
		"autocrlf":                        `printf 'a\r\nb' >f; git -c core.autocrlf=input add f`,
		"eol at checkout":                 `echo a >f; git add f; rm f; once eol=crlf checkout f`,
		"an ident of the same size":       `printf '$Id: %040d $' 0 >f; git add f; rm f; once ident checkout f`,
		"a filter that keeps the size":    `echo abc >f; once filter=x -c 'filter.x.clean=tr a-z A-Z' add f`,
		"an encoding that keeps the size": `printf '\x81\x82\x83' >f; once working-tree-encoding=IBM037 add f`,
		"a racy edit":                     `echo one >f; git add f; echo two >f`,
		"ctime distrusted":                `git config core.trustctime false; git config core.checkStat minimal; echo one >f; git add f;` + edit,
		"assume-unchanged":                `echo one >f; git add f; git update-index --assume-unchanged f;` + edit,
		"skip-worktree":                   `echo one >f; git add f; git update-index --skip-worktree f;` + edit,
		"a split index":                   `echo abc >f; once filter=x -c 'filter.x.clean=tr a-z A-Z' add f; git update-index --split-index`,
		"intent to add":                   `echo one >f; git add -N f`,
		"a missing object":                `echo only >f; git add f; rm -f .git/objects/$(git rev-parse :f | sed 's,..,&/,')`,
		"a pack that is gone":             `echo only >f; git -c core.bigFileThreshold=1 add f; rm -f .git/objects/pack/*.pack`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, once+script+"; "+oldEntries)
			onDisk, err := os.ReadFile(filepath.Join(p.Dir, "f"))
			p.OK(err)
			staged := p.Sh("git cat-file blob :f || echo missing")
			p.Equal("the index is right", staged == p.Sh("cat f"), false)
			r := p.open()
			p.Equal("stored", p.read(r, p.snapshot(r), "f"), string(onDisk))
		})
	}
}
