package runs

import (
	"os"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// Hooks records the commit hooks of a run's repositories, by their entries in repos.
type Hooks struct {
	// Kept are what the run's work is judged by.
	Kept map[string]*protocol.Hook `json:"kept"`
	// Left are those on disk when the run stopped. It is nil while it runs, and so after a crash.
	Left map[string]*protocol.Hook `json:"left"`
	// Unjudged are the edits in the user's checkout that the hook had not passed by then.
	Unjudged []protocol.Span `json:"unjudged,omitzero"`
}

func (r Run) hooksPath() string { return filepath.Join(r.Dir, "hooks.json") }

// Hooks is empty for a project that has none.
func (r Run) Hooks() (Hooks, error) { return loadIfThere[Hooks](r.hooksPath()) }

// SetHooks replaces the record. The caller holds the run's lock.
func (r Run) SetHooks(hooks Hooks) error { return journal.Store(r.hooksPath(), hooks) }

// ForgetHooks removes the record, if there is one.
func (r Run) ForgetHooks() error { return os.RemoveAll(r.hooksPath()) }
