package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

var errNotStarted = errors.New("the run has not started, so it has no checkpoints")

// Checkpoints lists the run's checkpoints, oldest first.
func (r *Run) Checkpoints(ctx context.Context) ([]protocol.Checkpoint, error) {
	state, err := ledger.Read(r.Run)
	if err != nil || !state.Started() {
		return []protocol.Checkpoint{}, err
	}
	checkout, err := r.openHistory(ctx)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	list, err := r.checkpoints(ctx, checkout, state)
	if err != nil {
		return nil, err
	}
	var whole protocol.Snapshot
	for i, c := range list {
		if list[i].Damaged = !isWhole(ctx, checkout, whole.Tree, c); list[i].Damaged {
			continue
		}
		if whole.Tree != "" {
			changes, err := checkout.Changes(ctx, whole, c.Snapshot)
			if err != nil {
				return nil, fmt.Errorf("read checkpoint %d: %w", c.Seq, err)
			}
			list[i].Changed = len(changes)
		}
		whole = c.Snapshot
	}
	return list, ctx.Err()
}

// checkpoints lists those that the thread tells of and that are still pinned.
// It marks as damaged only those whose pins are.
func (r *Run) checkpoints(ctx context.Context, checkout *repo.Repo, state *rules.State) ([]protocol.Checkpoint, error) {
	pins, err := checkout.Pins(ctx, state.Begin.Run+"/")
	if err != nil {
		return nil, err
	}
	damaged := map[string]bool{}
	for _, pin := range pins {
		damaged[pin.Name] = pin.Damaged
	}
	list := []protocol.Checkpoint{}
	add := func(c protocol.Checkpoint) {
		var pinned bool
		if c.Damaged, pinned = damaged[repo.CheckpointName(state.Begin.Run, c.Seq)]; pinned {
			list = append(list, c)
		}
	}
	add(protocol.Checkpoint{TS: state.Began, From: protocol.System, Text: "The run began.", Snapshot: state.Begin.Base})
	_, err = r.EachPost(0, func(post protocol.Post) error {
		if post.Checkpoint {
			add(protocol.Checkpoint{Seq: post.Seq, TS: post.TS, From: post.From, Text: words.Line(post.Text), Snapshot: post.Snapshot})
		}
		return nil
	})
	return list, err
}

// checkpointsUpTo ends with the checkpoint that has the files as they were at a
// post, and refuses it if it is damaged. A post that changed nothing shares the one before it.
func (r *Run) checkpointsUpTo(ctx context.Context, checkout *repo.Repo, state *rules.State, seq int64) ([]protocol.Checkpoint, error) {
	switch {
	case !state.Started():
		return nil, errNotStarted
	case seq < 0 || seq > state.Seq:
		return nil, fmt.Errorf("the thread has no post %d; `autodev checkpoints` lists the checkpoints", seq)
	}
	list, err := r.checkpoints(ctx, checkout, state)
	if err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(c protocol.Checkpoint) bool { return c.Seq > seq })
	tree, err := r.treeAt(state, seq)
	if err == nil && (len(list) == 0 || list[len(list)-1].Snapshot.Tree != tree) {
		err = fmt.Errorf("there is no checkpoint %d: `checkpoints` was off in .autodev/config.json, or its ref was deleted; `autodev checkpoints` lists those that there are", seq)
	}
	if err == nil && !isWhole(ctx, checkout, "", list[len(list)-1]) {
		err = cmp.Or(ctx.Err(), damagedError(list[len(list)-1].Seq))
	}
	return list, err
}

// treeAt is the files as last seen at a post: the user's own posts record none.
func (r *Run) treeAt(state *rules.State, seq int64) (string, error) {
	for ; seq > 0; seq-- {
		posts, err := ledger.PostsAt(r.Run, seq)
		if err != nil {
			return "", err
		}
		if tree := posts[0].Snapshot.Tree; tree != "" {
			return tree, nil
		}
	}
	return state.Begin.Base.Tree, nil
}

// Prunable is what Prune would drop.
func (r *Run) Prunable(ctx context.Context) (protocol.PruneResult, error) {
	return r.prune(ctx, func(*repo.Repo, []string) error { return nil })
}

// Prune drops the checkpoints of this project's archived runs, and what their
// restores saved, and the current run's damaged ones. A later `git gc` frees what they took up in .git.
func (r *Run) Prune(ctx context.Context) (protocol.PruneResult, error) {
	if err := r.Authorize(); err != nil {
		return protocol.PruneResult{}, err
	}
	return r.prune(ctx, func(root *repo.Repo, names []string) error {
		if err := root.Unpin(ctx, names...); err != nil {
			return err
		}
		return r.sweep(ctx, root)
	})
}

func (r *Run) prune(ctx context.Context, drop func(*repo.Repo, []string) error) (protocol.PruneResult, error) {
	result := protocol.PruneResult{Runs: []string{}}
	root, err := r.openHistory(ctx)
	if err != nil {
		return result, err
	}
	defer root.Close()
	pins, err := root.Pins(ctx, "")
	if err != nil {
		return result, err
	}
	var names []string
	archived := r.archivedRuns()
	for _, pin := range pins {
		// Other projects and checkouts of the repository keep their live runs' pins here too.
		id, _, _ := strings.Cut(pin.Name, "/")
		if run, ok := archived[id]; ok {
			names, result.Runs = append(names, pin.Name), append(result.Runs, run)
		}
	}
	// A run whose records are damaged is read as far as it can be.
	if state, _ := ledger.Read(r.Run); state != nil {
		if result.Damaged, err = damagedPins(ctx, root, state); err != nil {
			return result, err
		}
		for _, name := range result.Damaged {
			names = append(names, state.Begin.Run+"/"+name)
		}
	}
	slices.Sort(result.Runs)
	result.Runs, result.Refs = slices.Compact(result.Runs), len(names)
	return result, drop(root, names)
}

// openCheckout opens the checkout that the run works in.
func (r *Run) openCheckout(ctx context.Context) (*repo.Repo, error) {
	dir, err := r.Checkout()
	if err != nil {
		return nil, err
	}
	return r.openRepo(ctx, dir)
}

// openHistory opens the run's checkpoints to read, which outlive its worktree.
func (r *Run) openHistory(ctx context.Context) (*repo.Repo, error) {
	if r.lane != nil {
		return r.lane.of.openRepo(ctx, r.Project.RepoDir(r.lane.repo))
	}
	return r.openRepo(ctx, r.Project.Root)
}

func (r *Run) openRepo(ctx context.Context, dir string) (*repo.Repo, error) {
	team, _, err := r.team()
	if err != nil {
		return nil, err
	}
	return repo.Open(ctx, dir, workspace.RepoOptions(r.Run, team.Config))
}
