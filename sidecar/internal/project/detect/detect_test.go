package detect

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"autodev/sidecar/internal/proc"
)

type files = map[string]string

func write(t *testing.T, root string, all files) string {
	t.Helper()
	for name, text := range all {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// example is a project and its one check, or none if run is empty.
type example struct {
	files       files
	run, expect string
}

func try(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, want := range examples {
		t.Run(name, func(t *testing.T) {
			switch got := TestChecks(write(t, t.TempDir(), want.files)); {
			case want.run == "" && got == nil:
			case len(got) != 1 || got[0].Run != want.run || got[0].Expect != want.expect || got[0].Quiet:
				t.Errorf("got %+v, want %q that expects %q", got, want.run, want.expect)
			}
		})
	}
}

func scripts(members string) string { return `{"scripts": {` + members + `}}` }

func TestGoCheckReachesEveryModule(t *testing.T) {
	try(t, map[string]example{
		"no tests yet":   {files{"go.mod": ""}, "go test ./...", expectGo},
		"nested":         {files{"go.mod": "", "a.go": "", "my lib/go.mod": "", "my lib/a_test.go": "", "tools/go.mod": ""}, `go test ./... && go -C "my lib" test ./...`, expectGo},
		"no root module": {files{"a/go.mod": "", "a/x/a_test.go": ""}, "go -C a test ./...", expectGo},
		"empty root":     {files{"go.mod": "", "a/go.mod": "", "a/a_test.go": ""}, "go -C a test ./...", expectGo},
		"workspace": {files{
			"go.work": "go 1.22\n\nuse (\n\t.\n\t./a // ours\n\t// ./b\n)\n", "go.mod": "", "a.go": "",
			"a/go.mod": "", "a/a_test.go": "", "b/go.mod": "", "b/a_test.go": "",
		}, "go test ./... && go -C a test ./...", expectGo},
		"not the project's": {files{
			".gitignore": "/tmp/\n", "tmp/go.mod": "", "tmp/a_test.go": "", "testdata/go.mod": "", "testdata/a_test.go": "",
			"clone/.git": "", "clone/go.mod": "", "clone/a_test.go": "",
		}, "", ""},
		"name that is code": {files{"$(id)/go.mod": "", "$(id)/a_test.go": "", "-x/go.mod": "", "-x/a_test.go": ""}, "", ""},
	})
}

func TestNodeCheckEndsAndShowsItsTests(t *testing.T) {
	one := func(members string) files { return files{"package.json": scripts(members)} }
	jest, watching := scripts(`"test": "jest"`), scripts(`"test": "vitest watch"`)
	const pnpmWorkspace, placeholder = "packages:\n  - 'p/**'\n  - '!p/old'\n", `"test": "echo \"Error: no test specified\" && exit 1"`
	try(t, map[string]example{
		"placeholder":      {one(placeholder), "", ""},
		"byte order mark":  {files{"package.json": "\uFEFF" + jest}, "npm run test", expectJest},
		"bun":              {files{"package.json": jest, "bun.lock": ""}, "bun run test", expectJest},
		"unknown runner":   {files{"package.json": `{"packageManager": "rm -rf@1", "scripts": {"test": "node t.js"}}`}, "npm run test", ""},
		"another script":   {one(`"test": "npm run tests-only", "tests-only": "tape test.js"`), "npm run test", expectTAP},
		"scripts by glob":  {one(`"test": "run-s test:*", "test:a": "mocha", "test:a:watch": "mocha -w"`), "npm run test", expectMocha},
		"react-scripts":    {one(`"test": "react-scripts test"`), "npm run test", expectJest},
		"own reporter":     {files{"package.json": jest, "jest.config.js": "{reporters: ['jest-junit']}"}, "npm run test", ""},
		"mocha's reporter": {files{"package.json": scripts(`"test": "mocha"`), ".mocharc.yml": "reporter: xunit"}, "npm run test", ""},

		"jest watches":      {one(`"test": "tsc && jest --watch"`), "npm run test -- --watchAll=false", expectJest},
		"vitest watches":    {files{"package.json": watching, "yarn.lock": ""}, "yarn run test --run", expectJest},
		"angular watches":   {one(`"test": "ng test"`), "npm run test -- --watch=false", ""},
		"watch passed down": {one(`"test": "npm run unit -- --watch", "unit": "mocha"`), "npm run unit", expectMocha},
		"script for CI":     {one(`"test": "nodemon --exec mocha", "test:ci": "mocha"`), "npm run test:ci", expectMocha},
		"can only watch":    {one(`"test": "node --test --watch"`), "", ""},

		"pnpm -r": {files{
			"package.json": scripts(`"test": "pnpm -r test"`), "pnpm-workspace.yaml": pnpmWorkspace, "p/a/package.json": jest, "p/old/package.json": watching,
		}, "pnpm run test", expectJest},
		"no root script": {files{"pnpm-workspace.yaml": pnpmWorkspace, "p/a/package.json": jest}, "pnpm -r run test", expectJest},
		"member watches": {files{
			"package.json": scripts(`"test": "pnpm -r test"`), "pnpm-workspace.yaml": pnpmWorkspace, "p/a/package.json": jest, "p/b/package.json": watching,
		}, "pnpm --dir=p/a run test && pnpm --dir=p/b run test --run", expectJest},
		"npm workspaces": {files{"package.json": `{"workspaces": ["./p/*"]}`, "p/a/package.json": jest}, "npm run test --workspaces --if-present", expectJest},
		"member's placeholder": {files{
			"package.json": `{"workspaces": {"packages": ["p/*"]}}`, "p/a/package.json": jest, "p/b/package.json": scripts(placeholder),
		}, "npm --prefix=p/a run test", expectJest},
	})
}

const testCase = "class A(unittest.TestCase):\n    def test_a(self): pass\n"

func TestPythonCheckFindsAndImportsItsTests(t *testing.T) {
	const function, discover = "def test_a(): pass\n", "python3 -m unittest discover "
	try(t, map[string]example{
		"folder":       {files{"tests/test_a.py": testCase}, discover + "-s tests", expectUnittest},
		"package":      {files{"tests/__init__.py": "", "tests/test_a.py": "from . import b\n" + testCase}, discover + "-s tests -t .", expectUnittest},
		"bare import":  {files{"tests/__init__.py": "", "tests/b.py": "", "tests/test_a.py": "import b\n" + testCase}, discover + "-s tests", expectUnittest},
		"two folders":  {files{"tests/a/test_a.py": testCase, "tests/b/b_test.py": testCase}, discover + "-s tests/a && " + discover + `-s tests/b -p "*_test.py"`, expectUnittest},
		"src layout":   {files{"setup.py": "", "src/m/__init__.py": "", "tests/test_a.py": testCase}, "PYTHONPATH=src " + discover + "-s tests", expectUnittest},
		"tests.py":     {files{"tox.ini": "pytest", "tests.py": testCase}, discover + "-s .", expectUnittest},
		"mixed styles": {files{"tests/test_a.py": testCase, "tests/test_b.py": function, "poetry.lock": ""}, "poetry run python -m pytest", expectPassed},
		"venv":         {files{"pytest.ini": "addopts = -qq", "venv/bin/python": ""}, "venv/bin/python -m pytest -v", expectPassed},
		"uv extra":     {files{"pyproject.toml": "[project.optional-dependencies]\ntest = ['pytest>=8']", "uv.lock": ""}, "uv run --extra test python -m pytest", expectPassed},
		"django":       {files{"manage.py": "", "app/tests.py": testCase}, "python3 manage.py test", expectUnittest},
		"stray script": {files{"scripts/test_a.py": function}, "", ""},
	})
}

func TestOtherBuildsGetTheirUsualCommand(t *testing.T) {
	try(t, map[string]example{
		"cargo":                {files{"Cargo.toml": ""}, "cargo test --workspace", expectPassed},
		"maven":                {files{"pom.xml": ""}, "mvn -B test", expectMaven},
		"wrapper with no mode": {files{"pom.xml": "", "mvnw": ""}, "sh mvnw -B test", expectMaven},
		"gradle":               {files{"build.gradle.kts": ""}, "gradle cleanTest test --no-build-cache --console=plain", expectGradle},
		"make":                 {files{"Makefile": ".PHONY: check\ncheck: ; @./try\n"}, "make check", ""},
		"make calls a runner":  {files{"Makefile": "test: unit\n\nunit:\n\t@echo go\n\t@pytest \\\n\t  -x\nother:\n\tmocha\n"}, "make test", expectPassed},
		"make does nothing":    {files{"Makefile": "test := 1\ntests:\n\t@echo none\n"}, "", ""},
		"rust with no tests":   {files{"Cargo.toml": "", "src/lib.rs": "", "pytest.ini": "", "test_a.py": testCase}, "python3 -m pytest", expectPassed},
	})
}

func TestEachLanguageWithTestsGetsACheck(t *testing.T) {
	var names []string
	for _, check := range TestChecks(write(t, t.TempDir(), files{
		"go.mod": "", "a_test.go": "", "Cargo.toml": "", "src/lib.rs": "#[tokio::test]", "pom.xml": "", "package.json": scripts(`"test": "jest"`),
	})) {
		names = append(names, check.Name)
	}
	if got := strings.Join(names, " "); got != "tests tests-rust tests-node" {
		t.Error(got)
	}
}

func TestTheGoCheckPassesOnlyIfTestsRanAndPassed(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles modules")
	}
	root := t.TempDir()
	for _, step := range []struct {
		add    files
		passes bool
	}{
		{files{"go.mod": "module m\n", "a/a.go": "package a\n", "b/b_test.go": "package b\n"}, false},
		{files{"c/c_test.go": "package c\nimport \"testing\"\nfunc TestC(*testing.T) {}\n"}, true},
		{nil, true}, // from Go's cache
		{files{"d/go.mod": "module d\n", "d/d_test.go": "package d\nimport \"testing\"\nfunc TestD(t *testing.T) { t.Fail() }\n"}, false},
	} {
		check := TestChecks(write(t, root, step.add))[0]
		argv := proc.Shell(check.Run)
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Dir = root
		output, err := cmd.CombinedOutput()
		if passes := err == nil && regexp.MustCompile(check.Expect).Match(output); passes != step.passes {
			t.Fatalf("after %v, %s gave %v:\n%s", step.add, check.Run, err, output)
		}
	}
}
