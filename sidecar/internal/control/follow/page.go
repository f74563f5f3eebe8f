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

// Page returns the records that a client asks for, and the seq of the newest that there is.
func (l Log[T]) Page(ask protocol.PageParams) ([]T, int64, error) {
	limit := cmp.Or(ask.Limit, defaultPage)
	if limit < 0 || limit > protocol.MaxPage {
		return nil, 0, fmt.Errorf("a page holds 1 to %d records, not %d", protocol.MaxPage, limit)
	}
	last, err := l.Last()
	if err != nil {
		return nil, 0, err
	}
	before := last + 1
	if ask.Before != nil {
		before = max(min(before, *ask.Before), 0)
	}
	if ask.After != nil {
		records, err := l.between(max(*ask.After, 0), before, limit)
		return records, last, err
	}
	// Backwards, so that a page that is cut short keeps its newest.
	records, floor := []T{}, max(before-1-int64(limit), 0)
	for size := 0; before-1 > floor && size < pageBytes; before -= readSize {
		part, err := l.Read(max(before-1-readSize, floor), readSize)
		if err != nil {
			return nil, 0, err
		}
		for _, record := range slices.Backward(part) {
			if seq, bytes := l.measure(record); seq < before && size < pageBytes {
				records, size = append(records, record), size+bytes
			}
		}
	}
	slices.Reverse(records)
	return records, last, nil
}

// between returns the oldest records between two seqs. What comes before a damaged line is still returned.
func (l Log[T]) between(after, before int64, limit int) ([]T, error) {
	records, size := []T{}, 0
	for after < before-1 {
		part, err := l.Read(after, int(min(readSize, before-1-after)))
		for _, record := range part {
			seq, bytes := l.measure(record)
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
