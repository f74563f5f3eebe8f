package journal

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsnotify/fsnotify"

	"autodev/sidecar/internal/alarm"
)

// Watch signals whenever something in one of the folders may have changed,
// until ctx ends. Signals merge and say nothing of what changed: the receiver
// looks for itself, so a dropped event loses nothing. A folder need not exist
// yet, and may be removed or replaced.
func Watch(ctx context.Context, dirs ...string) (<-chan struct{}, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	l := folderWatch{watcher, dirs}
	if err := l.rewatch(); err != nil {
		_ = watcher.Close()
		return nil, err
	}
	changed := alarm.NewWakeup()
	go func() {
		defer watcher.Close()
		l.relay(ctx, watcher.Events, watcher.Errors, changed)
	}()
	return changed, nil
}

// folderWatch watches folders, and for each that is missing, its nearest ancestor.
type folderWatch struct {
	watcher *fsnotify.Watcher
	dirs    []string
}

func (l folderWatch) relay(ctx context.Context, events <-chan fsnotify.Event, overflows <-chan error, changed alarm.Wakeup) {
	for {
		moved := true
		select {
		case <-ctx.Done():
			return
		case <-overflows: // anything may have happened
		case event := <-events:
			moved = l.leadsToFolder(event.Name)
			if !moved && !slices.Contains(l.dirs, filepath.Dir(event.Name)) {
				continue
			}
		}
		if moved {
			if err := l.rewatch(); err != nil {
				slog.Warn("cannot watch a folder", "error", err)
			}
		}
		changed.Send()
	}
}

func (l folderWatch) leadsToFolder(path string) bool {
	return slices.ContainsFunc(l.dirs, func(dir string) bool {
		return dir == path || strings.HasPrefix(dir, path+string(filepath.Separator))
	})
}

func (l folderWatch) rewatch() error {
	var needed []string
	var errs []error
	for _, dir := range l.dirs {
		nearest, err := l.addNearest(dir)
		needed, errs = append(needed, nearest), append(errs, err)
	}
	for _, watched := range l.watcher.WatchList() {
		if !slices.Contains(needed, watched) {
			_ = l.watcher.Remove(watched) // it fails only for one that is gone
		}
	}
	return errors.Join(errs...)
}

func (l folderWatch) addNearest(dir string) (string, error) {
	err := l.add(dir)
	if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return dir, err
	}
	nearest, err := l.addNearest(filepath.Dir(dir))
	// It may have been made before its parent was watched.
	if err == nil && l.add(dir) == nil {
		return dir, nil
	}
	return nearest, err
}

func (l folderWatch) add(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fs.ErrNotExist
	}
	return l.watcher.Add(dir)
}
