package repo

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/journal"
)

const (
	headRef          = "HEAD"
	maxSymbolicDepth = 5 // as in git
)

// ref is where a chain of symbolic refs ends. Its hash is zero if it does not exist yet.
type ref struct {
	name string
	hash plumbing.Hash
}

// branch is "" for a detached HEAD.
func (r ref) branch() string {
	if r.name == headRef {
		return ""
	}
	return strings.TrimPrefix(r.name, "refs/heads/")
}

// refPath locates a ref's file, or with area "logs" its reflog.
func (l layout) refPath(area, name string) string {
	dir := l.commonDir
	if name == headRef {
		dir = l.gitDir
	}
	return filepath.Join(dir, area, filepath.FromSlash(name))
}

func (l layout) readHead() (ref, error) { return l.readRef(headRef) }

func (l layout) readRef(name string) (ref, error) {
	for range maxSymbolicDepth {
		path := l.refPath("", name)
		text, err := readText(path)
		if err != nil {
			return ref{}, err
		}
		text = strings.TrimSpace(text)
		if plumbing.IsHash(text) {
			return ref{name, plumbing.NewHash(text)}, nil
		}
		// An empty file is damage, and must not pass for a branch with no commits.
		if text == "" && !isEmptyFile(path) {
			return l.readPackedRef(name)
		}
		target, symbolic := strings.CutPrefix(text, "ref:")
		name = strings.TrimSpace(target)
		if !symbolic || !strings.HasPrefix(name, "refs/") || strings.Contains(name, "..") {
			return ref{}, fmt.Errorf("%s names no commit or branch; `git fsck` tells more", path)
		}
	}
	return ref{}, fmt.Errorf("the symbolic ref %s in %s leads in a circle; check out a branch", name, l.commonDir)
}

func isEmptyFile(path string) bool {
	stat, err := statPath(path)
	return err == nil && stat.isFile() && stat.size == 0
}

func (l layout) readPackedRef(name string) (ref, error) {
	text, err := readText(l.packedRefsPath())
	if err != nil {
		return ref{}, err
	}
	before, _, found := strings.Cut(text, " "+name+"\n")
	if !found {
		return ref{name: name}, nil
	}
	return ref{name, plumbing.NewHash(before[strings.LastIndexByte(before, '\n')+1:])}, nil
}

// writeRef sets one of AutoDev's own refs, whatever it held.
func (l layout) writeRef(ctx context.Context, name string, hash plumbing.Hash) error {
	held, err := l.acquire(ctx, l.refPath("", name))
	if err != nil {
		return err
	}
	defer held.release()
	if err := held.fill([]byte(hash.String() + "\n")); err != nil {
		return err
	}
	if err := held.commit(); err != nil {
		return err
	}
	// The folders above it may be new as well.
	for dir := filepath.Dir(filepath.Dir(held.target)); dir != l.commonDir; dir = filepath.Dir(dir) {
		if err := unlessAbsent(journal.SyncDir(dir)); err != nil {
			return err
		}
	}
	return nil
}

// advanceHead moves HEAD's branch to a commit, provided that HEAD is still at from.
func (l layout) advanceHead(ctx context.Context, from ref, to plumbing.Hash, message string) error {
	names := []string{headRef}
	if from.name != headRef {
		names = append(names, from.name)
	}
	var last *lock
	for _, name := range names {
		held, err := l.acquire(ctx, l.refPath("", name))
		if err != nil {
			return err
		}
		defer held.release()
		last = held
	}
	if now, err := l.readHead(); err != nil {
		return err
	} else if now != from {
		return fmt.Errorf("another git command moved HEAD in %s meanwhile; try again", l.root)
	}
	if err := last.fill([]byte(to.String() + "\n")); err != nil {
		return err
	}
	for _, name := range names {
		if err := l.appendReflog(name, from.hash, to, message); err != nil {
			return err
		}
	}
	return last.commit()
}
