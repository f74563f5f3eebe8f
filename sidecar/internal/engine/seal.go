package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/scripts"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// borrowsPower matches what has a command read a variable, or has git run another program.
var borrowsPower = text.Pattern(`\$\S+|--(rece|upload-p|exe|ex?\b)[\w-]*`)

// doubt completes "This action …" if it does more outside the sandbox than the
// user can have meant by the patterns that approve it. They are quoted in its By.
func (e *engine) doubt(ctx context.Context, approval rules.Approval) string {
	if edited := e.edited(ctx, e.scriptsOf(ctx, approval.Action)); len(edited) > 0 {
		return fmt.Sprintf("would run %q, which the run has changed", edited[0])
	}
	if !approval.ByPattern() {
		return ""
	}
	plain := strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(approval.Action)
	private := scripts.Outside(approval.Action, e.repo.Root(), disk.RealPathOr(proc.Home(e.Env)))
	for _, part := range append(borrowsPower().FindAllString(plain, -1), private...) {
		if !strings.Contains(approval.By, part) {
			return fmt.Sprintf("uses %q, which the user's pattern does not spell out", part)
		}
	}
	return ""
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
