package journal

import (
	"context"

	"github.com/fsnotify/fsnotify"
)

// Watch signals whenever something in one of the folders may have changed,
// until ctx ends. Signals merge and say nothing of what changed: the receiver
// looks for itself, so a dropped event loses nothing.
func Watch(ctx context.Context, dirs ...string) (<-chan struct{}, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if err := watcher.Add(dir); err != nil {
			_ = watcher.Close()
			return nil, err
		}
	}
	changed := make(chan struct{}, 1)
	go func() {
		defer watcher.Close()
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Events:
			case <-watcher.Errors: // an overflow: something changed
			}
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}()
	return changed, nil
}
