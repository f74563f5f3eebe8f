package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/generated"
)

// maxScriptBytes is more than any script or setting that names a path has.
const maxScriptBytes = 1 << 20

var (
	// pathFiles are where installers and users write absolute paths: editable installs, for one.
	pathFiles     = []string{".env*", "*.env", "pyvenv.cfg", "*.pth", "*.egg-link", "__editable__*.py", "_*editable*.py", "direct_url.json", ".modules.yaml"}
	scriptFolders = []string{"bin", ".bin", "Scripts"}
	// pathVariables are set by activating an environment.
	pathVariables = []string{"PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH", "NODE_PATH", "GEM_HOME", "GEM_PATH", "BUNDLE_GEMFILE"}
)

// relocation turns paths in one checkout into those of another, so that a workspace
// runs its own code and not the original's.
type relocation struct{ from, to string }

// path reports false for a path outside from.
func (m relocation) path(original string) (string, bool) {
	name, err := filepath.Rel(m.from, original)
	return filepath.Join(m.to, name), err == nil && filepath.IsLocal(name)
}

func (m relocation) link(name string) error {
	original, link := filepath.Join(m.from, name), filepath.Join(m.to, name)
	target, err := os.Readlink(original)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(original), target)
	}
	if moved, inside := m.path(target); inside {
		target, _ = filepath.Rel(filepath.Dir(link), moved) // both are absolute
	}
	return os.Symlink(target, link)
}

func mayNamePaths(name string, f file) bool {
	return f.info.Size() <= maxScriptBytes && (generated.IsNamed(name, pathFiles) || generated.IsNamed(path.Dir(name), scriptFolders))
}

func (m relocation) text(name string, perm fs.FileMode) error {
	content, err := os.ReadFile(filepath.Join(m.from, name))
	if err != nil {
		return err
	}
	if bytes.Contains(content, []byte(m.from)) && !bytes.Contains(content, []byte{0}) {
		// /code/app is no part of /code/app-old, or of /srv/code/app.
		whole := regexp.MustCompile(`[\w.-]*` + regexp.QuoteMeta(m.from) + `[\w.-]*`)
		content = whole.ReplaceAllFunc(content, func(found []byte) []byte {
			if string(found) == m.from {
				return []byte(m.to)
			}
			return found
		})
	}
	return os.WriteFile(filepath.Join(m.to, name), content, perm)
}

// Environ is env for a command that runs in dir. If that is in a workspace, an
// environment that the user had activated in their checkout gives way to its copy.
func Environ(env []string, dir string) []string {
	m, ok := relocationOf(dir)
	if !ok {
		return env
	}
	if first, ok := relocationOf(m.from); ok { // a copy of a workspace
		m.from = first.from
	}
	env = slices.Clone(env)
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(pathVariables, strings.ToUpper(name)) {
			continue
		}
		paths := strings.Split(value, string(os.PathListSeparator))
		for j, original := range paths {
			if moved, inside := m.path(original); inside && disk.Exists(moved) {
				paths[j] = moved
			}
		}
		env[i] = name + "=" + strings.Join(paths, string(os.PathListSeparator))
	}
	return withOwnSource(env, dir)
}

// withOwnSource puts a Python project's code before an editable install in an
// environment outside the checkout, which no copy can redirect.
func withOwnSource(env []string, dir string) []string {
	source := filepath.Join(dir, "src")
	if packages, _ := fs.Glob(os.DirFS(source), "*/__init__.py"); len(packages) == 0 || !holdsAny(dir, []string{"pyproject.toml", "setup.py"}) {
		return env
	}
	const variable = "PYTHONPATH="
	i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, variable) })
	if i < 0 {
		return append(env, variable+source)
	}
	env[i] += string(os.PathListSeparator) + source
	return env
}

// relocationOf finds the workspace that dir is in.
func relocationOf(dir string) (relocation, bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if r, _ := readRecord(dir); r.From != "" && r.Local != nil { // any other file of that name is no record
			return relocation{r.From, dir}, true
		}
	}
	return relocation{}, false
}
