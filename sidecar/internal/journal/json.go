package journal

import (
	"encoding/json"
	"fmt"
)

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
