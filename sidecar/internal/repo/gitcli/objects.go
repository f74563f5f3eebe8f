package gitcli

import (
	"context"
	"fmt"
	"slices"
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

// CommitEdit is a file that a commit has, and that none of its parents has so.
type CommitEdit struct {
	Commit, Path string
	// New is the file's hash, and Olds those in each parent that has the path.
	New    string
	Olds   []string
	IsLink bool
}

// CommitEdits lists what each commit adds or changes.
func (g Git) CommitEdits(ctx context.Context, commits []string) (edits []CommitEdit, err error) {
	isAbsent := func(hash string) bool { return strings.Trim(hash, "0") == "" }
	add := func(edit CommitEdit) {
		if edit.Olds = slices.DeleteFunc(edit.Olds, isAbsent); !isAbsent(edit.New) {
			edits = append(edits, edit)
		}
	}
	if each, ok := g.editsOfEach(commits); ok {
		for i, commit := range commits {
			for _, edit := range each[i] {
				add(CommitEdit{commit, edit.Path, edit.New, []string{edit.Old}, edit.IsLink})
			}
		}
		return edits, nil
	}
	items, err := g.Reading(strings.Join(commits, "\n")+"\n").
		List(ctx, "diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", "--no-renames", "--stdin", "-c", "--root")
	for i, commit := 0, ""; i < len(items); i++ {
		parents, fields := strings.Count(items[i], ":"), strings.Fields(items[i])
		if parents == 0 {
			commit = items[i]
			continue
		}
		i++
		add(CommitEdit{commit, items[i], fields[2*parents+1], fields[parents+1 : 2*parents+1], fields[parents] == linkMode})
	}
	return edits, err
}
