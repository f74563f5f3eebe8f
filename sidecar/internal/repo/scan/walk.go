package scan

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
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/ignore"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/repo/objects"
)

// result is the project's folder as found on disk, less what is ignored or left out.
type result struct {
	top     *folder
	leftOut []protocol.LeftOut // sorted by path
	unheld  []string           // nil until it is asked for
	read    int64              // bytes, with openCost for each file
}

type folder struct {
	items []item         // sorted by name
	tree  plumbing.Hash  // once stored; zero if it holds no file
	inner *gitdir.Layout // if it is the top of an inner repository

	// Either the folder is ignored, or ignoredNames are those in it that are.
	ignored      bool
	ignoredNames []string
	hasFolders   bool // among its items

	// The listing holds for as long as a settled stat does.
	listing listing
	stat    disk.Stat // taken before the listing
	settled bool
}

// item is a file, a symlink, a nested repository or a folder.
type item struct {
	name    string
	mode    filemode.FileMode
	hash    plumbing.Hash
	folder  *folder // only of a folder
	stat    disk.Stat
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

// folderState is a folder to be scanned, with all that is known of it.
type folderState struct {
	path     string // from the top of the work tree: "" or "src/"
	rules    ignore.Rules
	ignored  bool // only its tracked files count
	tracked  *index.Folder
	previous *folder
	modes    fileModes
	// allToRead means that a snapshot knows no file in it, and that each is safe to open.
	allToRead bool
}

// fileModes is what a repository believes the file system about.
type fileModes struct{ executable, symlinks bool }

func fileModesOf(settings gitconfig.Config) fileModes {
	return fileModes{settings.Flag("core.filemode", true), settings.Flag("core.symlinks", true)}
}

// request says what a scan is for.
type request struct {
	previous    *result        // a snapshot's stat cache; without one, the index serves and no tree is stored
	allStored   bool           // the store has every object that previous names
	batch       *objects.Batch // takes the blobs; without one, they are only hashed
	namesOnly   bool           // hash no file
	intoGit     bool           // fail with ErrPrivate before storing what .git may not hold
	forBaseline bool           // see what git would: .autodev/, and no inner repository's files
}

// walker is one scan under way.
type walker struct {
	*Scanner
	request
	started      int64
	indexWritten int64
	precompose   bool

	workers *errgroup.Group
	buffers sync.Pool // of *[]byte
	read    atomic.Int64
	mu      sync.Mutex
	leftOut []protocol.LeftOut
}

// scan reads the project's folder, several folders at a time.
func (r *Scanner) scan(ctx context.Context, v View, request request) (_ *result, err error) {
	if request.previous != nil {
		v.start.previous = request.previous.top
	}
	s := &walker{
		Scanner: r, request: request,
		started: time.Now().UnixNano(), indexWritten: v.Index.Stat.Modified,
		buffers:    sync.Pool{New: func() any { return new([]byte) }},
		precompose: runtime.GOOS == "darwin" && v.Settings.Flag("core.precomposeunicode", false),
	}
	s.workers, ctx = errgroup.WithContext(ctx)
	s.workers.SetLimit(2 * runtime.GOMAXPROCS(0)) // some wait on the disk
	top := &folder{}
	if top.stat, err = disk.Lstat(r.Dir.ProjectDir()); err != nil {
		return nil, err
	}
	s.workers.Go(func() error { return s.scanFolder(ctx, v.start, top, func() error { return nil }) })
	if err := s.workers.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(s.leftOut, func(a, b protocol.LeftOut) int { return strings.Compare(a.Path, b.Path) })
	return &result{top: top, leftOut: s.leftOut, read: s.read.Load()}, nil
}

func (p folderState) enter(name string) folderState {
	return folderState{
		path: p.path + name + "/", rules: p.rules, ignored: p.ignored || p.rules.Ignores(p.path, name, true),
		tracked: p.tracked.Child(name).Folder, previous: p.previous.find(name).folder, modes: p.modes,
	}
}

// scanFolder may return while other workers are in the folder. The last of them calls done.
func (s *walker) scanFolder(ctx context.Context, at folderState, into *folder, done func() error) error {
	if into.inner != nil {
		s.enterInner(&at, *into.inner)
	}
	if err := s.readFolder(ctx, &at, into); err != nil {
		into.items = nil
		if err := s.skipOrFail(at.path, at.tracked != nil, err); err != nil {
			return err
		}
	}
	var unfinished atomic.Int32
	unfinished.Store(1)
	finishOne := func() error {
		if unfinished.Add(-1) > 0 || s.previous == nil {
			return nil
		}
		if err := s.storeTree(into, at.previous); err != nil {
			return err
		}
		return done()
	}
	for i := range into.items {
		it := &into.items[i]
		if it.folder == nil {
			continue
		}
		into.hasFolders = true
		unfinished.Add(1)
		descend := func() error { return s.scanFolder(ctx, at.enter(it.name), it.folder, finishOne) }
		if !s.workers.TryGo(descend) {
			if err := descend(); err != nil {
				return err
			}
		}
	}
	return finishOne()
}

// readFolder finds a folder's items, and adds its .gitignore to the rules.
func (s *walker) readFolder(ctx context.Context, at *folderState, into *folder) error {
	dir, err := disk.OpenFolder(s.Dir.OnDisk(at.path))
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := s.candidates(dir, at, into)
	if err != nil {
		return err
	}
	if s.intoGit && s.hasFilter(at, into) {
		return ErrPrivate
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
		if next.Name == OwnFolder && at.path == s.Dir.Prefix && !s.forBaseline {
			continue
		}
		for len(known) > 0 && known[0].name < next.Name {
			known = known[1:]
		}
		var before *item
		if len(known) > 0 && known[0].name == next.Name {
			before, known = &known[0], known[1:]
		}
		it, err := s.examine(at, dir, next, before)
		if err != nil {
			if err := s.skipOrFail(at.path+next.Name, next.IsTracked(), err); err != nil {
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

// skipOrFail passes over what vanished during the scan, and leaves out what is
// untracked and unreadable. Skipping a tracked file would record its deletion.
func (s *walker) skipOrFail(path string, tracked bool, err error) error {
	var failed *fs.PathError
	switch {
	case errors.Is(err, objects.ErrWrite), !errors.As(err, &failed):
		return err
	case path == s.Dir.Prefix:
	case disk.IsAbsent(err):
		return nil
	case !tracked && errors.Is(err, fs.ErrPermission):
		s.leaveOut(path, whyUnreadable)
		return nil
	}
	return fmt.Errorf("read %q: %w", s.Dir.OnDisk(path), failed.Err)
}

func (s *walker) leaveOut(path, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leftOut = append(s.leftOut, protocol.LeftOut{Path: strings.TrimSuffix(path[len(s.Dir.Prefix):], "/"), Why: why})
}
