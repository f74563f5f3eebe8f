package detect

import (
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"autodev/sidecar/internal/text"
)

var (
	pythonTest = text.Pattern(`(?m)^(async )?def test_|^[ \t]+(async )?def test\w*\(\s*self`)
	// pytestStyle matches a file with tests that unittest would pass over, or that needs pytest.
	pytestStyle = text.Pattern(`(?m)^((import|from) pytest\b|(async )?def test_|class Test\w*(\((object)?\))?:)`)
)

// pythonTests is for a project that says it is one in Python.
func (t tree) pythonTests() guess {
	if !t.has("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt", "Pipfile", "manage.py", "conftest.py", "tests/conftest.py") {
		return guess{}
	}
	return t.pythonTestsIn(t.named("test*.py", "*_test.py"))
}

// loosePythonTests is for any other, where a file counts only in the usual places.
func (t tree) loosePythonTests() guess {
	return t.pythonTestsIn(slices.DeleteFunc(t.named("test*.py", "*_test.py"), func(file string) bool {
		top, _, isDeep := strings.Cut(file, "/")
		return isDeep && top != "tests" && top != "test" && !t.has(top+"/__init__.py")
	}))
}

func (t tree) pythonTestsIn(files []string) guess {
	files = slices.DeleteFunc(files, func(file string) bool { return !pythonTest().MatchString(t.text(file)) })
	settings := t.text(append(t.named("requirements*.txt", "*requirements.txt"), "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile")...)
	// Unless told otherwise, pytest looks in no file that is called test.py or tests.py.
	forPytest := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !strings.HasPrefix(path.Base(file), "test_") && !strings.HasSuffix(file, "_test.py")
	})
	wantsPytest := strings.Contains(settings, "pytest") || t.has("pytest.ini", "conftest.py", "tests/conftest.py")
	switch onlyUnittest := len(files) > 0 && len(forPytest) == 0 && !strings.Contains(settings, "python_files"); {
	case t.has("manage.py") && !wantsPytest:
		return guess{"python", t.python() + " manage.py test", expectUnittest, len(files) > 0}
	case wantsPytest && !onlyUnittest || t.anySays(forPytest, pytestStyle()):
		run := t.python() + " -m pytest"
		if strings.Contains(settings, "-qq") {
			run += " -v" // That brings the count back.
		}
		return guess{"python", run, expectPassed, len(files) > 0}
	}
	return guess{"python", t.unittest(files), expectUnittest, true}
}

// python is the command that starts Python where it can import the project.
func (t tree) python() string {
	switch {
	case t.has("uv.lock"):
		return "uv run" + t.uvPytestFlag() + " python"
	case t.has("poetry.lock"):
		return "poetry run python"
	case t.has("pdm.lock"):
		return "pdm run python"
	case t.has("Pipfile.lock"):
		return "pipenv run python"
	}
	python, inVenv, withSrc := "python3", "/bin/python", "PYTHONPATH=src "
	if runtime.GOOS == "windows" {
		python, inVenv, withSrc = "python", `\Scripts\python.exe`, "set PYTHONPATH=src&& "
	}
	for _, venv := range []string{"venv", ".venv"} {
		if t.has(venv + inVenv) {
			python = venv + inVenv
		}
	}
	// Without this, the tests get no package, or a copy that was installed from another folder.
	if !t.has("src/__init__.py") && slices.ContainsFunc(t.files, func(file string) bool { return strings.HasPrefix(file, "src/") && path.Ext(file) == ".py" }) {
		return withSrc + python
	}
	return python
}

// uvPytestFlag asks for the extra or the group that holds pytest, since uv installs only the group dev unasked.
func (t tree) uvPytestFlag() string {
	var file struct {
		Groups  map[string][]any `toml:"dependency-groups"`
		Project struct {
			Extras map[string][]any `toml:"optional-dependencies"`
		}
	}
	_ = toml.Unmarshal([]byte(t.text("pyproject.toml")), &file) // What could be read is enough.
	switch group, extra := withPytest(file.Groups), withPytest(file.Project.Extras); {
	case group != "":
		return " --group " + group
	case extra != "":
		return " --extra " + extra
	}
	return ""
}

func withPytest(lists map[string][]any) string {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		for _, item := range lists[name] {
			if requirement, _ := item.(string); strings.HasPrefix(requirement, "pytest") && plainName().MatchString(name) {
				return word(name)
			}
		}
	}
	return ""
}
