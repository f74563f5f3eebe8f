package place

import (
	"context"
	"encoding/json"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
)

const listings = "swarms"

// Listing is how workers find a swarm, and how each of its machines learns that
// it has stopped. It names no remote, as a remote's address can hold a token.
type Listing struct {
	Run string `json:"run"`
	// Project is the name of the project's folder, and Folder its place in the repository.
	Project string `json:"project"`
	Folder  string `json:"folder,omitzero"`
	// Origin is the machine where the user began the run.
	Origin string `json:"origin"`
	// Start counts the times that the run was started.
	Start int `json:"start"`
	// Stints tell the swarm's changes to its branch from those that the user made while it was stopped.
	Stints []Stint `json:"stints,omitzero"`
	// Deadline is the time given to --until.
	Deadline protocol.Time `json:"deadline,omitzero"`
	// Halt is a pause or a stop that the user has asked for, and Stop why the run
	// has stopped. By is the machine where that happened.
	Halt protocol.StatusChange `json:"halt,omitzero"`
	Stop protocol.StatusChange `json:"stop,omitzero"`
	By   string                `json:"by,omitzero"`
}

// Stint is the branch's commit at one start of a swarm, and at the stop that
// followed. To is empty until the next start.
type Stint struct {
	From string `json:"from"`
	To   string `json:"to,omitzero"`
}

// Active reports whether the swarm is listed and has not stopped.
func (l Listing) Active() bool { return l.Run != "" && l.Stop.Status == "" }

// Stop tells every machine that the run has stopped on one of them, unless it had already.
func (p Place) Stop(ctx context.Context, machine string, stop protocol.StatusChange) error {
	stop.Snapshot = protocol.Snapshot{}
	_, err := p.Relist(ctx, func(l *Listing) {
		if l.Active() {
			l.Halt, l.Stop, l.By = protocol.StatusChange{}, stop, machine
		}
	})
	return err
}

// Listings returns every swarm that a board has.
func Listings(ctx context.Context, b board.Board) ([]Listing, error) {
	entries, err := b.List(ctx, listings)
	all := make([]Listing, len(entries))
	for i, entry := range entries {
		if all[i], err = decode(entry.Key, entry.Value); err != nil {
			return nil, err
		}
	}
	return all, err
}

// WatchListings signals whenever one may have changed.
func WatchListings(ctx context.Context, b board.Board) (<-chan struct{}, error) {
	return b.Watch(ctx, listings)
}

// Listing is zero if the run has none yet.
func (p Place) Listing(ctx context.Context) (Listing, error) {
	data, err := p.Board.Get(ctx, listingKey(p.Run))
	if err != nil {
		return Listing{}, err
	}
	return decode(listingKey(p.Run), data)
}

// Relist changes the listing, again and again if other machines change it meanwhile.
func (p Place) Relist(ctx context.Context, change func(*Listing)) (listing Listing, err error) {
	err = p.update(ctx, listingKey(p.Run), func(old []byte) ([]byte, error) {
		if listing, err = decode(listingKey(p.Run), old); err != nil {
			return nil, err
		}
		if change(&listing); listing.Run == "" {
			return old, nil
		}
		return json.Marshal(listing)
	})
	return listing, err
}

func listingKey(run string) string { return listings + "/" + run }

func decode(key string, data []byte) (listing Listing, err error) {
	if data == nil {
		return listing, nil
	}
	if err := json.Unmarshal(data, &listing); err != nil {
		return listing, fmt.Errorf("%s on the board is damaged: %w", key, err)
	}
	return listing, nil
}
