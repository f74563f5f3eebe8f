package runs

import (
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
)

// sandboxChoice is the user's, for all of a project's runs on this machine.
type sandboxChoice struct {
	Off bool `json:"off,omitzero"`
	// Follows is the folder, in AutoDev's home, of the project whose choice counts instead.
	Follows string `json:"follows,omitzero"`
}

func sandboxChoicePath(projectDir string) string { return filepath.Join(projectDir, "sandbox.json") }

// NoSandbox reports whether the user has chosen to go without the sandbox. A record that cannot be read says no.
func (r Run) NoSandbox() bool {
	if r.Project.Dir == "" { // The path would be in the current folder, where agents write.
		return false
	}
	choice, _ := journal.Load[sandboxChoice](sandboxChoicePath(r.Project.Dir))
	if choice.Follows != "" {
		choice, _ = journal.Load[sandboxChoice](sandboxChoicePath(choice.Follows))
	}
	return choice.Off
}

// StoreNoSandbox remembers that choice.
func (r Run) StoreNoSandbox(off bool) error {
	return journal.Store(sandboxChoicePath(r.Project.Dir), sandboxChoice{Off: off})
}

// FollowSandbox has a worker's checkout go by whatever is chosen for its clone.
func (r Run) FollowSandbox(clone project.Project) error {
	return journal.Store(sandboxChoicePath(r.Project.Dir), sandboxChoice{Follows: clone.Dir})
}
