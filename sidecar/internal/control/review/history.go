// Package review is what a user does with a run's work: read its report and diffs,
// restore a checkpoint, merge its worktree, and prune what is kept of it.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/lead"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// history is the checkpoints of a run or of a lane, which outlive its worktree.
type history struct {
	*repo.Repo
	options repo.Options
	logs    follow.Logs
	state   *rules.State
}

// openAt opens the repository that has the folder dir. With copies, a snapshot also copies ignored files.
func openAt(ctx context.Context, logs follow.Logs, state *rules.State, dir string, copies bool) (*history, error) {
	team, _, err := logs.Owner.Team()
	if logs.Owner.Ended() { // An archive may not have its team, and is only read.
		team.Config = protocol.DefaultConfig()
	} else if err != nil {
		return nil, err
	}
	options := workspace.RepoOptions(logs.Owner.Run, team.Config)
	options.Copies = copies
	opened, err := repo.Open(ctx, dir, options)
	return &history{opened, options, logs, state}, err
}

func openHistory(ctx context.Context, logs follow.Logs) (*history, error) {
	if logs.Elsewhere() {
		return nil, errors.New("this lane's checkpoints are on the machine that runs it; its work comes here when it merges")
	}
	state, err := ledger.Read(logs.Run)
	if err != nil {
		return nil, err
	}
	return openAt(ctx, logs, state, logs.Project.RepoDir(logs.Repo), false)
}

var errNotStarted = errors.New("the run has not started, so it has no checkpoints")

// checkpoints lists those that the thread tells of and that are still pinned.
// It marks as damaged only those whose pins are.
func (h *history) checkpoints(ctx context.Context) ([]protocol.Checkpoint, error) {
	pins, err := h.Pins(ctx, h.state.Begin.Run+"/")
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
		if c.Damaged, pinned = damaged[repo.CheckpointName(h.state.Begin.Run, c.Seq)]; pinned {
			list = append(list, c)
		}
	}
	add(protocol.Checkpoint{TS: h.state.Began, From: protocol.System, Text: "The run began.", Snapshot: h.state.Begin.Base})
	_, err = h.logs.Thread().Each(0, func(post protocol.Post) error {
		if post.Checkpoint {
			add(protocol.Checkpoint{Seq: post.Seq, TS: post.TS, From: post.From, Text: words.Line(post.Text), Snapshot: post.Snapshot})
		}
		return nil
	})
	return list, err
}

// checkpointAt is the checkpoint that has the files as they were at a post, with those before it.
// It refuses one that is damaged. A post that changed nothing shares the one before it.
func (h *history) checkpointAt(ctx context.Context, seq int64) (at protocol.Checkpoint, earlier []protocol.Checkpoint, err error) {
	switch {
	case !h.state.Started():
		return at, nil, errNotStarted
	case seq < 0 || seq > h.state.Seq:
		return at, nil, fmt.Errorf("the thread has no post %d; `autodev checkpoints` lists the checkpoints", seq)
	}
	list, listErr := h.checkpoints(ctx)
	list = slices.DeleteFunc(list, func(c protocol.Checkpoint) bool { return c.Seq > seq })
	tree, err := h.treeAt(seq)
	switch last := len(list) - 1; {
	case listErr != nil, err != nil:
		return at, nil, cmp.Or(listErr, err)
	case last < 0 || list[last].Snapshot.Tree != tree:
		return at, nil, fmt.Errorf("there is no checkpoint %d: `checkpoints` was off in .autodev/config.json, or its ref was deleted; `autodev checkpoints` lists those that there are", seq)
	case !h.isWhole(ctx, "", list[last]):
		return at, nil, cmp.Or(ctx.Err(), fmt.Errorf("checkpoint %d is damaged, as part of it is gone from where it was kept; `autodev checkpoints` lists those that are whole", list[last].Seq))
	default:
		return list[last], list[:last], nil
	}
}

// treeAt is the files as last seen at a post: the user's own posts record none.
func (h *history) treeAt(seq int64) (string, error) {
	for ; seq > 0; seq-- {
		posts, err := ledger.PostsAt(h.logs.Run, seq)
		if err != nil {
			return "", err
		}
		if tree := posts[0].Snapshot.Tree; tree != "" {
			return tree, nil
		}
	}
	return h.state.Begin.Base.Tree, nil
}

// Checkpoints lists the run's checkpoints, oldest first.
func Checkpoints(ctx context.Context, run *control.Run) ([]protocol.Checkpoint, error) {
	if state, err := ledger.Read(run.Run); err != nil || !state.Started() {
		return []protocol.Checkpoint{}, err
	}
	h, err := openHistory(ctx, follow.Own(run))
	if err != nil {
		return nil, err
	}
	defer h.Close()
	list, err := h.checkpoints(ctx)
	if err != nil {
		return nil, err
	}
	if marks, err := lead.Timeline(ctx, run, 0); err == nil { // Any other run has none, and labels are not worth failing for.
		nameMerges(list, marks)
	}
	var whole protocol.Snapshot
	for i, c := range list {
		if list[i].Damaged = !h.isWhole(ctx, whole.Tree, c); list[i].Damaged {
			continue
		}
		if whole.Tree != "" {
			changes, err := h.Changes(ctx, whole, c.Snapshot)
			if err != nil {
				return nil, fmt.Errorf("read checkpoint %d: %w", c.Seq, err)
			}
			list[i].Changed = len(changes)
		}
		whole = c.Snapshot
	}
	return list, ctx.Err()
}

// nameMerges labels a swarm's checkpoint by the tasks that it is the first to hold, and not by what the lead happened to say next.
func nameMerges(list []protocol.Checkpoint, marks []protocol.Mark) {
	for i := 1; i < len(list); i++ {
		var tasks []string
		for ; len(marks) > 0 && !marks[0].TS.After(list[i].TS.Time); marks = marks[1:] {
			if marks[0].Kind == protocol.MarkMerged {
				tasks = append(tasks, marks[0].Task)
			}
		}
		if len(tasks) > 0 && list[i].From != protocol.System {
			list[i].From, list[i].Text = protocol.System, words.Line("Merged "+strings.Join(tasks, ", ")+".")
		}
	}
}
