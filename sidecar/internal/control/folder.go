package control

import (
	"context"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/workspace"
)

// vetFolder refuses what the project's folder must not hold. It comes before
// anything reads that folder whole, which would take long over a huge memory.
func (r *Run) vetFolder(ctx context.Context) error {
	if err := r.Project.VetMemory(); err != nil {
		return err
	}
	home, inside := r.Project.HomeInside()
	if !inside {
		return nil
	}
	root, err := repo.Open(ctx, r.Project.Root, workspace.RepoOptions(r.Run, protocol.Config{}))
	if err != nil {
		return err
	}
	defer root.Close()
	if ignored, err := root.Ignores(ctx, nil, []string{filepath.ToSlash(home) + "/"}); err == nil && ignored[0] {
		return nil
	}
	return fmt.Errorf("AutoDev's records are in %s, inside the project, where they would be committed and restored as its files; "+
		"set %s to a folder outside it, or list that folder in .gitignore", r.machine().Home, project.EnvHome)
}
