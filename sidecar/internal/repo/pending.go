package repo

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
)

// Pending is what a baseline would commit.
type Pending struct {
	// Branch is "" when HEAD is detached.
	Branch  string
	Changes []protocol.Change
	LeftOut []protocol.LeftOut

	ignored bool // the project's folder is, so only its tracked files count
	sparse  bool
	nested  []string // the left-out repositories that the user has staged a link to
}

// StageAll stages what a baseline would, in an index of the caller's. git is in
// the project's folder, and head is HEAD's tree.
func (p Pending) StageAll(ctx context.Context, git gitcli.Git, head string) error {
	args := []string{"add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"}
	if p.ignored {
		args[1] = "--update" // git refuses to add an ignored folder
	}
	if p.sparse {
		args = append(args, "--sparse")
	}
	pathspecs := []string{"."}
	for _, file := range p.LeftOut {
		pathspecs = append(pathspecs, ":(exclude,literal)"+file.Path)
	}
	if err := git.Reading(strings.Join(pathspecs, "\x00")).Do(ctx, args...); err != nil {
		return err
	}
	return git.ResetPaths(ctx, head, p.nested)
}

// Pending reports what Baseline would commit: with checkpoints off or an
// operation unfinished, no changes. It writes nothing.
func (r *Repo) Pending(ctx context.Context) (Pending, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, err := r.survey(ctx)
	if err != nil || !r.writesToGit() || r.unfinished() != "" {
		return found.Pending, err
	}
	if found.needsGit {
		p, err := r.planWithGit(ctx, found, false)
		if err != nil {
			return Pending{}, err
		}
		p.discard()
		return p.Pending, nil
	}
	p, err := r.plan(ctx, false)
	if err != nil {
		return Pending{}, err
	}
	return p.Pending, nil
}

// survey is what can be known of a baseline without reading a file.
type survey struct {
	Pending  // with no changes
	settings config
	needsGit bool // only the git program can stage the files exactly
}

func (r *Repo) survey(ctx context.Context) (survey, error) {
	settings, err := r.readConfig()
	if err != nil {
		return survey{}, err
	}
	staged, err := r.readIndex()
	if err != nil {
		return survey{}, err
	}
	start, err := r.projectPlace(settings, staged)
	if err != nil {
		return survey{}, err
	}
	found, err := r.scan(ctx, settings, staged, scanRequest{namesOnly: true, forBaseline: true})
	if err != nil {
		return survey{}, err
	}
	paths := staged.paths(r.prefix)
	for _, file := range flatten(nil, r.prefix, found.top) {
		paths = append(paths, file.Name)
	}
	branch, err := r.format.branch(ctx)
	nested := r.stagedNested(staged, found.leftOut)
	return survey{
		Pending: Pending{Branch: branch, LeftOut: found.leftOut, ignored: start.ignored, sparse: settings.isSparse(), nested: nested}, settings: settings,
		needsGit: !settings.isClassic() || settings.isSparse() || staged.listed || len(nested) > 0 || r.converts(settings, paths),
	}, err
}

// plan is a baseline worked out in memory.
type plan struct {
	Pending
	forest
	settings config
	head     ref
	staged   *stagingArea
	files    []*entry // the project's part of the index after `git add -A`

	headTree          plumbing.Hash // of the whole repository
	committed, onDisk plumbing.Hash // trees of the project's folder
}

func (r *Repo) plan(ctx context.Context, store bool) (*plan, error) {
	p := &plan{forest: newForest(r.objects)}
	var err error
	if p.settings, err = r.readConfig(); err != nil {
		return nil, err
	}
	if p.head, err = r.readHead(); err != nil {
		return nil, err
	}
	if p.staged, err = r.readIndex(); err != nil {
		return nil, err
	}
	found, err := r.scan(ctx, p.settings, p.staged, scanRequest{store: store, forBaseline: true})
	if err != nil {
		return nil, err
	}
	p.files = keepHidden(flatten(nil, r.prefix, found.top), p.staged.under(r.prefix))
	if p.headTree, err = p.treeOf(p.head.hash); err != nil {
		return nil, err
	}
	project, err := p.lookup(p.headTree, r.prefix)
	if err != nil {
		return nil, err
	}
	p.committed, p.onDisk = subtree(project), p.draftIndex(r.prefix, p.files)
	p.Branch, p.LeftOut = p.head.branch(), found.leftOut
	p.Changes, err = p.changes(ctx, p.committed, p.onDisk)
	return p, err
}

func flatten(files []*entry, dir string, f *folder) []*entry {
	for _, it := range f.items {
		if it.folder != nil {
			files = flatten(files, dir+it.name+"/", it.folder)
		} else {
			files = append(files, newEntry(dir+it.name, it))
		}
	}
	return files
}

// keepHidden sorts files, with the staged entry for each that git was told not
// to look at, unless a file and a folder would then share a name.
func keepHidden(files, staged []*entry) []*entry {
	byPath := func(a, b *entry) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(files, byPath)
	find := func(name string) (int, bool) {
		return slices.BinarySearchFunc(files, name, func(e *entry, name string) int { return strings.Compare(e.Name, name) })
	}
	clashes := func(name string) bool {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if _, isFile := find(dir); isFile {
				return true
			}
		}
		i, _ := find(name + "/")
		return i < len(files) && strings.HasPrefix(files[i].Name, name+"/")
	}
	var absent []*entry
	for _, e := range staged {
		if !e.hidden() {
			continue
		}
		if i, ok := find(e.Name); ok {
			files[i] = e
		} else if !clashes(e.Name) {
			absent = append(absent, e)
		}
	}
	files = append(files, absent...)
	slices.SortFunc(files, byPath)
	return files
}
