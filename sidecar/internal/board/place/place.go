// Package place says where on a board each part of a swarm is kept: its acts,
// its listing for workers, and the threads that other machines may read.
package place

import (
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
	place := Place{b, id}
	sharing, shared := run.Sharing(id)
	if shared && !place.Shared() {
		return place, fmt.Errorf(`this swarm is on an etcd that %s no longer names; put "board" back, or begin again with `+"`autodev new-run`", settings.Path(home))
	}
	if sharing.Clone != "" { // A worker never brings back a swarm that has been withdrawn.
		place.Board = board.Guarded(b, place.listingKey())
	}
	return place, nil
}

// Shared reports whether other machines can reach the place.
func (p Place) Shared() bool {
	_, own := p.Board.(board.Files)
	return !own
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

// MachineName is what swarms call this machine.
func MachineName(settings protocol.Settings) string {
	host, _ := os.Hostname() // a machine with no name gets the default
	host, _, _ = strings.Cut(host, ".")
	return cmp.Or(settings.Machine, strings.ToLower(host), "local")
}
