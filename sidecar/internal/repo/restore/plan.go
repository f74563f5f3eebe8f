package restore

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
)

// Each completes "left alone because it ...".
const (
	whyNested      = "is a submodule or nested repository whose files are missing, now or in the checkpoint"
	whyReserved    = "has a name that git or AutoDev reserves"
	whyIgnoredNow  = "is ignored"
	whyIgnoredThen = "was ignored then"
	whyLeftOut     = "is a secret or large file, which a checkpoint may have left out"
	whySpecial     = "is now a pipe, socket or device"
)

// planner turns what is wanted into steps that lose nothing.
type planner struct {
	*Restorer
	disk    *survey
	present protocol.Snapshot
	// then holds the ignore rules of the state being restored.
	then *protocol.Snapshot

	wanted map[string]want
	hashes map[string]string // of the wanted paths, as they are
	steps  map[string]step
	spared map[string]string
	// occupied holds the folders that a wanted path lies in.
	occupied map[string]bool
}

func newPlanner(r *Restorer, d *survey, present protocol.Snapshot) *planner {
	return &planner{
		Restorer: r, disk: d, present: present, wanted: map[string]want{}, hashes: map[string]string{},
		steps: map[string]step{}, spared: map[string]string{}, occupied: map[string]bool{},
	}
}

// decide fills in the steps, and returns a tree of the bytes that they replace and the present snapshot lacks.
func (p *planner) decide(ctx context.Context) (captured string, err error) {
	names := slices.Sorted(maps.Keys(p.wanted))
	if captured, err = p.capture(ctx, names); err != nil {
		return "", err
	}
	if err := p.decideDeletions(ctx, names); err != nil {
		return "", err
	}
	for _, name := range names {
		if p.wanted[name].Kind != absent {
			p.decideWrite(name)
		}
	}
	p.decideEmptiedFolders(names)
	return captured, p.disk.err
}

// capture reads the files after their stat was taken, so a later edit shows in the stat.
func (p *planner) capture(ctx context.Context, names []string) (string, error) {
	var existing []string
	for _, name := range names {
		if !p.disk.state(name).hasBytes() {
			continue
		}
		if p.hashes[name] = p.Repo.Held(name); p.hashes[name] == "" {
			existing = append(existing, name)
		}
	}
	tree, err := p.Repo.Capture(ctx, existing)
	if err != nil {
		return "", err
	}
	files, err := p.Repo.Differences(ctx, "", tree)
	for _, captured := range files {
		p.hashes[captured.Path] = captured.To.Hash
	}
	if i := slices.IndexFunc(existing, func(name string) bool { return p.hashes[name] == "" }); err == nil && i >= 0 {
		return "", changedError(existing[i])
	}
	return tree, err
}

func (p *planner) found(name string) state {
	found := p.disk.state(name)
	found.Hash = p.hashes[name]
	return found
}

func (p *planner) set(name string, after state) {
	p.steps[name] = step{rawPath(name), p.found(name), after}
}

func (p *planner) deletes(name string) bool {
	s, ok := p.steps[name]
	return ok && s.clears()
}

// decideDeletions spares the files that may be missing from a checkpoint only
// because it could not see them.
func (p *planner) decideDeletions(ctx context.Context, names []string) error {
	var doubtful []string
	for _, name := range names {
		switch found, want := p.found(name), p.wanted[name]; {
		case !found.hasBytes() || want.hasBytes():
		case found.satisfies(want.over):
			p.set(name, state{})
		case p.Repo.LeavesOut(name, p.disk.info(name).Size()) || p.wasLeftOut(name):
			p.spared[name] = whyLeftOut
		default:
			doubtful = append(doubtful, name)
		}
	}
	now, err := p.Repo.Ignores(ctx, nil, doubtful)
	if err != nil {
		return err
	}
	then, err := p.Repo.Ignores(ctx, p.then, doubtful)
	if err != nil {
		return err
	}
	for i, name := range doubtful {
		switch {
		case now[i]:
			p.spared[name] = whyIgnoredNow
		case then[i]:
			p.spared[name] = whyIgnoredThen
		default:
			p.set(name, state{})
		}
	}
	return nil
}

func (p *planner) wasLeftOut(name string) bool {
	return slices.ContainsFunc(p.LeftOut, func(left string) bool { return name == left || strings.HasPrefix(name, left+"/") })
}

// decideWrite plans a file or folder and the way to it, unless something that must stay is in that way.
func (p *planner) decideWrite(name string) {
	found, want := p.found(name), p.wanted[name].state
	for dir := range disk.Parents(name) {
		if above := p.disk.state(dir).Kind; p.wanted[dir].hasBytes() || above != absent && above != folder && !p.deletes(dir) {
			p.spared[name] = "would take the place of " + strconv.Quote(dir) + ", which must stay"
			return
		}
	}
	switch {
	case found.Kind == special:
		p.spared[name] = whySpecial
		return
	case found.hasBytes() && want.Kind == folder && !p.deletes(name):
		return // it is spared, and says why
	case found.Kind == folder && want.Kind != folder:
		inner, stays := p.foldersIn(name)
		if stays != "" {
			p.spared[name] = "is now a folder that holds " + strconv.Quote(stays) + ", which must stay"
			return
		}
		for _, dir := range inner {
			p.set(dir, state{})
		}
	}
	if !found.satisfies(want) {
		p.set(name, want)
	}
	for dir := range disk.Parents(name) {
		p.occupied[dir] = true
		if p.disk.state(dir).Kind != folder && p.steps[dir].After.Kind != folder {
			p.set(dir, newFolder())
		}
	}
}

// foldersIn lists the folders below dir, or names a file there that is not being deleted.
func (p *planner) foldersIn(dir string) (folders []string, stays string) {
	for _, name := range p.disk.list(dir) {
		if p.disk.state(name).Kind != folder {
			if !p.deletes(name) {
				return nil, name
			}
			continue
		}
		inner, stays := p.foldersIn(name)
		if stays != "" {
			return nil, stays
		}
		folders = append(append(folders, name), inner...)
	}
	return folders, ""
}

// decideEmptiedFolders removes the folders that are left with nothing in them.
func (p *planner) decideEmptiedFolders(names []string) {
	candidates := map[string]bool{}
	for _, name := range names {
		if p.wanted[name].Kind == absent && p.disk.state(name).Kind == folder {
			candidates[name] = true
		}
		if p.deletes(name) {
			for dir := range disk.Parents(name) {
				candidates[dir] = true
			}
		}
	}
	stays := func(name string) bool { return !p.deletes(name) }
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(candidates))) {
		if !p.occupied[dir] && p.wanted[dir].Kind == absent && !slices.ContainsFunc(p.disk.list(dir), stays) {
			p.set(dir, state{})
		}
	}
}

func (p *planner) sortedSteps() []step { return slices.SortedFunc(maps.Values(p.steps), byPath) }

func (p *planner) sortedSpared() []protocol.Spared {
	spared := []protocol.Spared{}
	for _, name := range slices.Sorted(maps.Keys(p.spared)) {
		spared = append(spared, protocol.Spared{Path: name, Why: p.spared[name]})
	}
	return spared
}
