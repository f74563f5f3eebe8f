// Package merge carries out the stages of merges: build, prove, review, stack,
// check and land. The plan decides which are in hand, and on which machine.
package merge

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/swarm/fleet"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/text"
)

// Queue carries out the stages that the plan gives this machine, side by side.
type Queue struct {
	*host.Host
	fleet     *fleet.Fleet
	worktrees worktrees

	mu sync.Mutex
	// running has the stages in progress, by their Task. A task has one at a time, even if that is being ended, as they share its folders.
	running map[string]*stage
	// waited holds the tries that have had to wait to land.
	waited map[int]bool

	reviews reviews
}

// NewQueue has no stage in progress.
func NewQueue(h *host.Host, f *fleet.Fleet) *Queue {
	return &Queue{
		Host: h, fleet: f, worktrees: worktrees{run: h.Run}, reviews: reviews{on: map[string]int{}},
		running: map[string]*stage{}, waited: map[int]bool{},
	}
}

// scratchPurpose finds, in the name of a worktree, each purpose that a swarm gives to ScratchPath.
var scratchPurpose = text.Pattern(`^(merge(-\d+)?|conflict-[^.]+|checks|pull|adopt)`)

// DiscardLeftovers removes the scratch worktrees that a daemon left as it died, in this run or an archived one.
// It comes before the first Start.
func (q *Queue) DiscardLeftovers() {
	others, _ := q.Run.Targets() // the first task in one of them reports a damaged record
	for _, folder := range disk.Names(q.Run.Project.WorktreesDir()) {
		purpose := scratchPurpose().FindString(folder)
		if purpose == "" || filepath.Base(q.Run.ScratchPath(purpose)) != folder {
			continue // it holds work, or is an added run's
		}
		// Whichever repository it is of has an entry for it.
		for _, repo := range slices.AppendSeq([]string{""}, maps.Keys(others)) {
			if target, err := q.Workspaces.Target(q.Ctx, repo); err == nil {
				_ = target.ScratchAt(q.Run.ScratchPath(purpose)).Discard(q.Ctx) // the next one there replaces what is left
			}
		}
	}
}

// Start begins each stage that is not in progress, unless it must wait to land.
func (q *Queue) Start(inHand []plan.Merge) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, m := range inHand {
		if q.running[m.Task] != nil || q.mustWaitToLand(m) {
			continue
		}
		ctx, cancel := context.WithCancel(q.Ctx)
		begun := &stage{Queue: q, Merge: m, cancel: cancel}
		q.running[m.Task] = begun
		q.Workers.Go(func() {
			defer cancel()
			begun.carryOut(ctx)
			q.finish(m)
		})
	}
}

// mustWaitToLand says so in the feed, once for each try. The caller holds mu.
func (q *Queue) mustWaitToLand(m plan.Merge) bool {
	frozen := m.Stage == protocol.StageLand && q.Workspaces.Freeze.Held()
	if frozen && !q.waited[m.Try] {
		q.waited[m.Try] = true
		q.Note("%s: lands once the lead's packet is accepted", strings.Join(m.Tasks, ", "))
	}
	return frozen
}

// finish tidies up while the next stages go on.
func (q *Queue) finish(m plan.Merge) {
	q.mu.Lock()
	delete(q.running, m.Task)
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
	for _, begun := range q.running {
		// A try that has moved on has reported this stage, which is about to end by itself.
		if !slices.ContainsFunc(inHand, func(m plan.Merge) bool { return m.Try == begun.Try }) {
			begun.cancel()
		}
	}
}

// Busy reports whether a stage is in progress.
func (q *Queue) Busy() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.running) > 0
}
