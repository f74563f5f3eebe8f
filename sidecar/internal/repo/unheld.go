package repo

import "context"

// Unheld lists the outermost paths, from the project's folder, that snapshots lack because
// they are ignored or left out. They are those that the last Snapshot found, if there was one.
func (r *Repo) Unheld(ctx context.Context) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.files.AllUnheld(ctx)
}

// Top is the top of the work tree, and the slash-ended way from there to the project's folder, if they differ.
func (r *Repo) Top() (dir, prefix string) { return r.dir.Top, r.dir.Prefix }
