package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"autodev/shared/protocol"
)

// scan is the project's folder as found on disk, less what is ignored or left out.
type scan struct {
	top     *folder
	leftOut []protocol.LeftOut // sorted by path
}

type folder struct {
	items []item        // sorted by name
	tree  plumbing.Hash // once stored; zero if it holds no file

	// The listing holds for as long as a settled stat does.
	listing []listed
	stat    fileStat
	settled bool
}

type listed struct {
	name     string
	isFolder bool
}

// item is a file, a symlink, a nested repository or a folder.
type item struct {
	name    string
	mode    filemode.FileMode
	hash    plumbing.Hash
	folder  *folder // only of a folder
	stat    fileStat
	settled bool // the hash holds for as long as the stat does
}

func (f *folder) find(name string) item {
	if f != nil {
		if i, ok := slices.BinarySearchFunc(f.items, name, func(it item, name string) int { return strings.Compare(it.name, name) }); ok {
			return f.items[i]
		}
	}
	return item{}
}

// place is a folder to be scanned, with all that is known of it.
type place struct {
	path     string // from the top of the work tree: "" or "src/"
	rules    ignoreRules
	ignored  bool // only its tracked files count
	tracked  *trackedFolder
	previous *folder
}

// scanRequest says what a scan is for.
type scanRequest struct {
	previous  *scan // the stat cache; without one, the index serves
	store     bool  // write the blobs, not just hash them
	ownFolder bool  // include .autodev/
}

type scanner struct {
	layout
	scanRequest
	objects      *objectStore
	maxFileBytes int64
	started      int64
	indexWritten int64

	trustExecutable, trustSymlinks, precompose bool

	workers *errgroup.Group
	mu      sync.Mutex
	leftOut []protocol.LeftOut
}

// scan reads the project's folder, several folders at a time.
func (r *Repo) scan(ctx context.Context, settings config, staged *stagingArea, request scanRequest) (*scan, error) {
	start, err := r.projectPlace(settings, staged)
	if err != nil {
		return nil, err
	}
	if request.previous != nil {
		start.previous = request.previous.top
	}
	s := &scanner{
		layout: r.layout, scanRequest: request, objects: r.objects, maxFileBytes: r.options.MaxFileBytes,
		started: time.Now().UnixNano(), indexWritten: staged.stat.modified,
		trustExecutable: settings.flag("core.filemode", true),
		trustSymlinks:   settings.flag("core.symlinks", true),
		precompose:      runtime.GOOS == "darwin" && settings.flag("core.precomposeunicode", false),
	}
	s.workers, ctx = errgroup.WithContext(ctx)
	s.workers.SetLimit(2 * runtime.GOMAXPROCS(0)) // some wait on the disk
	top := &folder{}
	s.workers.Go(func() error { return s.scanFolder(ctx, start, top) })
	if err := s.workers.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(s.leftOut, func(a, b protocol.LeftOut) int { return strings.Compare(a.Path, b.Path) })
	return &scan{top: top, leftOut: s.leftOut}, nil
}

// projectPlace descends from the top of the work tree to the project's folder.
func (l layout) projectPlace(settings config, staged *stagingArea) (place, error) {
	rules, err := l.repositoryIgnores(settings)
	if err != nil {
		return place{}, err
	}
	at := place{rules: rules, tracked: staged.top}
	for _, name := range segments(l.prefix) {
		if at.rules, err = at.rules.withFolder(l.onDisk(at.path), at.path); err != nil {
			return place{}, err
		}
		at = at.enter(name)
	}
	return at, nil
}

func (p place) enter(name string) place {
	_, tracked := p.tracked.child(name)
	return place{
		path: p.path + name + "/", rules: p.rules, ignored: p.ignored || p.rules.ignores(p.path, name, true),
		tracked: tracked, previous: p.previous.find(name).folder,
	}
}

func (s *scanner) scanFolder(ctx context.Context, at place, into *folder) error {
	if err := s.readFolder(ctx, &at, into); err != nil {
		into.items = nil
		return s.excuse(at.path, at.tracked != nil, err)
	}
	for _, it := range into.items {
		if it.folder == nil {
			continue
		}
		descend := func() error { return s.scanFolder(ctx, at.enter(it.name), it.folder) }
		if !s.workers.TryGo(descend) {
			if err := descend(); err != nil {
				return err
			}
		}
	}
	return nil
}

// readFolder finds a folder's items, and adds its .gitignore to the rules.
func (s *scanner) readFolder(ctx context.Context, at *place, into *folder) error {
	dir, err := os.Open(s.onDisk(at.path))
	if err != nil {
		return err
	}
	defer dir.Close()
	var names []string
	if !at.ignored {
		if err := s.list(dir, at.previous, into); err != nil {
			return err
		}
		if slices.ContainsFunc(into.listing, func(l listed) bool { return strings.EqualFold(l.name, ignoreFile) }) {
			if at.rules, err = at.rules.withFolder(dir.Name(), at.path); err != nil {
				return err
			}
		}
		names = at.untracked(into.listing)
	}
	if at.tracked != nil {
		names = append(names, at.tracked.names...)
	}
	slices.Sort(names)
	into.items = make([]item, 0, len(names))
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if name == ownFolder && at.path == s.prefix && !s.ownFolder {
			continue
		}
		it, err := s.examine(at, dir, name)
		if err != nil {
			file, sub := at.tracked.child(name)
			if err := s.excuse(at.path+name, file != nil || sub != nil, err); err != nil {
				return err
			}
		} else if it.mode != filemode.Empty {
			into.items = append(into.items, it)
		}
	}
	return nil
}

func (s *scanner) list(dir *os.File, previous, into *folder) error {
	stat, err := statIn(dir, ".")
	if err != nil {
		return err
	}
	into.stat, into.settled = stat, stat.settledBy(s.started)
	if previous != nil && previous.settled && previous.stat == stat {
		into.listing = previous.listing
		return nil
	}
	found, err := dir.ReadDir(-1)
	for _, f := range found {
		name := f.Name()
		if s.precompose {
			name = norm.NFC.String(name)
		}
		if name != ".git" {
			into.listing = append(into.listing, listed{name, f.IsDir()})
		}
	}
	return err
}

// untracked picks the names that are neither in the index nor ignored.
func (p place) untracked(listing []listed) []string {
	var names []string
	var folded map[string]bool
	for _, l := range listing {
		if file, sub := p.tracked.child(l.name); file != nil || sub != nil || p.rules.ignores(p.path, l.name, l.isFolder) {
			continue
		}
		if p.rules.foldCase && p.tracked != nil && folded == nil {
			folded = map[string]bool{}
			for _, name := range p.tracked.names {
				folded[lowerASCII(name)] = true
			}
		}
		if folded == nil || !folded[lowerASCII(l.name)] {
			names = append(names, l.name)
		}
	}
	return names
}

// excuse passes over what vanished during the scan, and leaves out what is
// untracked and unreadable. Skipping a tracked file would record its deletion.
func (s *scanner) excuse(path string, tracked bool, err error) error {
	var failed *fs.PathError
	switch {
	case errors.Is(err, errStore), !errors.As(err, &failed):
		return err
	case path == s.prefix:
	case isAbsent(err):
		return nil
	case !tracked && errors.Is(err, fs.ErrPermission):
		s.leaveOut(path, whyUnreadable)
		return nil
	}
	return fmt.Errorf("read %q: %w", s.onDisk(path), failed.Err)
}

func (s *scanner) leaveOut(path, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leftOut = append(s.leftOut, protocol.LeftOut{Path: strings.TrimSuffix(path[len(s.prefix):], "/"), Why: why})
}
