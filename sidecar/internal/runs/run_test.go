package runs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/memory"
	"autodev/sidecar/internal/repo/disk"
)

func newRun(t *testing.T, goal string) Run {
	p := project.Project{Root: t.TempDir(), Dir: filepath.Join(t.TempDir(), "project")}
	must(t, p.WriteGoal(goal))
	return Current(p)
}

func TestAnArchiveCutShortAtAnyStepIsFinishedWithNothingLost(t *testing.T) {
	records := []string{"thread.jsonl", "journal.jsonl", "events.jsonl", "events-2026-01-31.jsonl", "state.json", "sessions.json", "checks/tests.log"}
	for done := range 7 {
		run := newRun(t, "next goal")
		must(t, run.Confirm(project.Files{project.GoalFile: "goal"}))
		id, err := memory.Of(run.Project).Remember("learned")
		must(t, err)
		for _, name := range append([]string{"inbox/1.json"}, records...) {
			save(t, filepath.Join(run.Dir, name), name)
		}
		dir := ArchivedAs(run.Project, "r1").Dir
		steps := []func(string) error{
			func(dir string) error {
				return errors.Join(journal.Store(run.archivingPath(), "r1"), os.MkdirAll(dir, 0o700))
			},
			func(dir string) error { return os.Rename(run.ThreadPath(), filepath.Join(dir, "thread.jsonl")) },
			run.moveRecords, run.copyTerms,
			func(dir string) error {
				return os.WriteFile(filepath.Join(dir, "memory.md"), []byte("- ["+id+"] learned\n"), 0o600)
			},
			memory.Of(run.Project).Archive,
		}
		for _, step := range steps[:done] {
			must(t, step(dir))
		}
		if done == 0 {
			must(t, run.Archive("r1"))
		}
		must(t, run.FinishArchive())

		for _, name := range records {
			equal(t, contents(t, filepath.Join(dir, name)), name)
			equal(t, disk.Exists(filepath.Join(run.Dir, name)), false)
		}
		equal(t, contents(t, filepath.Join(dir, project.GoalFile)), "goal")
		equal(t, contents(t, filepath.Join(dir, "memory.md")), "- ["+id+"] learned\n")
		equal(t, contents(t, run.Project.MemoryPath()), "")
		equal(t, disk.Exists(filepath.Join(run.InboxDir(), "1.json")), true)
		equal(t, disk.Exists(run.archivingPath()), false)
		failsWith(t, run.Archive("r1"), "exists already")
		failsWith(t, run.Archive("../r2"), "cannot name an archive")
	}
}

func TestConfirmationKeepsWhatTheUserSaw(t *testing.T) {
	run := newRun(t, "edited since")
	_, err := run.Confirmed()
	equal(t, errors.Is(err, ErrUnconfirmed), true)
	must(t, run.Confirm(project.Files{project.GoalFile: "as shown"}))
	files, err := run.Confirmed()
	must(t, err)
	equal(t, files, project.Files{project.GoalFile: "as shown"})

	save(t, run.confirmedPath(), `{"format":1,"da`)
	_, err = run.Confirmed()
	equal(t, errors.Is(err, ErrUnconfirmed), true)

	save(t, run.confirmedPath(), `{"data":[],"format":99}`)
	_, err = run.Confirmed()
	failsWith(t, err, "newer AutoDev")
	failsWith(t, run.Confirm(files), "newer AutoDev")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func failsWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func save(t *testing.T, path, text string) {
	t.Helper()
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}
