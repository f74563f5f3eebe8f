package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/rules"
)

// place is where a turn's agent works: its role's folder, or for one that does not write, a scratch copy of that.
type place struct {
	dir string
	// gitDirs are the folders that a commit there writes to.
	gitDirs []string
	// private is where the program of an independent judge keeps its records, which may hold a proof.
	private string
}

// independent is true of the audit, the examiner and a review, which have no seat on the thread and are never resumed.
func (t *turn) independent() bool { return t.launch.Role != protocol.RoleParticipant }

// enter gives the turn its place. Call leave once the agent is gone, even after an error.
func (t *turn) enter(ctx context.Context) (leave func(), err error) {
	if t.settings.Writes {
		t.place = place{dir: t.role.Dir, gitDirs: t.repo.GitDirs()}
		return func() {}, nil
	}
	files, err := t.judged(ctx)
	if err != nil {
		return func() {}, err
	}
	dir, discard, err := t.scratchCopy(forJudging, files)(ctx)
	if err != nil && !t.independent() {
		discard()
		dir, err = t.copyWithoutSetUp(ctx, files, err)
	}
	if err != nil {
		return discard, fmt.Errorf("make a copy of the checkout for %s to work in: %w", t.launch.Name, err)
	}
	t.place = place{dir: dir, gitDirs: []string{filepath.Join(t.copyOf(forJudging, files).Path, ".git")}}
	if !t.independent() {
		return discard, nil
	}
	// It is not in a lane's folder, which the lead can read.
	t.place.private = filepath.Join(t.Run.Parent().TempDir(), "session-"+filepath.Base(t.Run.Dir))
	leave = func() {
		discard()
		_ = os.RemoveAll(t.place.private) // The next judge's turn tries again.
	}
	return leave, errors.Join(os.RemoveAll(t.place.private), os.MkdirAll(t.place.private, 0o700))
}

// copyWithoutSetUp lets a participant go on if the work has broken laneSetup, and tells it so. Else it gives back the fault.
func (t *turn) copyWithoutSetUp(ctx context.Context, files protocol.Snapshot, fault error) (dir string, err error) {
	broken := t.setUpThatTheWorkBreaks(ctx, fault)
	if broken == nil {
		return "", fault
	}
	_, evidence := rules.Failures([]protocol.CheckResult{*broken})
	t.role.Prompt += "\n" + t.prompts.Render("unset.md", evidence)
	filesOnly := t.setup("")
	filesOnly.Command, filesOnly.CommandLine = nil, ""
	scratch, err := t.copyOf(forJudging, files).Make(ctx, filesOnly)
	return scratch.Dir, err
}

// judged is the files of an agent that does not write.
func (t *turn) judged(ctx context.Context) (protocol.Snapshot, error) {
	if t.role.Files != (protocol.Snapshot{}) {
		return t.role.Files, nil
	}
	return t.snapshot(ctx)
}

// brief is the role's, with how to reach its tools, and for an agent in a copy, what that means.
func (t *turn) brief() string {
	brief := t.role.Brief + t.prompts.Tools(t.settings.Provider)
	if t.settings.Writes {
		return brief
	}
	return brief + "\n" + t.prompts.Copy(prompt.Copy{Independent: t.independent(), Confined: t.confined(), Browser: t.settings.Browser})
}

// readDirs are the folders outside its place that the agent may read, and not edit.
func (t *turn) readDirs() []string {
	dirs := append(t.Run.OpenMemory().ReadDirs(t.role.Dir), t.Run.ChecksDir())
	// Logs and posts name the checkout's paths. With no sandbox, this is also what keeps edits from it.
	if !t.settings.Writes && !agent.Holds(t.role.Dir, t.place.dir) {
		dirs = append(dirs, t.role.Dir)
	}
	return append(dirs, t.role.ReadDirs...)
}
