package engine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autodev/sidecar/internal/engine/browser"
	"autodev/sidecar/internal/journal"
)

// maxScreenshots is how many of one audit's are kept: the last that it took.
const maxScreenshots = 20

// picture is an image among the browser's files, as it was when it was last written.
type picture struct {
	path    string
	written time.Time
}

// pictures lists them, oldest first.
func (t *turn) pictures() (all []picture) {
	_ = filepath.WalkDir(browser.FilesDir(t.Run.BrowserDir()), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp"}, strings.ToLower(filepath.Ext(path))) {
			if info, err := entry.Info(); err == nil {
				all = append(all, picture{path, info.ModTime()})
			}
		}
		return nil // What cannot be read cannot be kept.
	})
	slices.SortStableFunc(all, func(a, b picture) int { return a.written.Compare(b.written) })
	return all
}

// keepScreenshots copies those that the turn took to the run's results, and returns their paths from the run's folder.
func (t *turn) keepScreenshots() (kept []string) {
	if !t.settings.Browser {
		return nil
	}
	taken := slices.DeleteFunc(t.pictures(), func(p picture) bool { return slices.Contains(t.picturesBefore, p) })
	for i, p := range taken[max(len(taken)-maxScreenshots, 0):] {
		// The name is not the agent's, as it is shown in reports.
		to := filepath.Join(t.Run.ResultsDir(), "screenshots", fmt.Sprintf("%d-%d%s", t.state.Seq+1, i+1, strings.ToLower(filepath.Ext(p.path))))
		if err := copyDurably(p.path, to); err != nil {
			t.warn("Cannot keep a screenshot: %v", err)
			continue
		}
		name, _ := filepath.Rel(t.Run.Dir, to) // it is in there
		kept = append(kept, filepath.ToSlash(name))
	}
	return kept
}

func copyDurably(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := journal.MkdirAll(filepath.Dir(to)); err != nil {
		return err
	}
	return journal.WriteFile(to, data, 0o600)
}
