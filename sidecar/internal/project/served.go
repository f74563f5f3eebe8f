package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// Served is the detached `autodev serve` that the user has asked for, alive or not.
type Served struct {
	Process protocol.Process `json:"process"`
	Port    int              `json:"port"`
	// Tokens holds only digests, since agents can read this file.
	Tokens []string `json:"tokens"`
}

// Served is the zero value if there is none. A damaged record admits nobody, and so is none.
func (p Project) Served() (Served, error) {
	served, err := journal.Load[Served](p.servedPath())
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, journal.ErrDamaged) {
		return Served{}, nil
	}
	return served, err
}

// SetServed is for the holder of ServeLockPath.
func (p Project) SetServed(served Served) error { return journal.Store(p.servedPath(), served) }

// ForgetServed is for the holder of ServeLockPath.
func (p Project) ForgetServed() error { return os.RemoveAll(p.servedPath()) }

// ServeLockPath is the file that is locked while a detached server is started or stopped.
func (p Project) ServeLockPath() string { return filepath.Join(p.Dir, "serve.lock") }

func (p Project) servedPath() string { return filepath.Join(p.Dir, "serve.json") }
