package repo

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

const loseObject = `lose() { rm -f .git/objects/$(git rev-parse "$1" | sed 's,..,&/,'); }; `

func TestAPinOfObjectsThatWerePrunedIsWhole(t *testing.T) {
	t.Parallel()
	for name, prune := range map[string]string{
		"all of them":   "git gc -q --prune=now",
		"only one file": loseObject + "lose $(git hash-object src/new.txt)",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "echo new >src/new.txt")
			r := p.open()
			snapshot := p.snapshot(r)
			p.sh(prune)
			p.ok(r.Keep(t.Context(), "run", 1, snapshot))
			p.equal("the file", p.sh("git fsck --no-dangling; git show refs/autodev/run/1:src/new.txt"), "new")
		})
	}
}

func TestAPinOutlastsAGCThatBeganBeforeIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo new >src/new.txt")
	r := p.open()
	snapshot := p.snapshot(r)
	// This process plays a gc that has chosen what to delete.
	p.write(".git/gc.pid", fmt.Sprint(os.Getpid(), " host"))
	kept := make(chan error)
	go func() { kept <- r.Keep(t.Context(), "run", 1, snapshot) }()
	for deadline := time.Now().Add(time.Minute); !exists(r.refPath("", ownRefs+"run/1")) && time.Now().Before(deadline); {
		time.Sleep(gcInterval)
	}
	p.sh(loseObject + "lose refs/autodev/run/1:src/new.txt; lose refs/autodev/run/1; rm .git/gc.pid")
	p.ok(<-kept)
	p.equal("the file", p.sh("git fsck --no-dangling; git show refs/autodev/run/1:src/new.txt"), "new")
}

func TestADamagedPinIsListedAndHindersNoOther(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, format, damage string }{
		{"no commit", "sha1", "lose refs/autodev/run/1"},
		{"no commit, SHA-256", "sha256", `rm "$store/pins/run/1.json"; git update-ref refs/autodev/run/1 $(git commit-tree -m old HEAD:); lose refs/autodev/run/1`},
		{"an empty ref", "sha1", ": >.git/refs/autodev/run/1"},
		{"a ref of zeros", "sha1", "echo " + strings.Repeat("0", 40) + " >.git/refs/autodev/run/1"},
		{"a torn file on the shelf", "sha1", `mkdir -p "$store/pins/run"; echo '{"snap' >"$store/pins/run/1.json"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newProjectIn(t, c.format, "")
			r := p.open()
			keep := func(seq int64) {
				p.write("src/a.txt", fmt.Sprint(seq))
				p.ok(r.Keep(t.Context(), "run", seq, p.snapshot(r)))
			}
			damaged := func() (found []bool) {
				pins, err := r.Pins(t.Context(), "run/")
				p.ok(err)
				for _, pin := range pins {
					found = append(found, pin.Damaged)
				}
				return found
			}
			keep(0)
			keep(1)
			p.sh(fmt.Sprintf("store=%q; %s%s", r.options.Store, loseObject, c.damage))
			keep(2)
			p.equal("damaged", damaged(), []bool{false, true, false})
			p.ok(r.Unpin(t.Context(), "run/1"))
			p.equal("damaged", damaged(), []bool{false, false})
			p.sh("git gc -q")
		})
	}
}
