package fleet

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// Alone is the fleet of a swarm whose board no other machine reaches.
func Alone() Fleet { return alone{} }

type alone struct{}

func (alone) MissedTheEnd() bool                               { return false }
func (alone) Join(_ context.Context, start func() error) error { return start() }
func (alone) Leave() bool                                      { return false }
func (alone) Sync(context.Context, string, int) error          { return nil }
func (alone) Stopped() *rules.Stop                             { return nil }
func (alone) StandsBy() bool                                   { return false }
func (alone) SpreadHalt(own rules.Stop) rules.Stop             { return own }
func (alone) AwaitsWorkers() bool                              { return false }
func (alone) ShareThread(context.Context, string, runs.Run)    {}
func (alone) ShareTarget(context.Context)                      {}

func (alone) Inherited(context.Context) engine.Inherited { return engine.Inherited{} }

func (alone) Code(_ protocol.Task, target *workspace.Target) Code { return localCode{target} }
