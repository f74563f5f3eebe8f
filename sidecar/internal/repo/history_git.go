package repo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/scan"
)

type gitHistory struct{ git gitcli.Git }

func (h gitHistory) commitsBetween(ctx context.Context, old []string, tip string) ([]logged, error) {
	revisions := []string{tip}
	for _, commit := range old {
		if commit != "" {
			revisions = append(revisions, "^"+commit)
		}
	}
	log, err := h.git.Reading(strings.Join(revisions, "\n")+"\n").List(ctx, "log", "-z", "--format=%H %P%n%ce%n%B", "--max-count="+strconv.Itoa(objects.WalkLimit), "--ignore-missing", "--stdin")
	var commits []logged
	for _, record := range log {
		hashes, rest, _ := strings.Cut(record, "\n")
		committer, message, _ := strings.Cut(rest, "\n")
		hash, parents, _ := strings.Cut(hashes, " ")
		parent, _, _ := strings.Cut(parents, " ")
		commits = append(commits, logged{hash, parent, isBaseline(committer, message)})
	}
	return commits, err
}

func (h gitHistory) projectAt(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return "", nil
	}
	tree, err := h.git.Resolve(ctx, commit+"^{tree}")
	if err != nil {
		return "", err
	} else if tree == "" {
		return "", fmt.Errorf("read commit %s: %w", commit, ErrMissingObject)
	}
	listing, err := h.git.List(ctx, "ls-tree", "-z", tree)
	entries := slices.DeleteFunc(listing, func(entry string) bool { return nameInListing(entry) == scan.OwnFolder })
	return strings.Join(entries, "\x00"), err
}

// nameInListing takes a line of `git ls-tree`.
func nameInListing(entry string) string {
	_, name, _ := strings.Cut(entry, "\t")
	return name
}

// snapshotTrailer ties a commit that format 1 made in a SHA-256 repository to the
// tree, in the private store, that it is a copy of.
const snapshotTrailer = "Snapshot: "

func (h gitHistory) readPins(ctx context.Context, hashes map[string]string) ([]Pinned, error) {
	if len(hashes) == 0 {
		return nil, nil
	}
	log, err := h.git.Reading(strings.Join(slices.Collect(maps.Values(hashes)), "\n")+"\n").
		List(ctx, "log", "--no-walk", "--ignore-missing", "-z", "--format=%H%x09%ct%x09%P%x09%T%x09%b", "--stdin")
	commits := map[string][]string{}
	for _, record := range log {
		fields := strings.SplitN(record, "\t", 5)
		commits[fields[0]] = fields
	}
	var pins []Pinned
	for name, hash := range hashes {
		pins = append(pins, pinOf(name, commits[hash]))
	}
	return pins, err
}

// pinOf takes a commit's hash, time, parent, tree and body, or nothing if it is gone.
func pinOf(name string, commit []string) Pinned {
	if len(commit) < 5 {
		return Pinned{Name: name, Damaged: true}
	}
	seconds, _ := strconv.ParseInt(commit[1], 10, 64) // git wrote it
	s := protocol.Snapshot{Head: commit[2], Tree: commit[3]}
	if tree, isCopy := strings.CutPrefix(commit[4], snapshotTrailer); isCopy {
		s.Tree = strings.TrimSpace(tree)
	}
	return Pinned{Name: name, Snapshot: s, Time: time.Unix(seconds, 0)}
}
