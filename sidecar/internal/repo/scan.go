package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sync/errgroup"

	"autodev/shared/protocol"
)

// scan is the project's folder as found on disk, less what is ignored or left out.
type scan struct {
	top     *folder
	leftOut []protocol.LeftOut // sorted by path
	read    int64              // bytes, with openCost for each file
}

type folder struct {
	items []item        // sorted by name
	tree  plumbing.Hash // once stored; zero if it holds no file
	inner *layout       // if it is the top of an inner repository

	// The listing holds for as long as a settled stat does.
	listing listing
	stat    fileStat // taken before the listing
	settled bool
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
	trust    trust
}

// trust is what a repository believes the file system about.
type trust struct{ executable, symlinks bool }

func trustOf(settings config) trust {
	return trust{settings.flag("core.filemode", true), settings.flag("core.symlinks", true)}
}

// scanRequest says what a scan is for.
type scanRequest struct {
	previous    *scan       // the stat cache; without one, the index serves
	known       knownHashes // what earlier processes have hashed
	store       bool        // write the blobs, not just hash them
	batch       *batch      // takes the blobs, if the caller has more to store with them
	namesOnly   bool        // read no file
	intoGit     bool        // fail with errPrivate before storing what .git may not hold
	forBaseline bool        // see what git would: .autodev/, and no inner repository's files
}

type scanner struct {
	*Repo
	scanRequest
	started      int64
	indexWritten int64
	precompose   bool

	workers *errgroup.Group
	read    atomic.Int64
	mu      sync.Mutex
	leftOut []protocol.LeftOut
}

// scan reads the project's folder, several folders at a time.
func (r *Repo) scan(ctx context.Context, settings config, staged *stagingArea, request scanRequest) (*scan, error) {
	if request.store && request.batch == nil {
		request.batch = r.objects.newBatch()
		found, err := r.scan(ctx, settings, staged, request)
		return found, request.batch.finish(err)
	}
	start, err := r.projectPlace(settings, staged)
	if err != nil {
		return nil, err
	}
	if request.previous != nil {
		start.previous = request.previous.top
	}
	s := &scanner{
		Repo: r, scanRequest: request,
		started: time.Now().UnixNano(), indexWritten: staged.stat.modified,
		precompose: runtime.GOOS == "darwin" && settings.flag("core.precomposeunicode", false),
	}
	s.workers, ctx = errgroup.WithContext(ctx)
	s.workers.SetLimit(2 * runtime.GOMAXPROCS(0)) // some wait on the disk
	top := &folder{}
	if top.stat, err = statPath(r.projectDir()); err != nil {
		return nil, err
	}
	s.workers.Go(func() error { return s.scanFolder(ctx, start, top) })
	if err := s.workers.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(s.leftOut, func(a, b protocol.LeftOut) int { return strings.Compare(a.Path, b.Path) })
	return &scan{top: top, leftOut: s.leftOut, read: s.read.Load()}, nil
}

// projectPlace descends from the top of the work tree to the project's folder.
func (l layout) projectPlace(settings config, staged *stagingArea) (place, error) {
	rules, err := l.repositoryIgnores(settings, "")
	if err != nil {
		return place{}, err
	}
	at := place{rules: rules, tracked: staged.top, trust: trustOf(settings)}
	for _, name := range segments(l.prefix) {
		if at.rules, err = at.rules.withFolder(l.onDisk(at.path), at.path); err != nil {
			return place{}, err
		}
		at = at.enter(name)
	}
	return at, nil
}

func (p place) enter(name string) place {
	return place{
		path: p.path + name + "/", rules: p.rules, ignored: p.ignored || p.rules.ignores(p.path, name, true),
		tracked: p.tracked.child(name).folder, previous: p.previous.find(name).folder, trust: p.trust,
	}
}

func (s *scanner) scanFolder(ctx context.Context, at place, into *folder) error {
	if into.inner != nil {
		s.enterInner(&at, *into.inner)
	}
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
	dir, err := openFolder(s.onDisk(at.path))
	if err != nil {
		return err
	}
	defer dir.close()
	names, err := s.candidates(dir, at, into)
	if err != nil {
		return err
	}
	if s.intoGit && s.namesFilter(at, into) {
		return errPrivate
	}
	var known []item
	if at.previous != nil {
		known = at.previous.items
	}
	previous := known
	for _, next := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if next.name == ownFolder && at.path == s.prefix && !s.forBaseline {
			continue
		}
		for len(known) > 0 && known[0].name < next.name {
			known = known[1:]
		}
		var before *item
		if len(known) > 0 && known[0].name == next.name {
			before, known = &known[0], known[1:]
		}
		it, err := s.examine(at, dir, next, before)
		if err != nil {
			if err := s.excuse(at.path+next.name, next.isTracked(), err); err != nil {
				return err
			}
		} else if it.mode != filemode.Empty {
			into.add(it, previous, len(names))
		}
	}
	return nil
}

// add appends one of at most limit items. While they equal the previous scan's
// they share its memory, so an unchanged folder of files allocates nothing.
func (f *folder) add(it item, previous []item, limit int) {
	n := len(f.items)
	switch {
	case n < cap(f.items):
		f.items = append(f.items, it)
	case n < len(previous) && previous[n] == it:
		f.items = previous[: n+1 : n+1]
	default:
		f.items = append(append(make([]item, 0, limit), f.items...), it)
	}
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
