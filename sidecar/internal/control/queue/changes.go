package queue

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/runs"
)

// roundSpacing gathers the writes of busy runs into fewer rounds.
const roundSpacing = 200 * time.Millisecond

// changes signals whenever a survey may come out differently.
type changes struct {
	run *control.Run
	// wholeFolders also hears of what only a list shows, such as a pull request's state.
	wholeFolders bool
	paths        []string
	files        <-chan struct{}
	dropFiles    context.CancelFunc
	surveyed     time.Time
}

func newChanges(run *control.Run) *changes { return &changes{run: run, dropFiles: func() {}} }

// survey reads the runs only once their files are watched, until ctx ends, so no change falls between.
func (c *changes) survey(ctx context.Context) (state, error) {
	queue, err := runs.ReadQueue(c.run.Project)
	if err != nil {
		return state{}, err
	}
	paths := append(c.run.Current().SummaryPaths(), runs.QueuePath(c.run.Project), capacity.Machine{Home: c.run.Project.Home()}.Dir())
	if !c.wholeFolders { // A list shows nothing of the phone.
		paths = append(paths, runs.PairingPath(c.run.Project.Home()), runs.CallsPath(c.run.Project))
	}
	for _, id := range queue.Runs {
		added := runs.AddedAs(c.run.Project, id)
		if paths = append(paths, added.SummaryPaths()...); c.wholeFolders {
			paths = append(paths, added.Dir)
		}
	}
	if !slices.Equal(paths, c.paths) {
		watching, drop := context.WithCancel(ctx)
		c.dropFiles()
		c.paths, c.dropFiles = paths, drop
		if c.files, err = journal.Watch(watching, paths...); err != nil {
			return state{}, fmt.Errorf("watch the queue for changes (on Linux, raise fs.inotify.max_user_instances or max_user_watches): %w", err)
		}
	}
	s, err := survey(c.run)
	if err == nil && !slices.Equal(s.queue.Runs, queue.Runs) {
		return c.survey(ctx)
	}
	c.surveyed = time.Now()
	return s, err
}

// next waits for a write, for the exit of a process that s has, for done, or until a time that is not zero.
func (c *changes) next(ctx context.Context, s state, until time.Time, done <-chan struct{}) error {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	awaitExit := func(process protocol.Process) {
		if err := proc.Await(waiting, process); err == nil {
			stop()
		} else if waiting.Err() == nil {
			slog.Warn("cannot wait for a process to exit", "pid", process.PID, "error", err)
		}
	}
	for _, e := range s.all() {
		if e.view.Alive {
			go awaitExit(e.daemon)
		}
		if e.supervisor.PID != 0 {
			go awaitExit(e.supervisor.Process)
		}
	}
	var rung <-chan struct{}
	if !until.IsZero() {
		rung = alarm.At(waiting, until)
	}
	select {
	case <-waiting.Done():
	case <-c.files:
	case <-rung:
	case <-done:
	}
	return cmp.Or(alarm.Sleep(ctx, roundSpacing-time.Since(c.surveyed)), ctx.Err())
}
