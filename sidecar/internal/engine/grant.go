package engine

import (
	"errors"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

// admitGrant refuses a gate that asks for what cannot be granted. It spells a path
// with no link in it, so that the user sees what is really opened.
func (e *engine) admitGrant(post *protocol.Post) error {
	grant, ok := rules.GrantIn(post.Action)
	switch {
	case ok && !e.confined():
		return errors.New("this run has no sandbox, so there is nothing to grant")
	case !ok && rules.AsksForGrant(post.Action) && e.confined():
		return rules.ErrGrantForm
	case !ok:
		return nil
	}
	if grant.IsPath() {
		grant.Value = disk.RealPathOr(filepath.Clean(project.ExpandHome(grant.Value)))
		if err := workspace.Grantable(e.Run, grant.Value, grant.Kind == rules.GrantWrite); err != nil {
			return fmt.Errorf("%q %w", grant.Value, err)
		}
		if !disk.Exists(grant.Value) {
			return fmt.Errorf("%q does not exist, so it cannot be opened; first post a gate for the command that makes it", grant.Value)
		}
	}
	post.Action = grant.Action()
	if _, ok := rules.GrantIn(post.Action); !ok { // A link may lead to any name.
		return rules.ErrGrantForm
	}
	return nil
}
