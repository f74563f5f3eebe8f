package queue

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/tend"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

func TestTheWatcherLetsGoOfAPullRequestWhoseRecordsAreGone(t *testing.T) {
	alerts := 0
	w := &watcher{Host: Host{Alert: func(runs.Run, protocol.Alert) { alerts++ }}, tending: map[string]*tending{}}
	e := entry{run: &control.Run{Run: runs.AddedAs(project.Project{Dir: t.TempDir()}, "gone")}, order: protocol.Order{Pull: &protocol.PullOrder{}}}
	for range 2 * maxTries {
		w.tend(t.Context(), state{now: time.Now().Add(time.Hour)}, e)
		w.awaitErrand()
	}
	if w.isTending(e) || alerts != 1 {
		t.Errorf("%d alerts, and %+v", alerts, w.tending["gone"])
	}
}

func TestAFirstStartOutlastsMinutesWithNoNetwork(t *testing.T) {
	var offline, other time.Duration
	for failures := 1; failures < maxTries; failures++ {
		offline += pauseAfter(failures, fmt.Errorf("%w: no route", tend.ErrFetch))
		other += pauseAfter(failures, errors.New("logged out"))
	}
	if offline < 10*time.Minute || other > 10*time.Second {
		t.Errorf("it tries for %v with no network, and else for %v", offline, other)
	}
}
