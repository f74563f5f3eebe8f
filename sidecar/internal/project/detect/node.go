package detect

import (
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

var (
	// fansOut matches a command that runs a script in each package of a workspace.
	fansOut = text.Pattern(`\b(turbo|lerna|nx|yarn workspaces?)\s|\b(pnpm|npm|bun)\b.*\s(-r|--recursive|recursive|--filter|-F|--workspaces?|-ws?)\b`)
	// ownReporter matches settings that may keep a runner's summary from being printed.
	ownReporter   = text.Pattern(`\breporters["']?\s*:|"output(Logs|Mode)"`)
	usualReporter = text.Pattern(`["'](default|verbose|summary|full)["']`)
	mochaReporter = text.Pattern(`\breporter["']?\s*:\s*["']?([\w@/-]+)`)
)

// InstallCommand is the command that would give a new worktree the node_modules that the project has, if any.
func InstallCommand(root string) string {
	t := tree{root: root}
	switch tool := t.packageManager(); {
	case !t.has("package.json") || !t.has("node_modules"):
		return ""
	case tool == "npm" && t.has("package-lock.json") && !strings.Contains(t.text(".gitignore"), "package-lock"):
		return "npm ci"
	default:
		return tool + " install"
	}
}

func (t tree) packageManager() string {
	switch tool, _, _ := strings.Cut(t.nodePackage(".").PackageManager, "@"); {
	case tool == "npm" || tool == "pnpm" || tool == "yarn" || tool == "bun":
		return tool
	case t.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case t.has("yarn.lock"):
		return "yarn"
	case t.has("bun.lock", "bun.lockb"):
		return "bun"
	}
	return "npm"
}

func (t tree) nodeTests() guess {
	tool, root := t.packageManager(), t.nodePackage(".")
	run, commands := root.testCommand(tool)
	if run != "" && !slices.ContainsFunc(commands, fansOut().MatchString) {
		return guess{"node", run, t.nodeExpect(commands), true}
	}
	// One command for the whole workspace also finds the packages that are added later.
	// It cannot serve if a test script in one of them watches, or is a placeholder.
	var each []string
	oneServes := true
	for _, member := range t.workspaceMembers(root) {
		memberRun, memberCommands := member.testCommand(tool)
		if memberRun != "" {
			each, commands = append(each, memberRun), append(commands, memberCommands...)
		}
		own := member.commands("test")
		if slices.ContainsFunc(own, watches) || slices.Contains(own, "exit 1") && memberRun == "" {
			oneServes = false
		}
	}
	if run == "" && each != nil {
		run = map[string]string{"pnpm": "pnpm -r run test", "npm": "npm run test --workspaces --if-present"}[tool]
	}
	if run == "" || !oneServes {
		run = strings.Join(each, " && ")
	}
	return guess{"node", run, t.nodeExpect(commands), true}
}

// nodeExpect is expectOf, but heeds the reporters that the runners' own files choose.
func (t tree) nodeExpect(commands []string) string {
	for _, file := range t.named("jest.config.*", "vitest.config.*", "vite.config.*", "turbo.json", "package.json") {
		if text := t.text(file); ownReporter().MatchString(text) && !usualReporter().MatchString(text) {
			return ""
		}
	}
	for _, file := range t.named(".mocharc.*") {
		if chosen := mochaReporter().FindStringSubmatch(t.text(file)); chosen != nil && path.Dir(file) == "." {
			commands = append(commands, "mocha --reporter "+chosen[1])
		}
	}
	return expectOf(commands)
}
