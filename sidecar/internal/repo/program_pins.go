package repo

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"autodev/shared/protocol"
)

// snapshotTrailer ties a commit that format 1 made in a SHA-256 repository to the
// tree, in the private store, that it is a copy of.
const snapshotTrailer = "Snapshot: "

func (p program) pin(ctx context.Context, name string, s protocol.Snapshot) error {
	kept, err := p.pins(ctx, name)
	if err != nil || slices.ContainsFunc(kept, func(old Pinned) bool {
		return old.Name == name && old.Snapshot.Tree == s.Tree && old.Snapshot.Head == s.Head
	}) {
		return err
	}
	commit, err := p.commitOfPin(name, s)
	if err != nil {
		return err
	}
	return p.setRef(ctx, ownRefs+name, commit.String())
}

func (p program) verifyPin(ctx context.Context, name string) error {
	commit, err := resolve(ctx, p.git(), ownRefs+name+"^{commit}")
	if err == nil && commit == "" {
		return ErrMissingObject
	}
	return err
}

// pins asks for the commits apart from the refs, as for-each-ref gives up at the first that is gone.
func (p program) pins(ctx context.Context, prefix string) ([]Pinned, error) {
	folder, _ := path.Split(prefix)
	refs, err := p.git().Run(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", ownRefs+folder)
	hashes := map[string]string{}
	for line := range strings.SplitSeq(refs, "\n") {
		if hash, name, ok := strings.Cut(line, " "); ok && strings.HasPrefix(name, prefix) {
			hashes[name] = hash
		}
	}
	if err != nil || len(hashes) == 0 {
		return nil, err
	}
	log, err := p.git().Reading(strings.Join(slices.Collect(maps.Values(hashes)), "\n")+"\n").
		Run(ctx, "log", "--no-walk", "--ignore-missing", "-z", "--format=%H%x09%ct%x09%P%x09%T%x09%b", "--stdin")
	commits := map[string][]string{}
	for _, record := range splitNULs(log) {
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

func (p program) unpin(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var refs []string
	var deletions strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		refs = append(refs, ownRefs+name)
		fmt.Fprintf(&deletions, "delete %s%s\n", ownRefs, name)
	}
	if err := p.awaitLocks(ctx, refs...); err != nil {
		return err
	}
	return p.git().Reading(deletions.String()).Finish(ctx, "update-ref", "--stdin")
}
