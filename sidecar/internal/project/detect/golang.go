package detect

import (
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

var goWorkUse = text.Pattern(`(?m)^\s*(?:use\s+)?"?([^\s"()/][^"()\n]*?)"?\s*(?://.*)?$`)

// goTests names each module, since ./... stops at the edge of one, even in a workspace.
func (t tree) goTests() guess {
	var used []string
	for _, use := range goWorkUse().FindAllStringSubmatch(t.text("go.work"), -1) {
		used = append(used, path.Clean(use[1]))
	}
	var commands []string
	tested := t.goModules("*_test.go")
	// Go fails in a module that has no package, or that go.work leaves out.
	if t.has("go.mod") && (len(tested) == 0 || slices.Contains(t.goModules("*.go"), ".")) && (used == nil || slices.Contains(used, ".")) {
		commands = append(commands, "go test ./...")
	}
	for _, module := range tested {
		if module != "." && (used == nil || slices.Contains(used, module)) {
			commands = append(commands, "go -C "+word(module)+" test ./...")
		}
	}
	return guess{"go", strings.Join(commands, " && "), expectGo, len(tested) > 0}
}

// goModules returns the folders of the modules that hold such a file.
func (t tree) goModules(pattern string) []string {
	modules := map[string]bool{}
	for _, file := range t.named("go.mod") {
		modules[path.Dir(file)] = true
	}
	var found []string
	for _, file := range t.named(pattern) {
		dir := path.Dir(file)
		for dir != "." && !modules[dir] {
			dir = path.Dir(dir)
		}
		// Go itself passes over what begins with an underscore.
		if modules[dir] && !strings.Contains("/"+file, "/_") {
			found = append(found, dir)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
