package fleet

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// Alone is the fleet of a swarm whose board no other machine reaches.
type Alone struct{}

// MissedTheEnd is false, as the run stops only here.
func (Alone) MissedTheEnd() bool { return false }

// Join only starts.
func (Alone) Join(_ context.Context, start func() error) error { return start() }

// Leave has nobody to tell.
func (Alone) Leave() bool { return false }

// Sync has nothing to do.
func (Alone) Sync(context.Context, string, int) error { return nil }

// Stopped is nil.
func (Alone) Stopped() *rules.Stop { return nil }

// StandsBy is false.
func (Alone) StandsBy() bool { return false }

// SpreadHalt returns own.
func (Alone) SpreadHalt(own rules.Stop) rules.Stop { return own }

// AwaitsWorkers is false.
func (Alone) AwaitsWorkers() bool { return false }

// ShareThread has nothing to do.
func (Alone) ShareThread(context.Context, string, runs.Run) {}

// ShareTarget has nothing to do.
func (Alone) ShareTarget(context.Context) {}

// Code stays on the machine.
func (Alone) Code(_ protocol.Task, target *workspace.Target) Code { return localCode{target} }
