package swarm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// repoDir is the user's own checkout of a repository, which a run in a worktree does not work in.
func (h *host) repoDir(repo string) string {
	if h.guest() {
		return h.fleet.Clone
	}
	return h.Run.Project.RepoDir(repo)
}

func (h *host) worktreeOf(target *workspace.Target, task string) workspace.Lane {
	w := runs.LaneWorktree(h.run, task)
	return target.Lane(h.Run.WorktreePath(w), w.Branch())
}

func (h *host) setup(task protocol.Task, env []string, log string) workspace.Setup {
	return h.setupIn(h.Run.Lane(task.ID), task.Repo, env, log)
}

// setupIn keeps its log with the checks of folder.
func (h *host) setupIn(folder runs.Run, repo string, env []string, log string) workspace.Setup {
	setup := check.Setup(h.Run, h.team().Config, env, filepath.Join(folder.ChecksDir(), log))
	setup.From, setup.Tell = h.repoDir(repo), func(text string) { h.tellOnce(protocol.EventNote, text) }
	return setup
}

// tellOnce is for what each worktree would say again.
func (h *host) tellOnce(kind protocol.EventType, text string) {
	if _, told := h.told.LoadOrStore(text, true); !told {
		h.feed.Emit(protocol.Event{Type: kind, Text: text})
	}
}

// withFolder opens a task's logs, and first ends whatever a crash left running there.
func (h *host) withFolder(task string, use func(*ledger.Ledger) error) (err error) {
	lock, _ := h.folders.LoadOrStore(task, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	l, err := ledger.Open(h.Run.Lane(task))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if err := l.CloseLostStep(); err != nil {
		return err
	}
	return use(l)
}

// variables are what a task's agents, checks and set-up are told.
func (h *host) variables(task protocol.Task, port int) map[string]string {
	return map[string]string{protocol.EnvRunDir: h.Run.Dir, protocol.EnvTask: task.ID, protocol.EnvRepo: task.Repo, protocol.EnvPort: strconv.Itoa(port)}
}

// inStep gives commands an environment by which they can be found after a crash.
func (h *host) inStep(task protocol.Task, port int, run func(env []string) error) error {
	folder := h.Run.Lane(task.ID)
	mark, err := ledger.BeginStep(folder)
	if err != nil {
		return err
	}
	env := append([]string{}, h.Env...)
	for name, value := range h.variables(task, port) {
		env = append(env, name+"="+value) // the last of a name counts
	}
	return errors.Join(run(append(env, protocol.EnvStep+"="+mark)), ledger.FinishStep(folder))
}

// prepare gives the lane its worktree. Work that was sent back is first merged
// with the target, so that the lane sees what the merge saw.
func (l *lane) prepare() error {
	ctx, cancel := context.WithCancel(l.ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		select {
		case <-l.interrupted:
			cancel()
		case <-ctx.Done():
		}
	})
	target, err := l.target(ctx, l.task.Repo)
	if err != nil {
		return err
	}
	l.worktree = l.worktreeOf(target, l.address)
	sentBack := l.ledger.State.Status == protocol.Completed
	err = l.inStep(l.task, l.port, func(env []string) error {
		setup := l.setup(l.task, env, "setup.log")
		moved, err := l.takeUp(ctx, target, setup)
		if moved {
			sentBack = read(l.host, func(s *plan.State) bool { return s.Task(l.address).SentBack > 0 })
		}
		if err != nil {
			return err
		}
		return l.worktree.Make(ctx, setup)
	})
	if err == nil && sentBack {
		err = l.bringIn(ctx, target)
	}
	return errors.Join(ctx.Err(), err)
}

func (l *lane) bringIn(ctx context.Context, target *workspace.Target) error {
	if !read(l.host, func(s *plan.State) bool { return s.Wakes(l.address) }) {
		return nil // it was about to report done when the daemon died
	}
	tip, err := l.base(ctx, target)
	if err == nil {
		err = l.worktree.BringIn(ctx, tip)
	}
	if err == nil || mendable(err) {
		err = cmp.Or(l.worktree.CatchUp(ctx, l.setup(l.task, nil, ""), tip), err)
	}
	if conflict, ok := errors.AsType[*workspace.ConflictError](err); ok {
		return l.tell(fmt.Sprintf("AutoDev has begun to merge %s into your branch. Resolve the markers in %q, keeping the intent of both sides; done concludes the merge.", target.Branch, conflict.Paths))
	} else if mendable(err) {
		return nil // the engine tells of the operation that is unfinished
	} else if err != nil {
		return err
	}
	return l.tell(fmt.Sprintf("Your branch now has all of %s, so you see what the merge saw.", target.Branch))
}

// removeMerged removes the worktrees that have nothing left to give.
func (h *host) removeMerged() {
	h.tidying.Lock()
	defer h.tidying.Unlock()
	ctx := context.WithoutCancel(h.ctx) // the run may complete meanwhile
	for _, lane := range read(h, (*plan.State).Lanes) {
		if lane.State != protocol.TaskMerged && lane.State != protocol.TaskDropped || !h.Run.HasLaneWorktree(h.run, lane.Task) {
			continue
		}
		if read(h, func(s *plan.State) bool { return s.Task(lane.Task).Running }) {
			continue
		}
		target, err := h.target(ctx, lane.Repo)
		if err == nil {
			worktree := h.worktreeOf(target, lane.Task)
			var why string
			if why, err = worktree.Remove(ctx); why != "" && err == nil && lane.State == protocol.TaskMerged {
				h.tellOnce(protocol.EventWarning, fmt.Sprintf("The worktree of %s is kept at %s, because it %s.", lane.Task, worktree.Path, why))
			}
		}
		if err != nil {
			h.feed.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprintf("Cannot remove the worktree of %s: %v", lane.Task, err)})
		}
	}
}
