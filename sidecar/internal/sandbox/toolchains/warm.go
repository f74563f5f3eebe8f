package toolchains

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The most that seed copies.
const (
	maxSeedBytes = 256 << 20
	maxSeedFiles = 20_000
)

// cache is a folder of the project's own, which starts warm from one of the user's.
// Warming reports no errors: a tool fetches what it does not find.
type cache struct {
	// root holds it, at name. It is nil where the tool may use the user's own.
	root         *os.Root
	name, theirs string
}

func (c cache) path() string {
	if c.root == nil {
		return c.theirs
	}
	return filepath.Join(c.root.Name(), c.name)
}

func (c cache) in(name string) cache {
	return cache{c.root, filepath.Join(c.name, name), filepath.Join(c.theirs, name)}
}

// matches lists names in the user's cache.
func (c cache) matches(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(c.theirs), pattern) // the patterns are sound
		names = append(names, found...)
	}
	return names
}

// link lends the user's downloads, which a tool only reads. It can put more beside them.
func (c cache) link(patterns ...string) {
	for _, name := range (cache{theirs: c.path()}).matches(patterns...) {
		if _, err := os.Stat(c.in(name).path()); err != nil {
			c.point(name, "") // The user has deleted it.
		}
	}
	for _, name := range c.matches(patterns...) {
		base := filepath.Base(name)
		isLock := slices.Contains([]string{".lck", ".lock"}, filepath.Ext(base)) || strings.ContainsAny(base[:1], "._")
		if _, err := os.Lstat(c.in(name).path()); err != nil && !isLock {
			c.point(name, c.in(name).theirs)
		}
	}
}

// point makes name a link to target, or with none, removes it.
func (c cache) point(name, target string) {
	link := c.in(name)
	if now, _ := os.Readlink(link.path()); c.root == nil || now == target {
		return
	}
	_ = c.root.Remove(link.name)
	if target != "" && c.root.MkdirAll(filepath.Dir(link.name), 0o700) == nil {
		_ = c.root.Symlink(target, link.name)
	}
}

// copy takes those of the files that the user has, and has newer. The names may be an agent's, so none leads out of the user's cache.
func (c cache) copy(names ...string) {
	theirs, err := os.OpenRoot(c.theirs)
	if err != nil {
		return
	}
	defer theirs.Close()
	for _, name := range names {
		file := c.in(name)
		info, err := os.Stat(file.theirs)
		if c.root == nil || err != nil || !info.Mode().IsRegular() {
			continue
		}
		if own, err := os.Lstat(file.path()); err != nil || own.ModTime().Before(info.ModTime()) {
			file.whole(func(draft string) error { return c.copyFile(theirs, name, draft, info.Mode()) })
		}
	}
}

// seed copies all of the user's cache, if there is none yet and it is small. It reports false if it is too large.
func (c cache) seed() bool {
	if _, err := os.Lstat(c.path()); c.root == nil || err == nil {
		return true
	}
	theirs, err := os.OpenRoot(c.theirs)
	if err != nil {
		return true
	}
	defer theirs.Close()
	var size int64
	modes := map[string]fs.FileMode{}
	_ = fs.WalkDir(os.DirFS(c.theirs), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || size > maxSeedBytes || len(modes) > maxSeedFiles {
			return fs.SkipAll
		}
		if info, err := entry.Info(); err == nil {
			size, modes[name] = size+info.Size(), info.Mode()
		}
		return nil
	})
	if size > maxSeedBytes || len(modes) > maxSeedFiles {
		if _, isEnvironment := modes["bin"]; !isEnvironment {
			_ = c.root.MkdirAll(c.name, 0o700) // so that it is measured only once
		}
		return false
	}
	c.whole(func(draft string) (err error) {
		for name, mode := range modes {
			err = errors.Join(err, c.copyFile(theirs, name, filepath.Join(draft, name), mode))
		}
		return err
	})
	return true
}

// whole has a tool find all of what write makes, or none.
func (c cache) whole(write func(draft string) error) {
	draft := filepath.Join(filepath.Dir(c.name), ".draft-"+rand.Text())
	if write(draft) != nil || c.root.Rename(draft, c.name) != nil {
		_ = c.root.RemoveAll(draft)
	}
}

func (c cache) copyFile(theirs *os.Root, from, to string, mode fs.FileMode) error {
	if mode.IsDir() {
		return c.root.MkdirAll(to, 0o700)
	} else if err := c.root.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if !mode.IsRegular() {
		target, err := theirs.Readlink(from)
		return errors.Join(err, c.root.Symlink(target, to))
	}
	source, err := theirs.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	var content io.Reader = source
	if filepath.Dir(from) == "bin" {
		// The scripts of a Python environment name the folder that it is in.
		if script, err := theirs.ReadFile(from); err == nil && !bytes.Contains(script, []byte{0}) {
			content = bytes.NewReader(bytes.ReplaceAll(script, []byte(c.theirs), []byte(c.path())))
		}
	}
	file, err := c.root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
