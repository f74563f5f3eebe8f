package repotest

import (
	"cmp"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

//go:embed repo-kinds.sh
var kindsScript string

// Kinds names every kind of repository that Build can make.
func Kinds() []string {
	return strings.Fields(regexp.MustCompile(`KINDS=\(([^)]*)\)`).FindStringSubmatch(kindsScript)[1])
}

// Build makes a repository of one kind, with uncommitted changes, and returns
// the project's folder. GIT_DEFAULT_HASH or GIT_DEFAULT_REF_FORMAT in env makes
// it in another format. The package's TestMain must be Main.
func Build(t testing.TB, kind string, env ...string) string {
	t.Helper()
	var complaint strings.Builder
	script := exec.CommandContext(t.Context(), "bash", "-c", kindsScript, "repo-kinds.sh", t.TempDir(), kind)
	script.Env, script.Stderr = append(os.Environ(), env...), &complaint
	out, err := script.Output()
	if err != nil {
		t.Fatalf("build a repository of the kind %s (this needs bash and git): %v\n%s", kind, err, &complaint)
	}
	dir, built := strings.CutPrefix(strings.TrimSpace(string(out)), kind+"\tok\t")
	if !built {
		stop := t.Fatalf
		if testing.Short() {
			stop = t.Skipf
		}
		stop("the kind %s needs git 2.45 or newer and git-lfs; put them on PATH, or run .ci/test, which installs them", kind)
	}
	return dir
}

// Main runs a package's tests with none of the machine's git settings, and with
// the git that .ci/test installed, if it had to. Repositories are made under
// AUTODEV_TEST_TMPFS, if that is set.
func Main(m *testing.M) {
	temp := cmp.Or(os.Getenv("AUTODEV_TEST_TMPFS"), os.TempDir())
	home, err := os.MkdirTemp(temp, "autodev-repo-home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	// Housekeeping would go on after a test has ended.
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[maintenance]\nauto = false\n"), 0o600); err != nil {
		panic(err)
	}
	env := map[string]string{
		"PATH": installedGit() + string(os.PathListSeparator) + os.Getenv("PATH"), "TMPDIR": temp,
		"HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1",
	}
	os.Clearenv()
	for name, value := range env {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func installedGit() string {
	dir, err := os.Getwd()
	if err != nil {
		panic(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(dir, ".cache", "git", "bin")
}
