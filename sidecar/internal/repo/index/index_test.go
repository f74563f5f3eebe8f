package index

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

func read(p repotest.Folder) *Index {
	p.Helper()
	dir, err := gitdir.Discover(p.Dir)
	p.OK(err)
	found, err := new(Cache).Read(dir, false)
	p.OK(err)
	return found
}

// Git stores the changed entries of a split index without their paths.
func TestASplitIndexWithChangedEntriesIsNotTakenForDamaged(t *testing.T) {
	p := repotest.New(t, "sha1", `git config splitIndex.maxPercentChange 100; git update-index --split-index
		echo more | tee -a README.md >>src/a.txt; git add README.md src/a.txt`)
	area := read(p)
	p.Equal("paths", area.Paths(""), strings.Fields(p.Sh("git ls-files")))
}

func TestAPeekNeverDeniesATrackedFile(t *testing.T) {
	for _, c := range []struct {
		format, script string
		sure           bool // of the file that is not tracked
	}{
		{"sha1", "", true},
		{"sha1", "git update-index --index-version 4", true},
		{"sha1", "git update-index --split-index", false},
		{"sha1", "git sparse-checkout set --cone --sparse-index other", false},
		{"sha1", "for n in $(seq 300); do : >$(printf 'a%0200d' $n); done; git add .", false},
		{"sha256", "", false},
	} {
		p := repotest.New(t, c.format, c.script)
		p.Equal(c.script+": tracked", SurelyLacks(p.Dir, "src/a.txt") || SurelyLacks(p.Dir+"/src", "a.txt"), false)
		p.Equal(c.script+": not tracked", SurelyLacks(p.Dir, "src/0.txt"), c.sure)
	}
}

func TestIndexIsWrittenBackAsGitWroteIt(t *testing.T) {
	for _, version := range []string{"3", "4"} {
		p := repotest.New(t, "sha1", `long=src/$(printf 'x%.0s' $(seq 200)); echo x >$long; touch z; git add $long; git add -N z
			git update-index --assume-unchanged $long README.md; git update-index --skip-worktree src/a.txt
			git update-index --index-version `+version+"; touch -t 209901010000 .git/index")
		const list = "git ls-files -v --stage --debug"
		before := p.Sh(list)
		encoded, err := read(p).EncodeReplacing("none/", nil)
		p.OK(err)
		p.Write(".git/index", string(encoded))
		p.Equal("entries", p.Sh("git fsck --strict >&2; "+list), before)
	}
}

func FuzzAnIndexIsRefusedOrKeepsItsEntries(f *testing.F) {
	p := repotest.New(f, "sha1", "touch z; git add -N z")
	for _, version := range []string{"3", "4"} {
		p.Sh("git update-index --index-version " + version)
		raw, err := os.ReadFile(filepath.Join(p.Dir, ".git", "index"))
		p.OK(err)
		f.Add(raw[:len(raw)-20])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		skippedChecksum := make([]byte, 20)
		area, err := decode(append(body[:len(body):len(body)], skippedChecksum...))
		if err != nil {
			return
		}
		encoded, err := area.EncodeReplacing("\x00", nil)
		if err != nil {
			return
		}
		again, err := decode(encoded)
		if err != nil || len(again.records) != len(area.records) {
			t.Fatalf("%d entries did not read back: %v", len(area.records), err)
		}
		for i, was := range area.records {
			if is := again.records[i]; is.path != was.path || is.Hash() != was.Hash() || is.Mode() != was.Mode() {
				t.Errorf("%q came back as %q", was.path, is.path)
			}
		}
	})
}
