package journal

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fsnotify/fsnotify"
)

func TestOverflowSignalsAndFindsFoldersMadeMeanwhile(t *testing.T) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		t.Fatal(err)
	}
	defer watcher.Close()
	dir := filepath.Join(t.TempDir(), "made", "unseen")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	overflows, changed := make(chan error), make(chan struct{}, 1)
	go folderWatch{watcher, []string{dir}}.relay(t.Context(), nil, overflows, changed)
	overflows <- fsnotify.ErrEventOverflow
	<-changed
	if got := watcher.WatchList(); !slices.Equal(got, []string{dir}) {
		t.Errorf("it watches %v", got)
	}
}
