package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// guest records where this machine keeps a swarm's files, for when the board no longer says.
type guest struct {
	Name  string `json:"name"`
	Clone string `json:"clone"`
	// Root and Dir are those of the project that the checkout is.
	Root string `json:"root"`
	Dir  string `json:"dir"`
}

const guestSuffix = ".guest.json"

func (s *serving) guestPath(run string) string { return project.GuestPath(s.Home, run) + guestSuffix }

// clearUnlisted clears away each swarm that has left the board, and reports whether any is to be tried again.
func (s *serving) clearUnlisted(ctx context.Context, listings []place.Listing) (again bool) {
	for _, file := range disk.Names(project.GuestPath(s.Home, "")) {
		id, isGuest := strings.CutSuffix(file, guestSuffix)
		if last := s.visits[id]; !isGuest || last != nil && !last.over || slices.ContainsFunc(listings, func(l place.Listing) bool { return l.Run == id }) {
			continue
		}
		g, err := journal.Load[guest](s.guestPath(id))
		var kept []string
		if err == nil {
			kept, err = g.clear(ctx, id, project.GuestPath(s.Home, id))
		}
		if err == nil {
			err = os.Remove(s.guestPath(id))
		}
		news := protocol.WorkerNews{Kind: protocol.WorkerCleared, Run: id, Project: g.Name, Text: strings.Join(append([]string{"It has ended for good."}, kept...), " ")}
		if err != nil {
			news.Kind, news.Text, again = protocol.WorkerFault, "It has ended, and cannot be cleared away: "+err.Error(), true
		}
		if ctx.Err() == nil {
			s.tell(news)
		}
		delete(s.visits, id)
	}
	return again
}

// clear removes each worktree of the swarm, with its branch and checkpoints, unless it holds what the
// remote's target never did. It says which it kept. The logs stay: they are on no other machine.
func (g guest) clear(ctx context.Context, id, checkout string) (kept []string, err error) {
	if _, err := os.Stat(g.Clone); errors.Is(err, os.ErrNotExist) {
		return []string{"Its clone is gone, so " + checkout + " is left as it is."}, nil
	}
	run := runs.Current(project.Project{Root: g.Root, Dir: g.Dir})
	lock, err := ledger.Lock(run)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	options := repo.Options{Checkpoints: true, Store: run.ObjectsDir()}
	clone, err := repo.Open(ctx, g.Clone, options)
	if err != nil {
		return nil, err
	}
	defer clone.Close()
	published, err := workspace.OpenTarget(ctx, g.Clone, forge.PublishedBranch(id), options)
	if err != nil {
		return nil, err
	}
	for _, each := range append(run.Lanes(), run) {
		worktree := published.Lane(checkout, forge.GuestBranch(id))
		if each != run {
			w := runs.LaneWorktree(id, each.Name())
			worktree = published.Lane(run.WorktreePath(w), w.Branch())
		}
		why, err := worktree.Remove(ctx)
		if why != "" {
			kept = append(kept, fmt.Sprintf("%s is kept, on the branch %s, because it %s.", worktree.Path, worktree.Branch, why))
		} else if err := cmp.Or(err, unpin(ctx, clone, each)); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(ctx.Err(), run.RemoveCopies()); err != nil {
		return nil, err
	}
	return kept, published.Git().Finish(ctx, "update-ref", "-d", "refs/heads/"+published.Branch)
}

func unpin(ctx context.Context, clone *repo.Repo, run runs.Run) error {
	state, _ := ledger.Read(run) // a damaged run is read as far as it can be
	if state == nil || !state.Started() {
		return nil
	}
	pins, err := clone.Pins(ctx, state.Begin.Run+"/")
	var names []string
	for _, pin := range pins {
		names = append(names, pin.Name)
	}
	return cmp.Or(err, clone.Unpin(ctx, names...))
}
