package engine

import (
	"context"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/engine/scripts"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// describeGate adds to a gate's post what its action would run.
func (e *engine) describeGate(ctx context.Context, post *protocol.Post) {
	if _, isGrant := rules.GrantIn(post.Action); isGrant {
		return
	}
	files := e.scriptsOf(ctx, post.Action)
	if post.Edited = e.edited(ctx, files); e.confined() {
		post.Seal = sealOf(files, post.Snapshot)
	}
}

// answerGate is the job's policy for the open gate. A pattern speaks for the scripts
// as the user knew them, so it lets none that the run has changed out of the sandbox.
func (e *engine) answerGate(action, text string) (approved bool, by string, decided bool) {
	approved, by, decided = e.job.Policy(action, text)
	if approved && len(e.state.Gate.Edited) > 0 && e.confined() {
		by, auto := gate.Mode(e.team.Config)
		return auto, by, auto
	}
	return approved, by, decided
}

// scriptsOf finds the files that an action depends on.
func (e *engine) scriptsOf(ctx context.Context, action string) []scripts.File {
	dir := e.repo.Root()
	return scripts.Of(action, scripts.Place{Dir: dir, Hooks: workspace.HooksDir(ctx, dir), Env: workspace.Environ(e.Env, dir)})
}

// sealOf identifies what an action would run, in a checkout with this snapshot.
func sealOf(files []scripts.File, now protocol.Snapshot) protocol.Seal {
	all, run := now.Tree, ""
	for _, file := range files {
		entry := "\x00" + file.Path + "\x00" + file.Digest
		if all += entry; file.Runs {
			run += entry
		}
	}
	return protocol.Seal{Files: words.Digest(all), Scripts: words.Digest(run)}
}

// edited lists the scripts that are not as the run found them.
func (e *engine) edited(ctx context.Context, files []scripts.File) (paths []string) {
	// A lane begins with what other lanes have changed, so it goes by the whole run's beginning.
	run := e.state
	if whole := e.Run.Parent(); whole.Dir != e.Run.Dir && len(files) > 0 {
		if state, err := ledger.Read(whole); err == nil {
			run = state
		}
	}
	for _, file := range files {
		if !file.Runs {
			continue
		}
		name, unchanged := file.Path, predates(file.Path, run.Began) && predates(disk.RealPathOr(file.Path), run.Began)
		if inside, err := filepath.Rel(e.repo.Root(), name); err == nil && filepath.IsLocal(inside) {
			name = filepath.ToSlash(inside)
			if was, err := e.repo.ReadFile(ctx, run.Begin.Base, name); err == nil && scripts.Digest(name, was) == file.Digest {
				unchanged = true
			}
		}
		if !unchanged && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// predates goes by the time of a file's last change of status, which no program can set.
func predates(path string, moment protocol.Time) bool {
	stat, err := disk.Lstat(path)
	return err == nil && max(stat.Changed, stat.Modified) < moment.UnixNano()
}
