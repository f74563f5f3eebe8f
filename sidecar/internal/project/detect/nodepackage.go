package detect

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"autodev/sidecar/internal/text"
)

// nodePackage is a package.json.
type nodePackage struct {
	dir            string
	PackageManager string            `json:"packageManager"`
	Scripts        map[string]string `json:"scripts"`
	Workspaces     json.RawMessage   `json:"workspaces"`
}

// scriptCaller captures the arguments of a program that runs other scripts of the package.
var scriptCaller = text.Pattern(`\b(?:npm-run-all2?|run-[sp]|concurrently|npm|pnpm|yarn|bun run|node --run)\s(.*)`)

func (t tree) nodePackage(dir string) nodePackage {
	p := nodePackage{dir: dir}
	_ = json.Unmarshal([]byte(t.text(dir+"/package.json")), &p) // What could be read is enough.
	return p
}

func (t tree) workspaceMembers(root nodePackage) (members []nodePackage) {
	// The patterns are a list, or under "packages".
	var listed struct{ Packages []string }
	_ = json.Unmarshal(root.Workspaces, &listed.Packages)
	_ = json.Unmarshal(root.Workspaces, &listed)
	if t.has("pnpm-workspace.yaml") {
		_ = yaml.Unmarshal([]byte(t.text("pnpm-workspace.yaml")), &listed)
	}
	for _, file := range t.named("package.json") {
		dir, isMember := path.Dir(file), false
		for _, pattern := range listed.Packages {
			if pattern, excludes := strings.CutPrefix(pattern, "!"); globMatches(path.Clean(pattern), dir) {
				isMember = !excludes
			}
		}
		if isMember && dir != "." {
			members = append(members, t.nodePackage(dir))
		}
	}
	return members
}

// globMatches is path.Match with ** for any number of folders.
func globMatches(pattern, name string) bool {
	expression := strings.NewReplacer(`\*\*/`, `(.*/)?`, `/\*\*`, `(/.*)?`, `\*\*`, `.*`, `\*`, `[^/]*`).Replace(regexp.QuoteMeta(pattern))
	matches, _ := regexp.MatchString("^"+expression+"$", name)
	return matches
}

// testCommand returns a command that runs the package's tests and then ends, and the commands that it leads to.
func (p nodePackage) testCommand(tool string) (run string, commands []string) {
	scripts := []string{"test", "test:ci", "test-ci", "test:run", "test:once", "test:unit"}
	if own := splitCommands(p.Scripts["test"]); len(own) == 1 && len(p.called(own[0])) == 1 {
		scripts = append(scripts, p.called(own[0])...)
	}
	for _, script := range scripts {
		commands := p.commands(script)
		if !doesSomething(splitCommands(p.Scripts[script])) || !plainName().MatchString(script) {
			continue
		}
		watching := slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return !watches(command) })
		if len(watching) == 0 {
			return p.run(tool, script, ""), commands
		}
		// A flag reaches only the script's own last command.
		last := watching[0]
		if r, _ := runnerOf(last); len(watching) == 1 && r.once != "" && strings.HasSuffix(strings.TrimSpace(p.Scripts[script]), last) && !wrapsWatcher().MatchString(last) {
			return p.run(tool, script, r.once), commands
		}
	}
	return "", nil
}

func (p nodePackage) run(tool, script, flag string) string {
	words := []string{tool, "run", word(script)}
	if p.dir != "." {
		in := cmp.Or(map[string]string{"npm": "--prefix", "pnpm": "--dir"}[tool], "--cwd")
		words = slices.Insert(words, 1, in+"="+word(p.dir))
	}
	// The others would hand the -- on to the script.
	if flag != "" && tool == "npm" {
		words = append(words, "--")
	}
	return strings.TrimSpace(strings.Join(append(words, flag), " "))
}

// commands returns those of a script, of its hooks, and of the scripts that they call.
func (p nodePackage) commands(script string) (commands []string) {
	queue := []string{script}
	for i := 0; i < len(queue); i++ {
		name := queue[i]
		for _, command := range splitCommands(p.Scripts["pre"+name] + "\n" + p.Scripts[name] + "\n" + p.Scripts["post"+name]) {
			commands = append(commands, command)
			queue = append(queue, slices.DeleteFunc(p.called(command), func(called string) bool { return slices.Contains(queue, called) })...)
		}
	}
	return commands
}

// called returns the package's scripts that a command runs.
func (p nodePackage) called(command string) []string {
	caller := scriptCaller().FindStringSubmatch(command)
	if caller == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Scripts)), func(script string) bool {
		return !slices.ContainsFunc(strings.Fields(caller[1]), func(argument string) bool {
			// In a script's name, * stops at a colon as it does at a slash in a path.
			pattern := strings.TrimPrefix(strings.Trim(argument, `"'`), "npm:")
			return globMatches(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(script, ":", "/"))
		})
	})
}
