package host

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// Workspaces is the folders that a machine's lanes, merges and checks run in.
type Workspaces struct {
	*Link
	Ports  proc.Ports
	Freeze Freeze

	opening sync.Mutex
	targets map[string]*workspace.Target
	// logs holds a mutex for each task, since its lane and its merge write the same logs.
	logs sync.Map
	// told holds what tellOnce has said.
	told sync.Map
	// tidying is held to remove worktrees.
	tidying sync.Mutex
}

// RepoDir is the user's own checkout of a repository, which a run in a worktree does not work in.
func (w *Workspaces) RepoDir(repo string) string {
	if w.IsWorker() {
		return w.Clone
	}
	return w.Run.Project.RepoDir(repo)
}

// Lane is the worktree of a task.
func (w *Workspaces) Lane(target *workspace.Target, task string) workspace.Lane {
	lane := runs.LaneWorktree(w.ID, task)
	return target.Lane(w.Run.WorktreePath(lane), lane.Branch())
}

// Setup is how a workspace of the task is made ready.
func (w *Workspaces) Setup(task protocol.Task, shell workspace.Shell, log string) workspace.Setup {
	return w.setupIn(w.Run.Lane(task.ID), task.Repo, shell, log)
}

// setupIn keeps its log with the checks of folder.
func (w *Workspaces) setupIn(folder runs.Run, repo string, shell workspace.Shell, log string) workspace.Setup {
	setup := check.Setup(w.Team().Config, shell, filepath.Join(folder.ChecksDir(), log))
	setup.From, setup.Tell = w.RepoDir(repo), func(text string) { w.tellOnce(protocol.EventNote, text) }
	return setup
}

// tellOnce adds to the feed what would otherwise be said of every worktree.
func (w *Workspaces) tellOnce(kind protocol.EventType, text string) {
	if _, told := w.told.LoadOrStore(text, true); !told {
		w.Feed.Emit(protocol.Event{Type: kind, Text: text})
	}
}

// WithLogs opens a task's logs, and first ends whatever a crash left running there.
func (w *Workspaces) WithLogs(task string, use func(*ledger.Ledger) error) (err error) {
	lock, _ := w.logs.LoadOrStore(task, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	l, err := ledger.Open(w.Run.Lane(task))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	l.Secrets = w.Secrets
	if err := l.CloseLostStep(); err != nil {
		return err
	}
	return use(l)
}

// Shell starts the commands of a set-up or a merge.
func (w *Workspaces) Shell(variables ...map[string]string) workspace.Shell {
	return w.Options.Shell(w.Feed, w.Secrets, workspace.Allowing(w.Team().Config, w.Plan().Granted()), variables...)
}

// Variables are what a task's agents, checks and set-up are told.
func (w *Workspaces) Variables(task protocol.Task, port int) map[string]string {
	return map[string]string{protocol.EnvRunDir: w.Run.Dir, protocol.EnvTask: task.ID, protocol.EnvRepo: task.Repo, protocol.EnvPort: strconv.Itoa(port)}
}

// InStep gives commands an environment by which they can be found after a crash.
func (w *Workspaces) InStep(task protocol.Task, port int, run func(shell workspace.Shell) error) error {
	folder := w.Run.Lane(task.ID)
	mark, err := ledger.BeginStep(folder)
	if err != nil {
		return err
	}
	shell := w.Shell(w.Variables(task, port), map[string]string{protocol.EnvStep: mark})
	return errors.Join(run(shell), ledger.FinishStep(folder))
}

// RemoveMerged removes the worktrees that have nothing left to give.
func (w *Workspaces) RemoveMerged() {
	w.tidying.Lock()
	defer w.tidying.Unlock()
	var removals errgroup.Group
	removals.SetLimit(runtime.GOMAXPROCS(0)) // A whole batch lands at once, and the run's end waits for this.
	for _, task := range w.Plan().Tasks {
		if task.Live() || task.Running || !w.Run.HasLaneWorktree(w.ID, task.ID) {
			continue
		}
		removals.Go(func() error {
			if err := w.remove(task); err != nil {
				w.Warn("Cannot remove the worktree of %s: %v", task.ID, err)
			}
			return nil
		})
	}
	_ = removals.Wait() // Each has told of its own failure.
}

func (w *Workspaces) remove(task *plan.Task) error {
	ctx := context.WithoutCancel(w.Ctx)    // the run may complete meanwhile
	_ = w.Run.Lane(task.ID).RemoveCopies() // what is left goes with the run's
	target, err := w.Target(ctx, task.Repo)
	if err != nil {
		return err
	}
	worktree := w.Lane(target, task.ID)
	why, err := worktree.Remove(ctx)
	if why != "" && err == nil && !task.Dropped {
		w.tellOnce(protocol.EventWarning, fmt.Sprintf("The worktree of %s is kept at %s, because it %s.", task.ID, worktree.Path, why))
	}
	return err
}
