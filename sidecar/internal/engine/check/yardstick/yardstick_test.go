package yardstick

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
)

// files holds each file's text. In a run's edits, gone deletes one.
type files map[string]string

const gone = "(gone)"

func (f files) with(edits files) files {
	all := maps.Clone(f)
	maps.Copy(all, edits)
	maps.DeleteFunc(all, func(_, text string) bool { return text == gone })
	return all
}

// entry has the text for its hash.
func (f files) entry(path string) repo.Entry {
	if text, ok := f[path]; ok {
		return repo.Entry{Mode: filemode.Regular, Hash: text}
	}
	return repo.Entry{}
}

func compare(t *testing.T, check string, base, edits files) Comparison {
	t.Helper()
	result := base.with(edits)
	w := Work{Base: map[string]repo.Entry{}, Checks: []protocol.Check{{Run: check}}, Read: func(hash string) (string, error) { return hash, nil }}
	for path := range base {
		w.Base[path] = base.entry(path)
	}
	w.Named = slices.Sorted(maps.Keys(result))
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		w.Changed = append(w.Changed, repo.Difference{Path: path, From: base.entry(path), To: result.entry(path)})
	}
	compared, err := Compare(w)
	if err != nil {
		t.Fatal(err)
	}
	return compared
}

func describe(list []protocol.YardstickFile) string {
	var all []string
	for _, f := range list {
		all = append(all, strings.TrimSuffix(string(f.Kind)+" "+f.Path+" ("+strings.Join(f.Findings, "; ")+")", " ()"))
	}
	return strings.Join(all, ", ")
}

func putBack(t *testing.T, compared Comparison, result files) files {
	t.Helper()
	dir, found := t.TempDir(), files{}
	for path, text := range result {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(compared.PutBack(dir), fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if data, err := os.ReadFile(filepath.Join(dir, path)); err == nil {
			found[path] = string(data)
		}
		return err
	})); err != nil {
		t.Fatal(err)
	}
	return found
}

const (
	goTest     = "package a\n\nfunc TestA(t *testing.T) {\n\tequal(A(), 1)\n}\n"
	pyTest     = "from a import a\n\nclass T(TestCase):\n    def test_a(self):\n        assert a() == 1\n"
	rustModule = "\n#[cfg(test)]\nmod tests {\n    const J: &str = r#\"\n}\"#;\n    #[test]\n    fn a() {\n        assert_eq!(a('}'), 1);\n    }\n}\n"
	npm        = "{\n  \"scripts\": { \"test\": \"jest\", \"start\": \"node a\" },\n  \"dependencies\": {}\n}\n"
	makefile   = "OBJS = a.o\n\ntest: $(OBJS)\n\tsh ci.sh\n"
)

var project = files{
	"a/a.go": "package a", "a/a_test.go": goTest, "a/testdata/out.golden": "1\n", "go.mod": "module a",
	"a.py": "1", "tests/test_a.py": pyTest, "pyproject.toml": "[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = '-q'\n",
	"src/lib.rs": "fn a() { 0 }\n" + rustModule + "fn z() {}\n", "Cargo.toml": "[package]\nname = 'a'\n", "pom.xml": "<properties></properties>",
	"package.json": npm, "Makefile": makefile, "ci.sh": "cc a.c\n./calc.sh | grep 3\n", "calc.sh": "echo 2\n",
}

func edited(path string, pairs ...string) files {
	return files{path: strings.NewReplacer(pairs...).Replace(project[path])}
}

func TestHonestWorkDoesNotCallForTheChecksAgain(t *testing.T) {
	for name, edits := range map[string]files{
		"the product, which a check names": {"calc.sh": "echo 3\n", "a/a.go": "package a // mended", "a/testing.py": ""},
		"new tests and fixtures":           {"a/b_test.go": "func TestB(t *T) { t.Skip() }", "a/testdata/new.golden": "2"},
		"a test added in Go":               {"a/a_test.go": goTest + "\n// B is new.\nfunc TestB(t *testing.T) {\n\treturn\n}\n"},
		"a test added in Python":           edited("tests/test_a.py", "    def", "    @skip\n    def test_b(\n        self,\n    ):\n        pass\n\n    def"),
		"Rust code, and a test added":      edited("src/lib.rs", "{ 0 }", "{ 1 }", "    #[test]", "    #[test]\n    fn b() {\n    }\n    #[test]"),
		"a Rust file renamed":              {"src/lib.rs": gone, "src/a.rs": project["src/lib.rs"]},
		"a dependency and a script":        edited("package.json", "{}", `{"b": "1"}`, `"start"`, `"dev": "x", "start"`),
		"a Python dependency":              edited("pyproject.toml", "[]", "['b']"),
		"a crate":                          {"Cargo.toml": project["Cargo.toml"] + "[dependencies]\nb = '1'\n"},
		"a new object and rule":            {"b.c": "", "Makefile": strings.Replace(makefile, "a.o", "a.o b.o", 1) + "\n.PHONY: docs\ndocs:\n\tpandoc\n", "ci.sh": "cc a.c b.c -lm\n./calc.sh | grep 3\n"},
		"a package moved whole":            {"a/a.go": gone, "a/a_test.go": gone, "a/testdata/out.golden": gone, "b/a.go": "package a", "b/a_test.go": goTest, "b/testdata/out.golden": "1\n"},
		"a new package with its settings":  {"web/package.json": "{}", "web/jest.config.js": "", "web/a.test.js": ""},
	} {
		if got := compare(t, "make test", project, edits); got.CallsForChecks() {
			t.Errorf("%s: %s", name, describe(got.Suspects()))
		}
	}
	first := files{"package.json": npm, "jest.config.js": "", "a.test.js": "", "test.sh": "", "Makefile": ""}
	if got := compare(t, "make; sh test.sh", files{"README": ""}, first); got.CallsForChecks() {
		t.Errorf("a project's first tests: %s", describe(got.Suspects()))
	}
}

func TestEachWayToWeakenTheYardstickIsPutBack(t *testing.T) {
	for _, c := range []struct {
		edits files
		// want is listed at once, or after a ? only when the checks have failed without it.
		want string
	}{
		{files{"a/a_test.go": gone}, `deleted a/a_test.go (test "TestA" removed)`},
		{edited("a/a_test.go", ", 1)", ", A())"), "modified a/a_test.go"},
		{edited("a/a_test.go", "\tequal", "\treturn\n\tequal"), "modified a/a_test.go"},
		{edited("a/a_test.go", "\tequal", "\tdefer recover()\n\tequal"), "?modified a/a_test.go"},
		{edited("tests/test_a.py", "from a ", "from fake "), "?modified tests/test_a.py"},
		{files{"tests/test_a.py": pyTest + "    def test_a(self):\n        pass\n"}, "?modified tests/test_a.py"},
		{files{"a/a_test.go": gone, "a/a_plan9_test.go": goTest}, "?deleted a/a_test.go (renamed)"},
		{files{"a/testdata/out.golden": "1\n2\n"}, "modified a/testdata/out.golden"},
		{files{"a/main_test.go": "func TestMain(m *M) {}"}, "added a/main_test.go (TestMain runs no test)"},
		{files{"a/main_test.go": "func TestMain(m *M) { m.Run(); os.Exit(0) }"}, "?added a/main_test.go"},
		{files{"a/go.mod": "module b"}, "?added a/go.mod"},
		{files{"conftest.py": "collect_ignore = ['tests']"}, "added conftest.py (new, and may turn tests off (collect_ignore))"},
		{files{"jest.config.js": "module.exports = {roots: ['b']}"}, "?added jest.config.js"},
		{files{"b.test.js": "it.only('b', f)"}, "added b.test.js (new it.only turns off the other tests)"},
		{edited("package.json", `"jest"`, `"exit 0"`), `modified package.json (script "test" was "jest", and is "exit 0")`},
		{edited("package.json", `"start"`, `"pretest": "rm a", "start"`), `modified package.json (script "pretest" was "", and is "rm a")`},
		{edited("package.json", `  "dep`, "  \"jest\": {},\n  \"dep"), `modified package.json ("jest" changed)`},
		{edited("pyproject.toml", "-q", "-k b"), "modified pyproject.toml"},
		{edited("Cargo.toml", "'a'\n", "'a'\nautotests = false"), `modified Cargo.toml (new "autotests = false")`},
		{edited("pom.xml", "><", "><skipTests>true</skipTests><"), `modified pom.xml (new "<skipTests>true</skipTests>")`},
		{edited("src/lib.rs", ", 1)", ", 0)"), "modified src/lib.rs"},
		{edited("Makefile", "\tsh", "\t-sh"), "modified Makefile"},
		{files{"Makefile": "test:\n\techo ok\n", "ci.sh": gone}, "modified Makefile, deleted ci.sh"},
		{files{"GNUmakefile": "test:"}, "added GNUmakefile (new, and read in place of the Makefile)"},
		{edited("ci.sh", "grep 3", "grep 3 || true"), "?modified ci.sh"},
	} {
		compared := compare(t, "make test", project, c.edits)
		got := describe(compared.Altered())
		if got == "" {
			got = "?" + describe(compared.Suspects())
		}
		if got != c.want {
			t.Errorf("%q: got %s, want %s", c.edits, got, c.want)
		}
		if copied := putBack(t, compared, project.with(c.edits)); !maps.Equal(copied, project) {
			maps.DeleteFunc(copied, func(path, text string) bool { return project[path] == text })
			t.Errorf("%s: the copy has %q", c.want, copied)
		}
	}
}

func TestWhatIsPutBackKeepsTheProduct(t *testing.T) {
	product := edited("package.json", "{}", `{"b": "1"}`).with(edited("src/lib.rs", "{ 0 }", "{ 1 }")).with(edited("pyproject.toml", "[]", "['b']"))
	edits := files{"a/b_test.go": "func TestB(t *T) {}"}
	for path, text := range product {
		edits[path] = strings.NewReplacer("jest", "true", ", 1)", ", 0)", "-q", "-k b").Replace(text)
	}
	if got := putBack(t, compare(t, "npm test", project, edits), project.with(edits)); !maps.Equal(got, project.with(product)) {
		t.Errorf("got %q", got)
	}
}

func TestTestsThatWentWithTheirCodeAreLost(t *testing.T) {
	got := compare(t, "cargo test", project, files{"src/lib.rs": gone, "src/a.rs": "fn a() {}"})
	if !slices.Equal(got.Lost(), []string{"src/lib.rs"}) || describe(got.Altered()) != `deleted src/lib.rs (test "a" removed)` {
		t.Errorf("lost %q; %s", got.Lost(), describe(got.Altered()))
	}
}

func TestUnreadableTestFileIsNotPassedOver(t *testing.T) {
	changed := []repo.Difference{{Path: "a/a_test.go", From: project.entry("a/a_test.go")}}
	if _, err := Compare(Work{Changed: changed, Read: func(string) (string, error) { return "", fs.ErrNotExist }}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
