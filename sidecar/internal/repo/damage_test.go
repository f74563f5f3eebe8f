package repo

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/refs"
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
			p.Sh(prune)
			p.OK(r.Keep(t.Context(), "run", 1, snapshot))
			p.Equal("the file", p.Sh("git fsck --no-dangling; git show refs/autodev/run/1:src/new.txt"), "new")
		})
	}
}

func TestAPinOutlastsAGCThatBeganBeforeIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo new >src/new.txt")
	r := p.open()
	snapshot := p.snapshot(r)
	// This process plays a gc that has chosen what to delete.
	p.Write(".git/gc.pid", fmt.Sprint(os.Getpid(), " host"))
	kept := make(chan error)
	go func() { kept <- r.Keep(t.Context(), "run", 1, snapshot) }()
	for deadline := time.Now().Add(hang.Wait); !disk.Exists(r.dir.RefPath("", refs.Own+"run/1")) && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	p.Sh(loseObject + "lose refs/autodev/run/1:src/new.txt; lose refs/autodev/run/1; rm .git/gc.pid")
	p.OK(<-kept)
	p.Equal("the file", p.Sh("git fsck --no-dangling; git show refs/autodev/run/1:src/new.txt"), "new")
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
				p.Write("src/a.txt", fmt.Sprint(seq))
				p.OK(r.Keep(t.Context(), "run", seq, p.snapshot(r)))
			}
			damaged := func() (found []bool) {
				pins, err := r.Pins(t.Context(), "run/")
				p.OK(err)
				for _, pin := range pins {
					found = append(found, pin.Damaged)
				}
				return found
			}
			keep(0)
			keep(1)
			p.Sh(fmt.Sprintf("store=%q; %s%s", r.options.Store, loseObject, c.damage))
			keep(2)
			p.Equal("damaged", damaged(), []bool{false, true, false})
			p.OK(r.Unpin(t.Context(), "run/1"))
			p.Equal("damaged", damaged(), []bool{false, false})
			p.Sh("git gc -q")
		})
	}
}

func TestAFIFOInGitsFolderHangsNoReader(t *testing.T) {
	t.Parallel()
	for _, file := range []string{
		"HEAD", "config", "index", "packed-refs", "refs/heads/main", "logs/HEAD", "info/exclude", "objects/info/alternates",
		"objects/$(git rev-parse HEAD | sed 's,..,&/,')",
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "echo two >src/a.txt; commit second; echo new >new.txt")
			since := protocol.Snapshot{Head: p.Sh("git rev-parse HEAD^")}
			p.Sh("file=.git/" + file + `; mkdir -p "${file%/*}"; rm -f "$file"; mkfifo "$file"`)
			r, err := Open(t.Context(), p.Dir, Options{Checkpoints: true, Store: t.TempDir()})
			if err == nil {
				defer r.Close()
				now, errSnapshot := r.Snapshot(t.Context())
				_, errCredit := r.HasNewCommit(t.Context(), since, now)
				_, errPins := r.Pins(t.Context(), "")
				_, errBaseline := r.Baseline(t.Context())
				err = errors.Join(errSnapshot, errCredit, errPins, errBaseline)
			}
			p.Equal(fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "is a named pipe"), true)
		})
	}
}
