// Package place says where on a board each part of a swarm is kept: its acts,
// its listing for workers, and the threads that other machines may read.
package place

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/runs"
)

// Place is one run's part of a board.
type Place struct {
	Board board.Board
	Run   string
}

// Own is the place of a run that stays on this machine.
func Own(run runs.Run, id string) Place { return Place{board.Files{Dir: run.BoardDir()}, id} }

// Open returns the place of a run. A swarm stays on the board where it began;
// a new one goes to the board that the machine's settings name.
func Open(ctx context.Context, run runs.Run, id string) (Place, error) {
	own := Own(run, id)
	if begun, err := own.Acts().Begun(ctx); begun || err != nil {
		return own, err
	}
	return named(ctx, run, id)
}

// named is the run's place on the board that the machine's settings name.
func named(ctx context.Context, run runs.Run, id string) (Place, error) {
	home := run.Project.Home()
	b, err := board.Open(ctx, home, run.BoardDir())
	if err != nil {
		return Own(run, id), err
	}
	etcd, onEtcd := b.(board.Etcd)
	switch sharing, shared := run.Sharing(id); {
	case shared && !onEtcd:
		return Place{b, id}, fmt.Errorf(`this swarm is on an etcd that %s no longer names; put "board" back, or begin again with `+"`autodev new-run`", settings.Path(home))
	case sharing.Clone != "": // A worker never brings back a swarm that has been withdrawn.
		etcd.Guard = listingKey(id)
		b = etcd
	}
	return Place{b, id}, nil
}

// Acts is the log that the swarm's state is a fold of.
func (p Place) Acts() board.Log[protocol.Act] {
	return board.Log[protocol.Act]{Board: p.Board, Folder: p.Run + "/acts"}
}

// Hosts is the folder where each machine that is alive holds a lease on its name.
func (p Place) Hosts() string { return p.Run + "/hosts" }

// Confirmations holds .autodev/ each time that the user confirmed it.
func (p Place) Confirmations() board.Log[project.Files] {
	return board.Log[project.Files]{Board: p.Board, Folder: p.Run + "/confirmed"}
}

// Confirmed returns the last of the Confirmations, and their number.
func (p Place) Confirmed(ctx context.Context) (last project.Files, count int64, err error) {
	err = p.Confirmations().After(ctx, 0, func(n int64, files project.Files) error {
		last, count = files, n
		return nil
	})
	return last, count, err
}

// update stores what change makes of a key's value, again and again if others change it meanwhile. Nil deletes it.
func (p Place) update(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error {
	for {
		old, err := p.Board.Get(ctx, key)
		if err != nil {
			return err
		}
		value, err := change(old)
		if err != nil || bytes.Equal(old, value) {
			return err
		}
		if stored, err := p.Board.Swap(ctx, key, old, value); stored || err != nil {
			return err
		}
	}
}

// MachineName is what swarms call this machine.
func MachineName(settings protocol.Settings) string {
	host, _ := os.Hostname() // a machine with no name gets the default
	host, _, _ = strings.Cut(host, ".")
	return cmp.Or(settings.Machine, strings.ToLower(host), "local")
}
