package runs

import (
	"errors"
	"testing"

	"autodev/sidecar/internal/project"
)

func TestAWorkersCheckoutFollowsEachChoiceForItsClone(t *testing.T) {
	clone, guest := Current(project.Project{Dir: t.TempDir()}), Current(project.Project{Dir: t.TempDir()})
	for _, off := range []bool{true, false} {
		if err := errors.Join(guest.FollowSandbox(clone.Project), clone.StoreNoSandbox(off)); err != nil || guest.Lane("task").NoSandbox() != off {
			t.Errorf("it does not follow %t: %v", off, err)
		}
	}
}
