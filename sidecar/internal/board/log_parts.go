package board

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
)

// A record too large for one key is stored in parts, and its own key then holds
// this prefix, which no JSON begins with, and the keys of the parts.
const partsPrefix = "parts "

// storeParts names each part by its digest, so writers never clash and a second try adds nothing.
func (l Log[T]) storeParts(ctx context.Context, data []byte) ([]byte, error) {
	index := []byte(partsPrefix)
	for part := range slices.Chunk(data, MaxValueBytes) {
		name := fmt.Sprintf("%x", sha256.Sum256(part))
		if _, err := l.Board.Swap(ctx, l.partKey(name), nil, part); err != nil {
			return nil, err
		}
		index = append(index, name+" "...)
	}
	return index, nil
}

func (l Log[T]) joinParts(ctx context.Context, data []byte) (whole []byte, err error) {
	names, inParts := bytes.CutPrefix(data, []byte(partsPrefix))
	if !inParts {
		return data, nil
	}
	for name := range bytes.FieldsSeq(names) {
		part, err := l.Board.Get(ctx, l.partKey(string(name)))
		if err != nil {
			return nil, err
		} else if part == nil {
			return nil, fmt.Errorf("%s is missing from the board", l.partKey(string(name)))
		}
		whole = append(whole, part...)
	}
	return whole, nil
}

func (l Log[T]) partKey(name string) string { return l.Folder + ".parts/" + name }
