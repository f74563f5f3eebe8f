package objects

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/repo/disk"
)

// Verify returns an error if a folder or file of a tree is gone. It passes over what the tree shares with whole.
func (s *Store) Verify(ctx context.Context, whole, tree plumbing.Hash) error {
	if err := s.RefreshPacks(); err != nil {
		return err
	}
	var folders errgroup.Group
	folders.SetLimit(runtime.GOMAXPROCS(0))
	folders.Go(func() error { return s.verify(ctx, &folders, whole, tree) })
	return folders.Wait()
}

func (s *Store) verify(ctx context.Context, folders *errgroup.Group, whole, tree plumbing.Hash) error {
	if tree == whole || ctx.Err() != nil {
		return ctx.Err()
	}
	entries, err := s.readTree(tree)
	if err != nil {
		return err
	}
	known, _ := s.Trees().Folder(whole) // without it, all is looked at
	for _, e := range entries {
		switch {
		case e.Mode == filemode.Dir:
			inner := func() error { return s.verify(ctx, folders, subtree(known[e.Name]), e.Hash) }
			if !folders.TryGo(inner) {
				err = inner()
			}
		case e.Mode != filemode.Submodule && e.Hash != known[e.Name].Hash && !s.holds(e.Hash):
			_, err = s.read(e.Hash) // a `git gc` may only have moved it
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holds is a quick look for an object, which changes nothing.
func (s *Store) holds(hash plumbing.Hash) bool {
	if pack, _ := s.packWith(hash, asListed); pack != "" {
		return true
	}
	for _, dir := range []string{s.target, s.gitDirs[0]} {
		if stat, err := disk.Lstat(loosePath(dir, hash)); err == nil {
			return stat.Size > 0
		}
	}
	return false
}

// Sweep deletes from the private store all that none of the trees holds. What was
// stored or reused after since stays too, with all under it.
func (s *Store) Sweep(ctx context.Context, trees []plumbing.Hash, since time.Time) error {
	files, err := disk.FilesUnder(s.private)
	if err != nil {
		return err
	}
	isRecent := func(file string) bool {
		info, err := os.Lstat(file)
		return err == nil && info.ModTime().After(since)
	}
	unheld := map[plumbing.Hash]string{}
	for _, file := range files {
		name, path := strings.Replace(file, "/", "", 1), filepath.Join(s.private, file)
		if plumbing.IsHash(name) {
			unheld[plumbing.NewHash(name)] = path
			if isRecent(path) && isLooseTree(path) {
				trees = append(trees, plumbing.NewHash(name))
			}
		}
	}
	for _, tree := range trees {
		if err := errors.Join(ctx.Err(), s.hold(tree, unheld)); err != nil {
			return err
		}
	}
	for _, path := range unheld {
		if !isRecent(path) {
			err = errors.Join(err, disk.UnlessAbsent(os.Remove(path)))
		}
	}
	return err
}

// hold takes a tree, and all under it, out of unheld. One that git has needs nothing of the store's.
func (s *Store) hold(tree plumbing.Hash, unheld map[plumbing.Hash]string) error {
	if unheld[tree] == "" {
		return nil
	}
	delete(unheld, tree)
	entries, err := s.readTree(tree)
	for _, e := range entries {
		if e.Mode == filemode.Dir {
			err = errors.Join(err, s.hold(e.Hash, unheld))
		}
		delete(unheld, e.Hash)
	}
	return err
}

func isLooseTree(path string) bool {
	content, err := streamLoose(path)
	if err != nil {
		return false
	}
	defer content.Close()
	return content.kind == plumbing.TreeObject
}
