package control

import (
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
)

const lastingHeading = "Lasting, for every run, until `autodev memory --forget ID`:"

// Memory returns the run's memory, which is empty until it exists, and after it the lasting entries.
func (r *Run) Memory() (view protocol.MemoryView, err error) {
	if r.Ended() {
		path := filepath.Join(r.Dir, project.MemoryFile)
		kept, err := os.ReadFile(path)
		return protocol.MemoryView{Path: path, Text: string(kept)}, err
	}
	mem := r.OpenMemory()
	view.Path = mem.Path()
	if view.Text, err = mem.Read(); err != nil {
		return view, err
	}
	lasting, path, err := mem.Lasting()
	if lasting != "" {
		view.LastingPath, view.Text = path, strings.TrimLeft(strings.TrimRight(view.Text, "\n")+"\n\n", "\n")+lastingHeading+"\n\n"+lasting+"\n"
	}
	return view, err
}

// ForgetLasting removes a lasting entry from the memory of all the project's runs.
func (r *Run) ForgetLasting(id string) error {
	if err := r.Current().Authorize(); err != nil {
		return err
	}
	return r.OpenMemory().ForgetLasting(id)
}
