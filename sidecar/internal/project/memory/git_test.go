package memory

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func sh(t *testing.T, mem Memory, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = mem.project.Root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Dev", "GIT_COMMITTER_NAME=Dev", "EMAIL=dev@example.invalid"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

func TestNoGitCommandLosesAnEntryOrFailsForOne(t *testing.T) {
	const history = `rm -r .git; git init -q -b main; git add a; git commit -qm First; git branch bare
		git switch -qc old; echo Old. >.autodev/memory.md; git add -A; git commit -qm Old; git switch -q main
		mkdir -p .autodev; echo 'My rule.' >.autodev/memory.md; `
	for kind, setUp := range map[string]string{"ignored": history, "tracked": history + "git add -A; git commit -qm Memory"} {
		for _, commands := range [][2]string{
			{"echo two >a; git stash", "git stash pop"},
			{"echo two >a; git stash -u", "git stash pop"},
			{"echo two >a; git stash -a", "git stash pop"},
			{"git switch bare", "git switch main"},
			{"git switch old", "git switch main"},
			{"git reset --hard", "git clean -fd"},
			{"git clean -fdx", "git clean -fdx"},
			{"true", "git rm --cached --ignore-unmatch .autodev/memory.md; git commit -m Untrack --allow-empty"},
		} {
			t.Run(kind+", "+commands[0], func(t *testing.T) {
				t.Parallel()
				mem := newProject(t, map[string]string{"a": "one", ".autodev/memory.md": ""})
				sh(t, mem, setUp)
				first, gone := remember(t, mem, "First."), remember(t, mem, "Gone.")
				sh(t, mem, commands[0])
				must(t, mem.Ensure())
				equal(t, strings.Contains(recall(t, mem), "First."), true)
				second := remember(t, mem, "Second.")
				must(t, mem.Forget(gone))
				sh(t, mem, commands[1])
				must(t, mem.Revise(first, "Revised."))
				want := "My rule.\n- [" + first + "] Revised.\n- [" + second + "] Second.\n"
				equal(t, recall(t, mem), want)
				equal(t, sh(t, mem, "git status --porcelain .autodev"), "")

				// Agents find it all in the files that they are told of.
				equal(t, strings.Count(sh(t, mem, "cat "+strings.NewReplacer("`", "'", "together with", "").Replace(mem.FilesToRead(mem.project.Root))), "Second."), 1)
				must(t, mem.Archive(mem.project.Dir))
				equal(t, recall(t, mem), "My rule.\n")
				equal(t, contents(t, mem.project.Dir+"/memory.md"), want)
			})
		}
	}
}

func TestEntriesThatGitTracksAreReadAndThenArchived(t *testing.T) {
	mem := newProject(t, map[string]string{".autodev/memory.md": "Mine.\n- [maaaa] Old.\nMore of mine.\n<!-- autodev mbbbb -->\n"})
	sh(t, mem, "rm -r .git; git init -q; git add -A; git commit -qm First")
	id := remember(t, mem, "New.")
	equal(t, recall(t, mem), "Mine.\n- [maaaa] Old.\nMore of mine.\n- ["+id+"] New.\n")
	must(t, mem.Archive(mem.project.Dir))
	equal(t, recall(t, mem), "Mine.\nMore of mine.\n")
}
