// Package acts joins a swarm's log on the board to its plan: it admits an act,
// stores it, and only then folds it into the state. It decides nothing.
package acts

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/swarm/plan"
)

// Log is one reader and writer among any number. It is safe for concurrent use.
type Log struct {
	log       board.Log[protocol.Act]
	published atomic.Pointer[plan.State]

	mu    sync.Mutex
	state plan.State
}

// Open reads a run's acts. A run that is no swarm has none, and nothing is made for it.
func Open(ctx context.Context, log board.Log[protocol.Act]) (*Log, error) {
	l := &Log{log: log}
	l.published.Store(&plan.State{})
	return l, l.CatchUp(ctx)
}

// State is a copy of all that has been folded in, which the caller must not change. It never waits for the board.
func (l *Log) State() *plan.State { return l.published.Load() }

// Watch signals whenever there may be more to catch up with.
func (l *Log) Watch(ctx context.Context) (<-chan struct{}, error) { return l.log.Watch(ctx) }

// CatchUp folds in what others have appended.
func (l *Log) CatchUp(ctx context.Context) error {
	l.mu.Lock()
	defer l.publishAndUnlock()
	return l.catchUp(ctx)
}

func (l *Log) publishAndUnlock() {
	if l.State().Seq != l.state.Seq {
		l.published.Store(l.state.Copy())
	}
	l.mu.Unlock()
}

func (l *Log) catchUp(ctx context.Context) error {
	return l.log.After(ctx, l.state.Seq, func(_ int64, act protocol.Act) error {
		l.state.Apply(act)
		return nil
	})
}

// Refusal is the plan's no to an act, as opposed to a failure of the board.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Append stores an act and returns what to tell whoever asked for it.
func (l *Log) Append(ctx context.Context, act protocol.Act) (receipt string, err error) {
	l.mu.Lock()
	defer l.publishAndUnlock()
	for {
		if err := l.catchUp(ctx); err != nil {
			return "", err
		}
		act.TS = protocol.At(time.Now())
		admitted, err := l.state.Admit(act)
		if err != nil {
			return "", Refusal{err}
		}
		if first, err := l.log.Append(ctx, admitted.Seq, admitted); err != nil {
			return "", err
		} else if first {
			l.state.Apply(admitted)
			return l.state.Receipt(admitted), nil
		}
	}
}
