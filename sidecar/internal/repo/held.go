package repo

// Held is the hash of a file that the last Snapshot stored and that has not changed since, or else "".
func (r *Repo) Held(file string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if hash, held := r.files.Held(file); held {
		return hash.String()
	}
	return ""
}
