package repo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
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
		commit, err = p.copyIntoGit(ctx, name, s, siblings)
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

func (p program) pins(ctx context.Context, prefix string) ([]Pinned, error) {
	listed, err := p.listPins(ctx, prefix)
	var pins []Pinned
	for _, found := range listed {
		pins = append(pins, found.Pinned)
	}
	return pins, err
}

// listPins gives the newest first.
func (p program) listPins(ctx context.Context, prefix string) ([]listedPin, error) {
	const fields = "%(refname:lstrip=2)%09%(committerdate:unix)%09%(parent)%09%(tree)%09%(body)%00"
	folder, _ := path.Split(prefix)
	listing, err := p.git().Run(ctx, "for-each-ref", "--sort=-committerdate", "--format="+fields, ownRefs+folder)
	var pins []listedPin
	for _, record := range splitNULs(listing) {
		f := strings.SplitN(strings.TrimLeft(record, "\n"), "\t", 5)
		if len(f) < 5 || !strings.HasPrefix(f[0], prefix) {
			continue
		}
		seconds, _ := strconv.ParseInt(f[1], 10, 64) // empty for a ref to anything but a commit
		s := protocol.Snapshot{Head: f[2], Tree: f[3]}
		if tree, isCopy := strings.CutPrefix(f[4], snapshotTrailer); isCopy {
			s.Tree = strings.TrimSpace(tree)
		}
		pins = append(pins, listedPin{Pinned{f[0], s, time.Unix(seconds, 0)}, f[3]})
	}
	return pins, err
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
