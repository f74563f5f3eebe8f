package rpc

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/scripted"
)

// demoSlot holds a connection's one demo. Its records are not in the user's
// home, so its root alone would not lead to them.
type demoSlot struct {
	// changing is held while a demo begins or ends, which takes a while.
	changing sync.Mutex
	current  atomic.Pointer[scripted.Demo]
}

// begin starts a demo in place of the last one.
func (d *demoSlot) begin(ctx context.Context, create func(context.Context) (*scripted.Demo, error)) (protocol.Target, error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	if err := d.clear(ctx); err != nil {
		return protocol.Target{}, err
	}
	demo, err := create(ctx)
	if err != nil {
		return protocol.Target{}, err
	}
	d.current.Store(demo)
	if _, err := demo.Start(context.WithoutCancel(ctx)); err != nil {
		return protocol.Target{}, errors.Join(err, d.clear(ctx))
	}
	return protocol.Target{Root: demo.Project.Root}, nil
}

func (d *demoSlot) end(ctx context.Context) error {
	d.changing.Lock()
	defer d.changing.Unlock()
	return d.clear(ctx)
}

func (d *demoSlot) clear(ctx context.Context) error {
	if demo := d.current.Swap(nil); demo != nil {
		return demo.End(ctx)
	}
	return nil
}

// runAt is nil unless dir is in the demo's project.
func (d *demoSlot) runAt(dir string) *control.Run {
	if demo := d.current.Load(); demo != nil {
		if inside, err := filepath.Rel(demo.Project.Root, dir); err == nil && filepath.IsLocal(inside) {
			return demo.Run
		}
	}
	return nil
}
