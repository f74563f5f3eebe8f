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
	"autodev/sidecar/internal/engine"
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
	ports  proc.Ports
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
		w.Emit(protocol.Event{Type: kind, Text: text})
	}
}

// Desk is what a task's lane, or a stage of its merge, has to itself.
type Desk struct {
	// Options are those of the task's thread, and Logs its ledger.
	Options engine.Options
	Logs    *ledger.Ledger
	// Env is what its agents, checks and set-up are told.
	Env        map[string]string
	workspaces *Workspaces
}

// AtDesk opens a task's logs and takes a port for it. It first ends whatever a crash left running there.
func (w *Workspaces) AtDesk(task protocol.Task, use func(Desk) error) (err error) {
	lock, _ := w.logs.LoadOrStore(task.ID, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	d := Desk{Options: w.Options, workspaces: w}
	d.Options.Run = w.Run.Lane(task.ID)
	if d.Logs, err = ledger.Open(d.Options.Run); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Logs.Close()) }()
	d.Logs.Secrets = w.Secrets
	if err := d.Logs.CloseLostStep(); err != nil {
		return err
	}
	port, release, err := w.ports.Take()
	if err != nil {
		return err
	}
	defer release()
	d.Env = map[string]string{protocol.EnvRunDir: w.Run.Dir, protocol.EnvTask: task.ID, protocol.EnvRepo: task.Repo, protocol.EnvPort: strconv.Itoa(port)}
	return use(d)
}

// InStep gives commands an environment by which they can be found after a crash.
func (d Desk) InStep(run func(shell workspace.Shell) error) error {
	mark, err := ledger.BeginStep(d.Options.Run)
	if err != nil {
		return err
	}
	return errors.Join(run(d.workspaces.Shell(d.Env, map[string]string{protocol.EnvStep: mark})), ledger.FinishStep(d.Options.Run))
}

// Shell starts the commands of a set-up or a merge.
func (w *Workspaces) Shell(variables ...map[string]string) workspace.Shell {
	return w.Options.Shell(w.Feed, w.Secrets, workspace.Allowing(w.Team().Config, w.Plan().Granted()), variables...)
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
