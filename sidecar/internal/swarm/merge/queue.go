// Package merge takes a finished task through the stages of its merge: build, prove,
// check, review and land. The plan decides which task and which stage is next.
package merge

import (
	"context"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/fleet"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// Queue carries out the merge that the plan has in hand, one at a time.
type Queue struct {
	*host.Host
	fleet fleet.Fleet
	// spare is the worktree that one merge has left to the next.
	spare *workspace.Scratch

	// mu guards the number of the try in progress, and cancel, which is nil if there is none.
	mu      sync.Mutex
	running int
	cancel  context.CancelFunc
}

// NewQueue has no merge in progress.
func NewQueue(h *host.Host, f fleet.Fleet) *Queue { return &Queue{Host: h, fleet: f} }

// Start begins the merge in hand, unless one is in progress or it must wait to land.
func (q *Queue) Start(inHand *plan.Merge) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if inHand == nil || q.cancel != nil || inHand.Stage == protocol.StageLand && q.Workspaces.Freeze.Held() {
		return
	}
	ctx, cancel := context.WithCancel(q.Ctx)
	q.running, q.cancel = inHand.Try, cancel
	m := &try{Queue: q, Merge: *inHand}
	q.Workers.Go(func() {
		defer cancel()
		m.carryOut(ctx)
		q.mu.Lock()
		q.cancel = nil
		q.mu.Unlock()
		q.Changed.Send()
		q.Workspaces.RemoveMerged() // while the next merge goes on
	})
}

// CancelUnless ends the try in progress, unless it is the one in hand.
func (q *Queue) CancelUnless(inHand *plan.Merge) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.cancel != nil && (inHand == nil || inHand.Try != q.running) {
		q.cancel()
	}
}

// Busy reports whether a merge is in progress.
func (q *Queue) Busy() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.cancel != nil
}
