package copies

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/objects"
)

// newKeeper makes a project with files of these sizes, and its store inside it.
func newKeeper(t *testing.T, limits Limits, sizes map[string]int) *Keeper {
	t.Helper()
	k := &Keeper{Root: t.TempDir(), Limits: limits}
	k.Dir = filepath.Join(k.Root, "home", "objects")
	for name, size := range sizes {
		write(t, k, name, size)
	}
	var err error
	if k.Store, err = objects.Open(k.Dir, k.Dir, k.Dir, gitdir.Sharing{}); err != nil {
		t.Fatal(err)
	}
	return k
}

func write(t *testing.T, k *Keeper, name string, size int) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(k.onDisk(name)), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(k.onDisk(name), []byte(strings.Repeat("x", size)), 0o600); err != nil {
		t.Fatal(err)
	}
}

// expect copies tops, and checks which paths were copied and which were named as skipped.
func expect(t *testing.T, k *Keeper, tops, copied, skipped string) {
	t.Helper()
	tree, err := k.Copy(t.Context(), strings.Fields(tops))
	if err != nil {
		t.Fatal(err)
	}
	files, err := Read(k.Store, tree)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{strings.Join(slices.Sorted(maps.Keys(files)), " "), strings.Join(slices.Sorted(maps.Keys(k.skipped)), " ")}
	if diff := cmp.Diff([]string{copied, skipped}, got); diff != "" {
		t.Fatalf("copied and skipped (-want +got):\n%s", diff)
	}
}

func TestWhatABuildMakesIsNotCopied(t *testing.T) {
	k := newKeeper(t, DefaultLimits(), map[string]int{
		".env": 1, "target/a": 1, "env/pyvenv.cfg": 1, "tagged/CACHEDIR.TAG": 1, "other/.git": 1, "home/journal": 1,
		"data/node_modules/a": 1, "data/.git/config": 1, "data/out/a.log": 1,
	})
	expect(t, k, ".env target env tagged other home data", ".env data data/out data/out/a.log", "")
}

func TestTheSmallestAreCopiedAndTheRestNamed(t *testing.T) {
	k := newKeeper(t, Limits{FileBytes: 100, AllBytes: 150, Paths: 6}, map[string]int{
		".env": 1, "huge": 101, "data/a": 80, "data/b": 90, "many/1": 0, "many/2": 0, "many/3": 0, "many/4": 0, "many/5": 0, "many/6": 0,
	})
	for range 2 {
		expect(t, k, "many data huge .env", ".env data data/a", "data huge many")
	}
}

func TestAnUnchangedFileIsNotReadAgainEvenAfterARestart(t *testing.T) {
	k := newKeeper(t, DefaultLimits(), map[string]int{"db": 2 * smallBytes})
	for stat, _ := disk.Lstat(k.onDisk("db")); !stat.SettledBy(time.Now().UnixNano()); {
		time.Sleep(10 * time.Millisecond)
	}
	expect(t, k, "db", "db", "")
	// With no allowance left, a file that had to be read again would be skipped.
	k = &Keeper{Root: k.Root, Dir: k.Dir, Store: k.Store, Limits: k.Limits, written: k.Limits.WrittenBytes + 1}
	expect(t, k, "db", "db", "")
	write(t, k, "db", 3*smallBytes)
	expect(t, k, "db", "", "db")
}
