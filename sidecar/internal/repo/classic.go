package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
)

// classic is git's usual format, SHA-1 with refs in files, which is read and written directly.
type classic struct{ *Repo }

func (c classic) head(context.Context) (string, error) {
	head, err := c.readHead()
	return hashText(head.hash), err
}

func (c classic) branch(context.Context) (string, error) {
	head, err := c.readHead()
	return head.branch(), err
}

func (c classic) advance(ctx context.Context, from, to, message string) error {
	head, err := c.readHead()
	if err != nil {
		return err
	}
	return c.advanceHead(ctx, ref{head.name, plumbing.NewHash(from)}, plumbing.NewHash(to), message)
}

func (c classic) setRef(ctx context.Context, name, commit string) error {
	return c.writeRef(ctx, name, plumbing.NewHash(commit))
}

func (c classic) hasPseudoRef(name string) bool { return exists(filepath.Join(c.gitDir, name)) }

func (c classic) pin(ctx context.Context, name string, s protocol.Snapshot) error {
	if kept, err := c.readRef(ownRefs + name); err == nil && !kept.hash.IsZero() {
		if old, err := c.readPin(name, kept.hash); err == nil && old.Snapshot.Tree == s.Tree && old.Snapshot.Head == s.Head {
			return nil
		}
	}
	commit, err := c.commitOfPin(name, s)
	if err != nil {
		return err
	}
	return c.writeRef(ctx, ownRefs+name, commit)
}

func (c classic) verifyPin(_ context.Context, name string) error {
	kept, err := c.readRef(ownRefs + name)
	if err == nil {
		_, err = c.objects.readCommit(kept.hash)
	}
	return err
}

func (c classic) pins(ctx context.Context, prefix string) ([]Pinned, error) {
	// Loose refs are read first: `git pack-refs` deletes them only once they are packed.
	loose, err := filesUnder(c.refPath("", ownRefs))
	if err != nil {
		return nil, err
	}
	hashes := map[string]plumbing.Hash{}
	for _, name := range loose {
		if !strings.HasPrefix(name, prefix) || checkPinName(name) != nil {
			continue
		}
		// One that names no commit is listed with the zero hash, unless it has just been deleted.
		if found, err := c.readRef(ownRefs + name); err != nil || !found.hash.IsZero() || exists(c.refPath("", ownRefs+name)) {
			hashes[name] = found.hash
		}
	}
	packed, err := readText(c.packedRefsPath())
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(packed, "\n") {
		hash, name, ours := strings.Cut(line, " "+ownRefs)
		if _, isLoose := hashes[name]; ours && strings.HasPrefix(name, prefix) && !isLoose {
			hashes[name] = plumbing.NewHash(hash)
		}
	}
	var pins []Pinned
	for name, hash := range hashes {
		found, err := c.readPin(name, hash)
		if err != nil {
			found = Pinned{Name: name, Damaged: true}
		}
		pins = append(pins, found)
	}
	return pins, ctx.Err()
}

// unpin holds the lock of packed-refs throughout, as git does, so that no ref
// is packed while it is being deleted.
func (c classic) unpin(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	packedLock, err := c.acquire(ctx, c.packedRefsPath())
	if err != nil {
		return err
	}
	defer packedLock.release()
	if err := c.dropPacked(names); err != nil {
		return err
	}
	for _, name := range names {
		if err := c.dropLoose(ctx, ownRefs+name); err != nil {
			return err
		}
	}
	return nil
}

func (c classic) dropPacked(names []string) error {
	packed, err := readText(c.packedRefsPath())
	if err != nil {
		return err
	}
	names = slices.Sorted(slices.Values(names))
	var kept strings.Builder
	dropping := false
	for line := range strings.Lines(packed) {
		if line[0] != '^' { // such a line belongs to the ref before it
			_, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "+ownRefs)
			_, dropping = slices.BinarySearch(names, name)
		}
		if !dropping {
			kept.WriteString(line)
		}
	}
	if kept.Len() == len(packed) {
		return nil
	}
	return c.replaceFile(c.packedRefsPath(), []byte(kept.String()))
}

func (c classic) dropLoose(ctx context.Context, name string) error {
	path := c.refPath("", name)
	if stat, err := statPath(path); err != nil || !stat.isFile() {
		return unlessAbsent(err)
	}
	held, err := c.acquire(ctx, path)
	if err != nil {
		return err
	}
	err = removeDurably(path)
	held.release()
	// An empty folder would be in the way of a ref of its name.
	for dir := filepath.Dir(path); dir != c.refPath("", "refs") && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return err
}

func (l layout) packedRefsPath() string { return filepath.Join(l.commonDir, "packed-refs") }

// replaceFile puts new content in place of a file whose lock stays held.
func (l layout) replaceFile(path string, content []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, filePermissions)
	if err != nil {
		return err
	}
	next := &lock{target: path, path: file.Name(), file: file}
	defer next.release()
	if err := l.sharing.apply(next.path); err != nil {
		return err
	}
	if err := next.fill(content); err != nil {
		return err
	}
	return next.commit()
}
