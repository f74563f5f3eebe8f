package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

const ownerFilePerm = 0o600

var errDamaged = errors.New("is damaged")

// record is the form of each file that this package keeps in the run's folder.
type record[T any] struct {
	Format int `json:"format"`
	Data   T   `json:"data"`
}

func store[T any](path string, data T) error {
	return journal.WriteJSON(path, record[T]{protocol.FormatVersion, data})
}

func load[T any](path string) (T, error) {
	var none T
	encoded, err := os.ReadFile(path)
	if err != nil {
		return none, err
	}
	var stored record[T]
	// Format is filled in even if a newer one gave Data another shape.
	err = json.Unmarshal(encoded, &stored)
	if stored.Format > protocol.FormatVersion {
		return none, journal.NewerFormat(path, stored.Format)
	}
	if err != nil || stored.Format < 1 {
		return none, fmt.Errorf("%s %w", path, errDamaged)
	}
	return stored.Data, nil
}
