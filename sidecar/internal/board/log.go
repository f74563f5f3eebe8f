package board

import (
	"context"
	"encoding/json"
	"fmt"
)

// Log is a folder of JSON records, numbered from 1 with no gap, that are never changed.
type Log[T any] struct {
	Board  Board
	Folder string
}

// Append stores record n, and reports false if another writer was first. The
// caller has read record n-1.
func (l Log[T]) Append(ctx context.Context, n int64, record T) (bool, error) {
	data, err := json.Marshal(record)
	if err != nil {
		return false, err
	}
	return l.Board.Swap(ctx, l.key(n), nil, data)
}

// After calls each with the records above n, in order, until there are no more or it fails.
func (l Log[T]) After(ctx context.Context, n int64, each func(n int64, record T) error) error {
	for {
		n++
		data, err := l.Board.Get(ctx, l.key(n))
		if err != nil || data == nil {
			return err
		}
		var record T
		if err := json.Unmarshal(data, &record); err != nil {
			return fmt.Errorf("%s on the board is damaged: %w", l.key(n), err)
		}
		if err := each(n, record); err != nil {
			return err
		}
	}
}

// Watch signals whenever there may be a new record.
func (l Log[T]) Watch(ctx context.Context) (<-chan struct{}, error) {
	return l.Board.Watch(ctx, l.Folder)
}

func (l Log[T]) key(n int64) string { return fmt.Sprintf("%s/%09d", l.Folder, n) }
