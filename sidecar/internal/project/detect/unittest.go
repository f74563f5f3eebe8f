package detect

import (
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

var pythonImport = text.Pattern(`(?m)^(?:import|from) (\w+)`)

// unittest returns the command that runs the tests in these files. Discovery looks
// only into folders that are packages, so it may take several to reach them all.
func (t tree) unittest(files []string) string {
	// Tests that import a file beside them by its bare name need their own folder as the top.
	standsAlone := map[string]bool{}
	for _, file := range files {
		for _, imported := range pythonImport().FindAllStringSubmatch(t.text(file), -1) {
			if dir, name := path.Dir(file), imported[1]; t.has(dir+"/"+name+".py") && !t.has(name, name+".py", "src/"+name) {
				standsAlone[dir] = true
			}
		}
	}
	python := t.python()
	var commands []string
	for _, file := range files {
		start, top := path.Dir(file), path.Dir(file)
		for top != "." && !standsAlone[path.Dir(file)] && t.has(top+"/__init__.py") {
			start, top = top, path.Dir(top)
		}
		command := python + " -m unittest discover -s " + word(start)
		if top != start {
			command += " -t " + word(top) // Relative imports need it.
		}
		if !strings.HasPrefix(path.Base(file), "test") {
			command += ` -p "*_test.py"`
		}
		commands = append(commands, command)
	}
	slices.Sort(commands)
	return strings.Join(slices.Compact(commands), " && ")
}
