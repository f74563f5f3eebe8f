// Package handoff writes and verifies packets, in the format dwp-handoff/v1. A
// packet is data: it grants nothing. This package knows no account and no thread.
package handoff

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// Schema names the format of a packet.
const Schema = "https://deepworkplan.com/schema/dwp-handoff/v1.json"

// Packet is all that a successor is left. The format allows no other keys.
type Packet struct {
	Schema    string                 `json:"schema"`
	WrittenAt protocol.Time          `json:"written_at"`
	Reason    protocol.HandoffReason `json:"reason"`
	From      Author                 `json:"from"`
	Facts
	Intent
}

// Author is who wrote a packet, and on which account.
type Author struct {
	Agent    string `json:"agent"`
	Vendor   string `json:"vendor"`
	Profile  string `json:"profile"`
	Capacity string `json:"capacity"`
}

// Facts are the part of a packet that AutoDev writes.
type Facts struct {
	Plan string `json:"plan"`
	// ContractID is a digest of the confirmed goal and checks.
	ContractID string       `json:"contract_id"`
	Task       string       `json:"task"`
	Repo       string       `json:"repo"`
	Checkout   string       `json:"checkout"`
	Branch     string       `json:"branch"`
	Head       string       `json:"head"`
	Pushed     bool         `json:"pushed"`
	Dirty      List[string] `json:"dirty"`
	OpenAsks   List[any]    `json:"open_asks"`
	Lanes      List[any]    `json:"lanes"`
	Lead       *string      `json:"lead"`
	Epoch      *int64       `json:"epoch"`
}

// List is stored as [] when it is empty, since the format allows no null.
type List[T any] []T

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) { return json.Marshal(append([]T{}, l...)) }

// Path is where a run's nth packet is kept.
func Path(dir string, n int, participant string) string {
	return filepath.Join(dir, fmt.Sprintf("%03d-%s.json", n, participant))
}

// Write stores a packet for its owner's eyes only.
func Write(path string, packet Packet) error {
	packet.Schema = Schema
	return store(path, packet)
}

// Read returns the packet at path.
func Read(path string) (Packet, error) { return journal.ReadJSON[Packet](path) }

func store(path string, value any) error {
	if err := journal.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	return journal.WriteJSON(path, value)
}
