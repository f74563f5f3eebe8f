package scan

import (
	"context"
	"os"
	"slices"

	"autodev/sidecar/internal/repo/generated"
)

// Unheld lists the outermost paths, from the project's folder, that the last
// Snapshot lacks because they are ignored or left out.
func (r *Scanner) Unheld() []string { return r.unheld(r.last) }

// FindUnheld is Unheld without a snapshot. It stores nothing.
func (r *Scanner) FindUnheld(ctx context.Context, v View) ([]string, error) {
	found, err := r.scan(ctx, v, request{namesOnly: true})
	if err != nil {
		return nil, err
	}
	return r.unheld(found), nil
}

func (r *Scanner) unheld(found *result) []string {
	paths := r.ignoredIn(nil, found.top, "")
	for _, file := range found.leftOut {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (r *Scanner) ignoredIn(paths []string, f *folder, prefix string) []string {
	for _, name := range f.ignoredNames {
		paths = append(paths, prefix+name)
	}
	if f.ignored { // a scan looks only at its tracked files
		if generated.ByName(prefix) {
			return paths
		}
		entries, _ := os.ReadDir(r.Dir.OnDisk(r.Dir.Prefix + prefix)) // what cannot be listed cannot be copied
		for _, entry := range entries {
			if f.find(entry.Name()).name == "" {
				paths = append(paths, prefix+entry.Name())
			}
		}
	}
	for _, it := range f.items {
		if it.folder != nil {
			paths = r.ignoredIn(paths, it.folder, prefix+it.name+"/")
		}
	}
	return paths
}
