package e2e

import (
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"autodev/sidecar/internal/project"
)

var keepAs = flag.String("keep", "", "the folder under testdata/stored for the runs that the record scenarios make")

// historyFile, in a kept run, is the repository as `git fast-export` writes it.
const historyFile = "history"

// birth is the part of a process's identity that tells of the machine.
var birth = regexp.MustCompile(`"birth": ?"[^"]*"`)

// place is a folder of a scenario, and the name that stands for it in a kept run.
type place struct{ name, dir string }

// keptPlaces has each folder before any that holds it.
func keptPlaces(ts *testscript.TestScript) []place {
	p := scenarioRun(ts).Project
	return []place{{"{run}", p.Dir}, {"{home}", ts.Getenv(project.EnvHome)}, {"{project}", p.Root}}
}

func keptPath(name string) string { return filepath.Join("testdata", "stored", name+".txt") }

// cmdKeep packs the scenario's stopped run, with its project, and stores it if -keep is given.
func cmdKeep(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) == 1, "keep NAME")
	ts.Check(ts.Exec("git", "fast-export", "--all"))
	kept := txtar.Archive{
		Comment: []byte("Written by AutoDev, with scripted agents. Never edit it: every later version must open it.\n"),
		Files:   []txtar.File{{Name: historyFile, Data: []byte(ts.ReadFile("stdout"))}},
	}
	var pairs []string
	for _, p := range keptPlaces(ts) {
		pairs = append(pairs, p.dir, p.name)
	}
	portable := strings.NewReplacer(pairs...)
	pack := func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		// Lanes' worktrees are made again from their branches.
		case entry.IsDir() && (entry.Name() == ".git" || filepath.Base(filepath.Dir(file)) == "worktrees"):
			return fs.SkipDir
		case entry.Type().IsRegular() && filepath.Ext(file) != ".lock":
			text := birth.ReplaceAllString(portable.Replace(ts.ReadFile(file)), `"birth":"long ago"`)
			kept.Files = append(kept.Files, txtar.File{Name: filepath.ToSlash(portable.Replace(file)), Data: []byte(text)})
		}
		return nil
	}
	ts.Check(filepath.WalkDir(ts.Getenv(project.EnvHome), pack))
	ts.Check(filepath.WalkDir(scenarioRun(ts).Project.Root, pack))
	if *keepAs != "" {
		file := keptPath(path.Join(*keepAs, args[0]))
		ts.Check(os.MkdirAll(filepath.Dir(file), 0o755))
		ts.Check(os.WriteFile(file, txtar.Format(&kept), 0o644))
	}
}

// cmdUnpack makes a kept run, and its project, the scenario's own.
func cmdUnpack(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) == 1, "unpack VERSION/NAME")
	kept, err := txtar.ParseFile(keptPath(args[0]))
	ts.Check(err)
	var pairs []string
	for _, p := range keptPlaces(ts) {
		pairs = append(pairs, p.name, p.dir)
	}
	local := strings.NewReplacer(pairs...)
	for _, f := range kept.Files {
		file := filepath.FromSlash(local.Replace(f.Name))
		if f.Name == historyFile {
			file = filepath.Join(ts.Getenv("WORK"), historyFile)
		}
		ts.Check(os.MkdirAll(filepath.Dir(file), 0o700))
		ts.Check(os.WriteFile(file, []byte(local.Replace(string(f.Data))), 0o600))
	}
	ts.Check(ts.Exec("sh", "-c", `git fast-import --quiet --force <"$WORK/`+historyFile+`" && git reset --quiet`))
}
