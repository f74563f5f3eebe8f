package scan

import (
	"context"
	"os"
	"slices"

	"autodev/sidecar/internal/repo/generated"
)

// Unheld lists the outermost paths, from the project's folder, that the last
// Snapshot lacks because they are left out, or are ignored and no build made them.
func (r *Scanner) Unheld() []string {
	if r.last.unheld == nil {
		r.last.unheld = r.unheld(r.last, false)
	}
	return slices.Clone(r.last.unheld)
}

// FindUnheld is Unheld without a snapshot, and if asked with what a build has made. It stores nothing.
func (r *Scanner) FindUnheld(ctx context.Context, withGenerated bool) ([]string, error) {
	v, err := r.View()
	if err != nil {
		return nil, err
	}
	found, err := r.scan(ctx, v, request{namesOnly: true})
	if err != nil {
		return nil, err
	}
	return r.unheld(found, withGenerated), nil
}

// AllUnheld is Unheld with what a build has made. Before the first Snapshot, it scans.
func (r *Scanner) AllUnheld(ctx context.Context) ([]string, error) {
	if r.last == nil {
		return r.FindUnheld(ctx, true)
	}
	return r.unheld(r.last, true), nil
}

func (r *Scanner) unheld(found *result, withGenerated bool) []string {
	paths := r.ignoredIn([]string{}, found.top, "", withGenerated)
	for _, file := range found.leftOut {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (r *Scanner) ignoredIn(paths []string, f *folder, prefix string, withGenerated bool) []string {
	for _, name := range f.ignoredNames {
		if withGenerated || !generated.ByName(name) {
			paths = append(paths, prefix+name)
		}
	}
	if f.ignored { // a scan looks only at its tracked files
		if !withGenerated && generated.ByName(prefix) {
			return paths
		}
		entries, _ := os.ReadDir(r.Dir.OnDisk(r.Dir.Prefix + prefix)) // what cannot be listed cannot be copied
		for _, entry := range entries {
			if f.find(entry.Name()).name == "" {
				paths = append(paths, prefix+entry.Name())
			}
		}
	}
	if !f.hasFolders {
		return paths
	}
	for i := range f.items {
		if it := &f.items[i]; it.folder != nil {
			paths = r.ignoredIn(paths, it.folder, prefix+it.name+"/", withGenerated)
		}
	}
	return paths
}
