package repo

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/scan"
)

type gitHistory struct{ git gitcli.Git }

func (h gitHistory) log(ctx context.Context, revisions []string, option string) (commits []logged, err error) {
	if len(revisions) == 0 {
		return nil, nil
	}
	log, err := h.git.Reading(strings.Join(revisions, "\n")+"\n").
		List(ctx, "log", "-z", "--format=%H%n%T%n%P%n%ce%n%ct%n%B", option, "--ignore-missing", "--stdin")
	for _, record := range log {
		lines := strings.SplitN(record, "\n", 6)
		parent, _, _ := strings.Cut(lines[2], " ")
		seconds, _ := strconv.ParseInt(lines[4], 10, 64) // git wrote it
		commits = append(commits, logged{lines[0], lines[1], parent, lines[3], strings.TrimSpace(lines[5]), time.Unix(seconds, 0)})
	}
	return commits, err
}

// snapshotTrailer ties a commit that format 1 made in a SHA-256 repository to the
// tree, in the private store, that it is a copy of.
const snapshotTrailer = "Snapshot: "

func (h gitHistory) read(ctx context.Context, hashes []string) ([]logged, error) {
	commits, err := h.log(ctx, hashes, "--no-walk")
	for i, commit := range commits {
		if _, tree, isCopy := strings.Cut(commit.message, "\n\n"+snapshotTrailer); isCopy {
			commits[i].tree = tree
		}
	}
	return commits, err
}

func (h gitHistory) between(ctx context.Context, old []string, tip string) ([]logged, error) {
	revisions := []string{tip}
	for _, commit := range old {
		if commit != "" {
			revisions = append(revisions, "^"+commit)
		}
	}
	return h.log(ctx, revisions, "--max-count="+strconv.Itoa(objects.WalkLimit))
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
	entries := slices.DeleteFunc(listing, func(entry string) bool { return strings.HasSuffix(entry, "\t"+scan.OwnFolder) })
	return strings.Join(entries, "\x00"), err
}
