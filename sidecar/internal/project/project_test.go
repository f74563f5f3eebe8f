package project

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
)

const onClaude = "---\nprovider: claude\n---\nBuild it.\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error: %v\nwant one with: %s", err, want)
	}
}

func save(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// newProject makes a repository that holds files, by their paths from its root.
func newProject(t *testing.T, files map[string]string) Project {
	t.Helper()
	root := t.TempDir()
	save(t, filepath.Join(root, ".git", "HEAD"), "")
	for name, text := range files {
		save(t, filepath.Join(root, name), text)
	}
	p, err := Find(root, t.TempDir())
	must(t, err)
	return p
}

func TestFindStopsAtTheNearestProjectOrWorkTree(t *testing.T) {
	// The search ends at this work tree, whatever the machine has above it.
	fence := newProject(t, nil).Root
	top := filepath.Join(fence, "user")
	t.Setenv("HOME", top)
	t.Setenv("USERPROFILE", top)
	for _, file := range []string{
		".autodev/settings.json", "plain/sub/x", "outer/.autodev/goal.md", "outer/docs/x", "outer/repo/.git/HEAD",
		"outer/repo/src/x", "outer/repo/app/.autodev/goal.md", "outer/repo/app/lib/x", "outer/linked/.git", "outer/linked/src/x",
	} {
		save(t, filepath.Join(top, file), "")
	}
	for _, home := range []string{filepath.Join(top, Folder), filepath.Join(top, "elsewhere")} {
		for from, want := range map[string]string{
			"plain/sub": "..", "outer/docs": "outer", "outer/repo/src": "outer/repo",
			"outer/repo/app/lib": "outer/repo/app", "outer/linked/src": "outer/linked",
		} {
			p, err := Find(filepath.Join(top, from), home)
			must(t, err)
			equal(t, p.Root, filepath.Join(top, want))
			equal(t, p.Home(), home)
			equal(t, disk.Exists(p.Dir), false)
		}
		failsWith(t, Project{Root: top, Dir: filepath.Join(home, "run")}.WriteGoal("x"), "cannot be a project")
	}
}

func TestAnEmptyGitFolderIsNoWorkTree(t *testing.T) {
	p := newProject(t, nil)
	inner := filepath.Join(p.Root, "inner")
	must(t, os.MkdirAll(filepath.Join(inner, ".git"), 0o755))
	equal(t, findRoot(inner, t.TempDir()), p.Root)
}

func TestAFolderInNoProjectOrWorkTreeIsItsOwnRoot(t *testing.T) {
	alone, err := filepath.Abs("/absent/folder")
	must(t, err)
	equal(t, findRoot(alone, t.TempDir()), alone)
}

func TestEveryPathToAProjectLeadsToOneOwnerOnlyFolder(t *testing.T) {
	p := newProject(t, nil)
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(p.Root, link))
	same, err := Find(link, p.Home())
	must(t, err)
	equal(t, same, p)
	equal(t, dirName("/a/app") == dirName("/b/app"), false)

	must(t, p.MakeDir())
	info, err := os.Stat(p.Dir)
	must(t, err)
	if runtime.GOOS != "windows" {
		equal(t, info.Mode().Perm(), os.FileMode(0o700))
	}
}

func TestSavingInAnotherEncodingIsNoChange(t *testing.T) {
	clean := Files{GoalFile: "Fix the café.\nSoon.\n", ConfigFile: "{\n}\n", "participants/a.md": onClaude}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, resave := range []func(string) string{
		func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		func(text string) string { text, _ = utf16.String(text); return text },
	} {
		p := newProject(t, map[string]string{".autodev/participants/._a.md": "\xff", ".autodev/participants/a.md~": ""})
		for name, text := range clean {
			save(t, p.UserPath(name), resave(text))
		}
		files, err := p.Files()
		must(t, err)
		equal(t, files, clean)
	}
}

func TestChangesAreListedByPath(t *testing.T) {
	old := Files{GoalFile: "a", ConfigFile: "{}", "participants/a.md": ""}
	now := Files{GoalFile: "b", ConfigFile: "{}", "participants/b.md": ""}
	equal(t, now.ChangedSince(old), []protocol.Change{
		{Path: ".autodev/goal.md", Kind: protocol.Modified},
		{Path: ".autodev/participants/a.md", Kind: protocol.Deleted},
		{Path: ".autodev/participants/b.md", Kind: protocol.Added},
	})
	equal(t, now.Digest() == old.Digest(), false)
	equal(t, Files{"a": "bc"}.Digest() == Files{"ab": "c"}.Digest(), false)
}

func TestOversizedAndUndecodableFilesAreRefusedByName(t *testing.T) {
	huge := strings.Repeat("x", protocol.MaxGoalBytes+1)
	p := newProject(t, map[string]string{".autodev/goal.md": huge, ".autodev/config.json": "{\n// caf\xe9\n}"})
	_, err := p.Files()
	failsWith(t, err, ".autodev/goal.md: 1048577 bytes is over the limit of 1 MB")
	failsWith(t, err, ".autodev/config.json:2: this line is not UTF-8")

	failsWith(t, p.WriteGoal("A goal that cannot be kept is not replaced."), "1048577 bytes")
	must(t, os.Remove(p.GoalPath()))
	must(t, p.WriteGoal(huge[1:]))
	failsWith(t, p.WriteGoal(huge), "1048577 bytes")
	goal, err := p.ReadText(GoalFile)
	must(t, err)
	equal(t, len(goal), protocol.MaxGoalBytes)
}

func TestAFileUnderNearlyItsNameIsNotPassedOver(t *testing.T) {
	for name, meant := range map[string]string{
		"Config.json": "config.json", "config.jsonc": "config.json", "GOAL.md": "goal.md", "goal.md.txt": "goal.md",
		"MEMORY.md": "memory.md", "participants/Reviewer.md.TXT": "Reviewer.md",
	} {
		p := newProject(t, map[string]string{".autodev/" + name: "{}"})
		_, filesErr := p.Files()
		if samePlace(p.UserPath(name), p.UserPath(meant)) { // letter case does not count on this disk
			must(t, filesErr)
			continue
		}
		_, initErr := p.Init([]protocol.Provider{protocol.Claude})
		for _, err := range []error{filesErr, initErr} {
			failsWith(t, err, ".autodev/"+name+": is not read under this name; rename it to "+meant)
		}
	}

	files, err := newProject(t, map[string]string{
		".autodev/notes.txt": "", ".autodev/config.json.bak": "", ".autodev/participants/notes.txt": "",
		".autodev/participants/old.md.off": "", ".autodev/participants/Builder.MD": onClaude,
	}).Files()
	must(t, err)
	equal(t, files, Files{"participants/Builder.MD": onClaude})
}
