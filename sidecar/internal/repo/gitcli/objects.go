package gitcli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

const (
	// batchBytes is about how much of the objects is in memory at once.
	batchBytes = 16 << 20
	// fewObjects is how many are read directly in the time that git takes to start.
	fewObjects = 64
)

// EachObject visits the content of objects. It passes over those that are missing, or larger than maxBytes.
func (g Git) EachObject(ctx context.Context, hashes []string, maxBytes int, visit func(hash, content string) error) error {
	for ; len(hashes) > 0 && len(hashes) <= fewObjects; hashes = hashes[1:] {
		content, ok := directly(g, func(d Direct) (string, error) { return d.Object(hashes[0], maxBytes) })
		if !ok {
			break
		} else if err := visit(hashes[0], content); err != nil {
			return err
		}
	}
	if len(hashes) == 0 {
		return nil
	}
	listing, err := g.Reading(strings.Join(hashes, "\n")+"\n").Run(ctx, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return err
	}
	var batch strings.Builder
	total := 0
	for line := range strings.Lines(listing) {
		hash, size, ok := parseHeader(line)
		if !ok || size > maxBytes {
			continue
		}
		batch.WriteString(hash + "\n")
		if total += size; total > batchBytes {
			if err := g.readBatch(ctx, batch.String(), visit); err != nil {
				return err
			}
			batch.Reset()
			total = 0
		}
	}
	return g.readBatch(ctx, batch.String(), visit)
}

func parseHeader(line string) (hash string, size int, ok bool) {
	hash, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	size, err := strconv.Atoi(rest)
	return hash, size, err == nil
}

func (g Git) readBatch(ctx context.Context, hashes string, visit func(hash, content string) error) error {
	rest, err := g.Reading(hashes).Run(ctx, "cat-file", "--batch=%(objectname) %(objectsize)")
	for err == nil && rest != "" {
		header, body, _ := strings.Cut(rest, "\n")
		hash, size, ok := parseHeader(header)
		if !ok || size > len(body) {
			return fmt.Errorf("git cannot read the object %s", hash)
		}
		rest, err = strings.TrimPrefix(body[size:], "\n"), visit(hash, body[:size])
	}
	return err
}
