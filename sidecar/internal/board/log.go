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
	if len(data) > MaxValueBytes {
		if data, err = l.storeParts(ctx, data); err != nil {
			return false, err
		}
	}
	return l.Board.Swap(ctx, l.key(n), nil, data)
}

// FirstKey is the key that Begun looks for.
func (l Log[T]) FirstKey() string { return l.key(1) }

// Begun reports whether the log has a record.
func (l Log[T]) Begun(ctx context.Context) (bool, error) {
	first, err := l.Board.Get(ctx, l.FirstKey())
	return first != nil, err
}

// After calls each with the records above n, in order, until there are no more or it fails.
func (l Log[T]) After(ctx context.Context, n int64, each func(n int64, record T) error) error {
	var listed []Entry
	if n == 0 { // One request for a whole log, instead of one for each record.
		var err error
		if listed, err = l.Board.List(ctx, l.Folder); err != nil {
			return err
		}
	}
	for {
		n++
		data, err := l.read(ctx, n, listed)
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

func (l Log[T]) read(ctx context.Context, n int64, listed []Entry) (data []byte, err error) {
	if n <= int64(len(listed)) && listed[n-1].Key == l.key(n) {
		data = listed[n-1].Value
	} else if data, err = l.Board.Get(ctx, l.key(n)); err != nil {
		return nil, err
	}
	return l.joinParts(ctx, data)
}

// Watch signals whenever there may be a new record.
func (l Log[T]) Watch(ctx context.Context) (<-chan struct{}, error) {
	return l.Board.Watch(ctx, l.Folder)
}

func (l Log[T]) key(n int64) string { return fmt.Sprintf("%s/%09d", l.Folder, n) }
