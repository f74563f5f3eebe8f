package repo

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
)

// snapshotTrailer ties a commit of foreign objects to the tree, in the private
// store, that it is a copy of.
const snapshotTrailer = "Snapshot: "

// listedPin is a pin, and its tree as git names it.
type listedPin struct {
	Pinned
	gitTree string
}

func (p program) pin(ctx context.Context, name string, s protocol.Snapshot) error {
	folder, _ := path.Split(name)
	siblings, err := p.listPins(ctx, folder)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(siblings, func(old listedPin) bool {
		return old.Name == name && old.Snapshot.Tree == s.Tree && old.Snapshot.Head == s.Head
	}) {
		return nil
	}
	var commit string
	if p.foreignObjects {
		if commit, err = p.copyIntoGit(ctx, name, s, siblings); err != nil {
			commit, err = p.copyIntoGit(ctx, name, s, nil) // the pin that it built on may be damaged
		}
	} else {
		var hash plumbing.Hash
		hash, err = p.commitOfPin(name, s)
		commit = hash.String()
	}
	if err != nil {
		return err
	}
	return p.setRef(ctx, ownRefs+name, commit)
}

func (p program) verifyPin(ctx context.Context, name string) error {
	commit, err := resolve(ctx, p.git(), ownRefs+name+"^{commit}")
	if err == nil && commit == "" {
		return ErrMissingObject
	}
	return err
}

func (p program) pins(ctx context.Context, prefix string) ([]Pinned, error) {
	listed, err := p.listPins(ctx, prefix)
	var pins []Pinned
	for _, found := range listed {
		pins = append(pins, found.Pinned)
	}
	return pins, err
}

// listPins gives the newest first. It asks for the commits apart from the refs,
// as for-each-ref gives up at the first that is gone.
func (p program) listPins(ctx context.Context, prefix string) ([]listedPin, error) {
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
	var pins []listedPin
	for name, hash := range hashes {
		pins = append(pins, pinOf(name, commits[hash]))
	}
	slices.SortFunc(pins, func(a, b listedPin) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.Name, b.Name)) })
	return pins, err
}

// pinOf takes a commit's hash, time, parent, tree and body, or nothing if it is gone.
func pinOf(name string, commit []string) listedPin {
	if len(commit) < 5 {
		return listedPin{Pinned: Pinned{Name: name, Damaged: true}}
	}
	seconds, _ := strconv.ParseInt(commit[1], 10, 64) // git wrote it
	s := protocol.Snapshot{Head: commit[2], Tree: commit[3]}
	if tree, isCopy := strings.CutPrefix(commit[4], snapshotTrailer); isCopy {
		s.Tree = strings.TrimSpace(tree)
	}
	return listedPin{Pinned{Name: name, Snapshot: s, Time: time.Unix(seconds, 0)}, commit[3]}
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
	_, err := p.git().Reading(deletions.String()).Finish(ctx, "update-ref", "--stdin")
	return err
}

// copyIntoGit makes a commit of a snapshot's raw bytes. It sends only what
// differs from the newest of the earlier pins.
func (p program) copyIntoGit(ctx context.Context, name string, s protocol.Snapshot, earlier []listedPin) (string, error) {
	var base listedPin
	if i := slices.IndexFunc(earlier, func(old listedPin) bool {
		return plumbing.IsHash(old.Snapshot.Tree) && p.objects.has(plumbing.NewHash(old.Snapshot.Tree))
	}); i >= 0 {
		base = earlier[i]
	}
	differences, err := p.Differences(ctx, base.Snapshot.Tree, s.Tree)
	if err != nil {
		return "", err
	}
	if s.Head != "" { // one that is gone is left off
		if s.Head, err = resolve(ctx, p.git(), s.Head+"^{commit}"); err != nil {
			return "", err
		}
	}
	git := p.git()
	reader, writer := io.Pipe()
	defer reader.Close()
	git.Stdin = reader
	sent := make(chan error, 1)
	go func() {
		err := p.writeImport(ctx, bufio.NewWriter(writer), name, s, base.gitTree, differences)
		sent <- errors.Join(err, writer.Close())
	}()
	commit, err := git.Run(ctx, "fast-import", "--quiet", "--done")
	_ = reader.Close() // it cannot fail
	if unsent := <-sent; unsent != nil && !errors.Is(unsent, io.ErrClosedPipe) {
		return "", unsent
	}
	return commit, err
}

// writeImport speaks the language of git-fast-import(1). Flush reports any failed write.
func (p program) writeImport(ctx context.Context, to *bufio.Writer, name string, s protocol.Snapshot, baseTree string, differences []Difference) error {
	say := func(format string, values ...any) { _, _ = fmt.Fprintf(to, format+"\n", values...) }
	who, message := ownSignature(), pinSubject(name)+"\n\n"+snapshotTrailer+s.Tree+"\n"
	say("commit %s%s\nmark :1\ncommitter %s %d +0000\ndata %d\n%s", ownRefs, name, who.String(), who.When.Unix(), len(message), message)
	if s.Head != "" {
		say("from %s", s.Head)
	}
	say("deleteall")
	if baseTree != "" {
		say(`M 040000 %s ""`, baseTree)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, d := range differences { // all first, as a file may take the place of a folder
		if d.From != (Entry{}) {
			say(`D "%s"`, quote(d.Path))
		}
	}
	for _, d := range differences {
		// Of a nested repository's commit, a snapshot holds only the first 20 bytes.
		if d.To == (Entry{}) || d.To.Mode == filemode.Submodule {
			continue
		}
		content, size, err := p.openBlob(ctx, d.To.Hash)
		if err != nil {
			return err
		}
		say("M %o inline \"%s\"\ndata %d", uint32(d.To.Mode), quote(d.Path), size)
		_, err = io.Copy(to, content)
		if err := errors.Join(err, content.Close()); err != nil {
			return fmt.Errorf("copy %q: %w", d.Path, err)
		}
	}
	// The reset leaves the ref alone, so that an import that is killed holds no lock.
	say("\nget-mark :1\nreset %s%s\n\ndone", ownRefs, name)
	return to.Flush()
}
