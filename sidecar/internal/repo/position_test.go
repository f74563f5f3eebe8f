package repo_test

import (
	"path/filepath"
	"slices"
	"testing"

	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/repo"
)

func TestPositionListsTheProjectsUncommittedPathsAndWhetherItIsPushed(t *testing.T) {
	box := sandbox.New(t)
	root := agenttest.NewRepo(t, box)
	agenttest.Shell(t, box, root, `mkdir -p app/.autodev app/new && echo 1 >app/old && git add . && git commit -qm app &&
		git branch base && git checkout -qb work --track base && git mv app/old 'app/é b' && touch outside app/new/c app/.autodev/memory.md`)
	r, err := repo.Open(t.Context(), filepath.Join(root, "app"), repo.Options{Store: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if at, err := r.Position(t.Context()); err != nil || at.Branch != "work" || !at.Pushed || !slices.Equal(at.Dirty, []string{"new/c", "old", "é b"}) {
		t.Errorf("got %+v, %v", at, err)
	}
	agenttest.Shell(t, box, root, "git commit -qm ahead")
	if at, err := r.Position(t.Context()); err != nil || at.Pushed || !slices.Equal(at.Dirty, []string{"new/c"}) {
		t.Errorf("got %+v, %v", at, err)
	}
}
