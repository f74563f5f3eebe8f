package scripts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/engine/scripts"
)

func TestAnActionRunsWhatItAndItsScriptsName(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"Makefile": "release: main.go\n\t$(ROOT)/ci/ship.sh", "main.go": "", "ci/ship.sh": ". ./lib", "ci/lib": "", "notes.md": "ci/ship.sh",
		"package.json": `{"main": "index.js", "scripts": {"prepack": "node build.js"}}`, "index.js": "", "build.js": "", "my script.sh": "",
		".husky/_/pre-push": "", ".husky/pre-push": "npm test", ".husky/pre-commit": "make", "sub/Makefile": "", "sub/.git/config": "",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	const hooks = ".husky/_/pre-push .husky/pre-push package.json build.js"
	for line, want := range map[string]string{
		"make release":                      "Makefile ci/ship.sh ci/lib",
		"npm publish":                       "package.json build.js",
		"git push origin main":              hooks,
		"cd sub && git push":                "sub/.git/config " + hooks,
		"cd sub && make":                    "Makefile ci/ship.sh ci/lib sub/Makefile",
		`sh "my script.sh"`:                 "my script.sh",
		"gh pr create --body-file notes.md": "notes.md(data)",
	} {
		var got []string
		for _, file := range scripts.Of(line, scripts.Place{Dir: dir, Hooks: filepath.Join(dir, ".husky", "_"), Env: []string{}}) {
			got = append(got, filepath.ToSlash(file.Path[len(dir)+1:])+map[bool]string{false: "(data)"}[file.Runs])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
