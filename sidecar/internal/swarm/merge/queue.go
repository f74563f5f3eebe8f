// Package merge carries out the stages of merges: build, prove, review, stack,
// check and land. The plan decides which are in hand, and on which machine.
package merge

import (
	"context"
	"slices"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/swarm/fleet"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
)

// Queue carries out the stages that the plan gives this machine, side by side.
type Queue struct {
	*host.Host
	fleet     fleet.Fleet
	worktrees worktrees

	mu sync.Mutex
	// running has the way to end each stage that is in progress.
	running map[stageID]context.CancelFunc
}

type stageID struct {
	try   int
	stage protocol.MergeStage
}

func idOf(m plan.Merge) stageID { return stageID{m.Try, m.Stage} }

// NewQueue has no stage in progress.
func NewQueue(h *host.Host, f fleet.Fleet) *Queue {
	return &Queue{Host: h, fleet: f, worktrees: worktrees{run: h.Run}, running: map[stageID]context.CancelFunc{}}
}

// DiscardLeftovers removes the worktrees that a daemon left as it died. It comes before the first Start.
func (q *Queue) DiscardLeftovers() {
	// Each stage may hold two: the merged result, and its base.
	for i := range 4 * q.Team().Config.MaxLanes {
		if path := q.worktrees.path(i); disk.Exists(path) {
			if target, err := q.Workspaces.Target(q.Ctx, ""); err == nil {
				_ = target.ScratchAt(path).Discard(q.Ctx) // the next one there replaces what is left
			}
		}
	}
}

// Start begins each stage that is not in progress, unless it must wait to land.
func (q *Queue) Start(inHand []plan.Merge) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, m := range inHand {
		if q.running[idOf(m)] != nil || m.Stage == protocol.StageLand && q.Workspaces.Freeze.Held() {
			continue
		}
		ctx, cancel := context.WithCancel(q.Ctx)
		q.running[idOf(m)] = cancel
		q.Workers.Go(func() {
			defer cancel()
			(&stage{Queue: q, Merge: m, cancel: cancel}).carryOut(ctx)
			q.finish(m)
		})
	}
}

// finish tidies up while the next stages go on.
func (q *Queue) finish(m plan.Merge) {
	q.mu.Lock()
	delete(q.running, idOf(m))
	q.mu.Unlock()
	q.Changed.Send()
	if m.Stage == protocol.StageLand || m.Stage == protocol.StageBuild {
		q.Workspaces.RemoveMerged()
	}
	if q.Ctx.Err() != nil || q.Limits.Halted() || len(q.Work().Merges) == 0 {
		q.worktrees.discardSpare(q.Ctx)
	}
}

// CancelUnless ends each stage in progress that is no longer in hand.
func (q *Queue) CancelUnless(inHand []plan.Merge) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for id, cancel := range q.running {
		// A try that has moved on has reported this stage, which is about to end by itself.
		if !slices.ContainsFunc(inHand, func(m plan.Merge) bool { return m.Try == id.try }) {
			cancel()
		}
	}
}

// Busy reports whether a stage is in progress.
func (q *Queue) Busy() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.running) > 0
}
