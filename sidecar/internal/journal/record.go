package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"autodev/shared/protocol"
)

// ErrDamaged means that a record is not what Store wrote.
var ErrDamaged = errors.New("is damaged")

// versioned is the form of each file that Store writes.
type versioned[T any] struct {
	Format int `json:"format"`
	Data   T   `json:"data"`
}

// Store replaces the record at path, which carries the format's version.
func Store[T any](path string, data T) error {
	return WriteJSON(path, versioned[T]{protocol.FormatVersion, data})
}

// Load reads what Store wrote. It refuses a newer format.
func Load[T any](path string) (T, error) {
	var none T
	stored, err := ReadJSON[versioned[T]](path)
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return none, err
	}
	// Format is filled in even if a newer one gave Data another shape.
	if stored.Format > protocol.FormatVersion {
		return none, NewerFormat(path, stored.Format)
	}
	if err != nil || stored.Format < 1 {
		return none, fmt.Errorf("%s %w", path, ErrDamaged)
	}
	return stored.Data, nil
}

// ErrNewerFormat refuses a file that a later AutoDev wrote.
var ErrNewerFormat = errors.New("install a newer AutoDev")

// NewerFormat is ErrNewerFormat for one file.
func NewerFormat(path string, format int) error {
	return fmt.Errorf("%s has format %d, and this AutoDev reads up to format %d; %w", path, format, protocol.FormatVersion, ErrNewerFormat)
}

// WriteJSON is WriteFile for a value, indented for people and readable by its owner only.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return WriteFile(path, append(data, '\n'), 0o600)
}

// CacheJSON is WriteCache for a value.
func CacheJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return WriteCache(path, data)
}

// ReadJSON reads what WriteJSON or CacheJSON wrote.
func ReadJSON[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}
