package follow

import (
	"cmp"
	"fmt"
	"slices"

	"autodev/shared/protocol"
)

const (
	defaultPage = 100
	// pageBytes cuts a page of long records short, so that memory stays bounded.
	pageBytes = 1 << 20
	// readSize is how many records, of unknown size, are read at once.
	readSize = 25
)

type (
	reader[T any]   func(after int64, limit int) ([]T, error)
	measurer[T any] func(T) (seq int64, bytes int)
)

func postSize(post protocol.Post) (int64, int)    { return post.Seq, len(post.Text) + len(post.Action) }
func eventSize(event protocol.Event) (int64, int) { return event.Seq, len(event.Text) }

// Thread returns a page of posts.
func (l Logs) Thread(ask protocol.PageParams) (protocol.PostPage, error) {
	posts, last, err := page(ask, l.LastPost, l.Posts, postSize)
	return protocol.PostPage{Posts: posts, Last: last}, err
}

// Feed returns a page of events.
func (l Logs) Feed(ask protocol.PageParams) (protocol.EventPage, error) {
	events, last, err := page(ask, l.LastEvent, l.Events, eventSize)
	return protocol.EventPage{Events: events, Last: last}, err
}

func page[T any](ask protocol.PageParams, newest func() (int64, error), read reader[T], measure measurer[T]) ([]T, int64, error) {
	limit := cmp.Or(ask.Limit, defaultPage)
	if limit < 0 || limit > protocol.MaxPage {
		return nil, 0, fmt.Errorf("a page holds 1 to %d records, not %d", protocol.MaxPage, limit)
	}
	last, err := newest()
	if err != nil {
		return nil, 0, err
	}
	before := last + 1
	if ask.Before != nil {
		before = max(min(before, *ask.Before), 0)
	}
	if ask.After != nil {
		records, err := between(max(*ask.After, 0), before, limit, read, measure)
		return records, last, err
	}
	// Backwards, so that a page that is cut short keeps its newest.
	records, floor := []T{}, max(before-1-int64(limit), 0)
	for size := 0; before-1 > floor && size < pageBytes; before -= readSize {
		part, err := read(max(before-1-readSize, floor), readSize)
		if err != nil {
			return nil, 0, err
		}
		for _, record := range slices.Backward(part) {
			if seq, bytes := measure(record); seq < before && size < pageBytes {
				records, size = append(records, record), size+bytes
			}
		}
	}
	slices.Reverse(records)
	return records, last, nil
}

// between returns the oldest records between two seqs. What comes before a damaged line is still returned.
func between[T any](after, before int64, limit int, read reader[T], measure measurer[T]) ([]T, error) {
	records, size := []T{}, 0
	for after < before-1 {
		part, err := read(after, int(min(readSize, before-1-after)))
		for _, record := range part {
			seq, bytes := measure(record)
			if seq >= before || len(records) == limit || size >= pageBytes {
				return records, nil
			}
			records, size, after = append(records, record), size+bytes, seq
		}
		if err != nil || len(part) == 0 {
			return records, err
		}
	}
	return records, nil
}
