package project

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func sh(t *testing.T, p Project, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = p.Root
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
				p := newProject(t, map[string]string{"a": "one", ".autodev/memory.md": ""})
				sh(t, p, setUp)
				first, gone := remember(t, p, "First."), remember(t, p, "Gone.")
				sh(t, p, commands[0])
				must(t, p.EnsureMemory())
				equal(t, strings.Contains(recall(t, p), "First."), true)
				second := remember(t, p, "Second.")
				must(t, p.Forget(gone))
				sh(t, p, commands[1])
				must(t, p.Revise(first, "Revised."))
				want := "My rule.\n- [" + first + "] Revised.\n- [" + second + "] Second.\n"
				equal(t, recall(t, p), want)
				equal(t, sh(t, p, "git status --porcelain .autodev"), "")

				// Agents find it all in the files that they are told of.
				equal(t, strings.Count(sh(t, p, "cat "+strings.NewReplacer("`", "'", "together with", "").Replace(p.MemoryFrom(p.Root))), "Second."), 1)
				must(t, p.ArchiveMemory(p.Dir))
				equal(t, recall(t, p), "My rule.\n")
				equal(t, contents(t, p.Dir+"/memory.md"), want)
			})
		}
	}
}

func TestEntriesThatGitTracksAreReadAndThenArchived(t *testing.T) {
	p := newProject(t, map[string]string{".autodev/memory.md": "Mine.\n- [maaaa] Old.\nMore of mine.\n<!-- autodev mbbbb -->\n"})
	sh(t, p, "rm -r .git; git init -q; git add -A; git commit -qm First")
	id := remember(t, p, "New.")
	equal(t, recall(t, p), "Mine.\n- [maaaa] Old.\nMore of mine.\n- ["+id+"] New.\n")
	must(t, p.ArchiveMemory(p.Dir))
	equal(t, recall(t, p), "Mine.\nMore of mine.\n")
}
