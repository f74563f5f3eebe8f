// Package detect guesses a project's commands from its files. It runs nothing.
package detect

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"autodev/shared/protocol"
)

// What each runner prints only if a test ran.
const (
	// A package's line ends in "[no tests to run]" if its test files hold none.
	expectGo       = `(?m)^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage:[^\[\n]*)?\r?$`
	expectCargo    = `[1-9]\d* passed`
	expectPytest   = `[1-9]\d* passed`
	expectUnittest = `Ran [1-9]\d* test`
	expectMaven    = `Tests run: [1-9]`
	// Gradle prints no count, but adds NO-SOURCE to a task that had no tests.
	expectGradle = `(?m)^> Task \S*:test(\w+UnitTest)?\r?$`
	// Jest, Vitest, Playwright, Mocha, AVA and Bun; Jasmine; node --test.
	expectNode = `[1-9]\d* (tests? )?pass|[1-9]\d* specs?,|pass [1-9]`
)

var (
	nodeRunner = regexp.MustCompile(`\b(jest|vitest|mocha|ava|jasmine|playwright test|bun test)\b|\b(node|tsx)\b[^&|;]* --test\b`)
	makeTarget = regexp.MustCompile(`(?m)^test[ \t]*::?([^=:]|$)`)
)

// TestCheck guesses the project's usual test command from its files. Its Run
// is empty if there is none. Nothing that those files say becomes part of it.
func TestCheck(root string) protocol.Check {
	tree := sourceTree(root)
	for _, guess := range []func() (run, expect string){
		tree.goTests, tree.cargoTests, tree.nodeTests, tree.jvmTests, tree.pytestTests, tree.makeTests, tree.loosePythonTests,
	} {
		if run, expect := guess(); run != "" {
			return protocol.Check{Name: "tests", Run: run, Expect: expect}
		}
	}
	return protocol.Check{}
}

// sourceTree is a project's folder, as a source of clues.
type sourceTree string

func (t sourceTree) has(names ...string) bool {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(string(t), name)); err == nil {
			return true
		}
	}
	return false
}

// text joins those of the files that can be read; the rest are just no clue.
func (t sourceTree) text(names ...string) string {
	const maxClueBytes = 4 << 20
	var all strings.Builder
	for _, name := range names {
		path := filepath.Join(string(t), name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxClueBytes {
			data, _ := os.ReadFile(path)
			text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
			all.WriteString(string(text) + "\n")
		}
	}
	return all.String()
}

func (t sourceTree) goTests() (run, expect string) {
	if !t.has("go.mod") {
		return "", ""
	}
	return "go test ./...", expectGo
}

func (t sourceTree) cargoTests() (run, expect string) {
	if !t.has("Cargo.toml") {
		return "", ""
	}
	return "cargo test --workspace", expectCargo
}

// nodeProject returns the package manager in use, and the test script.
func (t sourceTree) nodeProject() (tool, script string) {
	var manifest struct {
		PackageManager string            `json:"packageManager"`
		Scripts        map[string]string `json:"scripts"`
	}
	_ = json.Unmarshal([]byte(t.text("package.json")), &manifest) // What could be read is enough.
	tool, _, _ = strings.Cut(manifest.PackageManager, "@")
	switch {
	case tool == "npm" || tool == "pnpm" || tool == "yarn" || tool == "bun":
	case t.has("pnpm-lock.yaml"):
		tool = "pnpm"
	case t.has("yarn.lock"):
		tool = "yarn"
	case t.has("bun.lock", "bun.lockb"):
		tool = "bun"
	default:
		tool = "npm"
	}
	return tool, strings.TrimSpace(manifest.Scripts["test"])
}

func (t sourceTree) nodeTests() (run, expect string) {
	tool, script := t.nodeProject()
	if script == "" || strings.Contains(script, "no test specified") {
		return "", ""
	}
	if nodeRunner.MatchString(script) {
		return tool + " run test", expectNode
	}
	// No pattern fits an unknown runner. Without the banner, no output still fails.
	return tool + " run --silent test", ""
}

// InstallCommand is the command that would give a new worktree the node_modules that the project has, if any.
func InstallCommand(root string) string {
	t := sourceTree(root)
	switch tool, _ := t.nodeProject(); {
	case !t.has("package.json") || !t.has("node_modules"):
		return ""
	case tool == "npm" && t.has("package-lock.json") && !strings.Contains(t.text(".gitignore"), "package-lock"):
		return "npm ci"
	default:
		return tool + " install"
	}
}

func (t sourceTree) jvmTests() (run, expect string) {
	switch {
	case t.has("pom.xml"):
		return t.wrapper("mvnw", "mvn") + " -B test", expectMaven
	case t.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
		return t.wrapper("gradlew", "gradle") + " cleanTest test --no-build-cache --console=plain", expectGradle
	}
	return "", ""
}

func (t sourceTree) wrapper(script, installed string) string {
	if t.has(script) {
		return filepath.FromSlash("./" + script)
	}
	return installed
}

func (t sourceTree) pytestTests() (run, expect string) {
	settings := t.text("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
	if !t.has("pytest.ini", "conftest.py", "tests/conftest.py") && !strings.Contains(settings, "pytest") {
		return "", ""
	}
	return t.python() + " -m pytest", expectPytest
}

func (t sourceTree) loosePythonTests() (run, expect string) {
	for _, dir := range []string{"tests", "test", "."} {
		found, _ := fs.Glob(os.DirFS(filepath.Join(string(t), dir)), "test_*.py")
		if len(found) == 0 {
			continue
		}
		if strings.Contains(t.text(filepath.Join(dir, found[0])), "unittest.TestCase") {
			return t.python() + " -m unittest discover -s " + dir, expectUnittest
		}
		return t.python() + " -m pytest", expectPytest
	}
	return "", ""
}

func (t sourceTree) python() string {
	switch {
	case t.has("uv.lock"):
		return "uv run python"
	case t.has("poetry.lock"):
		return "poetry run python"
	case t.has(".venv/bin/python"):
		return ".venv/bin/python"
	case t.has(".venv/Scripts/python.exe"):
		return `.venv\Scripts\python`
	case runtime.GOOS == "windows":
		return "python"
	}
	return "python3"
}

func (t sourceTree) makeTests() (run, expect string) {
	if !makeTarget.MatchString(t.text("GNUmakefile", "Makefile", "makefile")) {
		return "", ""
	}
	// With -s, a target that does nothing prints nothing, and so fails.
	return "make -s test", ""
}
