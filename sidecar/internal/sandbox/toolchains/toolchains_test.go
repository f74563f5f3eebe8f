//go:build unix

package toolchains

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
)

// newSite has the files in its home, where project/ is its checkout.
func newSite(t *testing.T, files map[string]string, env ...string) (site Site, home string) {
	t.Helper()
	home, all := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "$HOME", home))}
	}
	must(t, os.CopyFS(home, all))
	own := t.TempDir()
	return Site{Env: append(env, "HOME="+home, "GOENV="+home+"/goenv"), Dir: home + "/project", Caches: own + "/caches", Unshared: own + "/caches", Settings: own + "/settings"}, home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsLoseOnlyTheirCredentials(t *testing.T) {
	files, want := map[string]string{}, map[string]string{}
	for name, text := range map[string][2]string{
		".npmrc": {
			"registry=https://npm.test/\n//npm.test/:_authToken=dummy\n//b.test/:_authToken=${GIVEN}\n//c.test/:_authToken=${OTHER}\nalways-auth=true\ninit-author-url=https://blog.test\nhttps-proxy=http://localhost:3128\n",
			"registry=https://npm.test/\n//npm.test/:_authToken=\n//b.test/:_authToken=${GIVEN}\n//c.test/:_authToken=\nalways-auth=true\ninit-author-url=https://blog.test\nhttps-proxy=http://localhost:3128\n",
		},
		".yarnrc":      {"\"//npm.test/:_authToken\" \"dummy\"\n", "\"//npm.test/:_authToken\" \"\"\n"},
		".yarnrc.yml":  {"npmRegistryServer: \"http://localhost:4873\"\nnpmAuthToken: dummy\n", "npmRegistryServer: \"http://localhost:4873\"\nnpmAuthToken: \"\"\n"},
		".bunfig.toml": {`corp = { token = "dummy", url = "https://bun.test" }`, `corp = { token = "", url = "https://bun.test" }`},
		".pip/pip.conf": {
			"# index-url = https://old.test\nextra-index-url =\n  https://me:dummy@pip.test/\n  https://pip2.test\nproxy = http://localhost:3128\n",
			"# index-url = https://old.test\nextra-index-url =\n  https://pip.test/\n  https://pip2.test\n\n",
		},
		".m2/settings.xml": {
			`<settings xmlns="http://maven.test/a http://maven.test/b"><servers><password>dummy</password></servers><gpg.passphrase>dummy</gpg.passphrase><arg>-Dtoken=dummy</arg><url>https://mvn.test</url>`,
			`<settings xmlns="http://maven.test/a http://maven.test/b"><arg>-Dtoken=</arg><url>https://mvn.test</url>`,
		},
		".gradle/gradle.properties": {"signingKey=dummy\\\n dummy\ncorpPassword=dummy\norg.gradle.caching=true\n", "signingKey=\ncorpPassword=\norg.gradle.caching=true\n"},
		".cargo/config.toml":        {"registry = \"sparse+https://cargo.test/\"\ntoken = \"dummy\"\n", "registry = \"sparse+https://cargo.test/\"\ntoken = \"\"\n"},
		".config/git/config":        {`helper = "!f() { echo password=dummy; }; f"`, `helper = "!f() { echo password="`},
		"goenv":                     {"GOPROXY=https://me:dummy@go.test,direct\nGOFLAGS=-mod=mod\n", "GOPROXY=https://go.test,direct\nGOFLAGS=-mod=mod\n"},
		"work.inc":                  {"[http]\nextraHeader = Authorization: dummy\n[user]\nname = Me\n", "[http]\nextraHeader = \n[user]\nname = Me\n"},
	} {
		files[name], want[name] = text[0], text[1]
	}
	files[".gitconfig"], files["project/.npmrc"] = "[include]\npath = work.inc\n", "registry=https://agents-choice.test"
	site, home := newSite(t, files, "PIP_INDEX_URL=https://me:dummy@env.test/", "HTTPS_PROXY=http://localhost:3128")
	site.Allowed.Env = []string{"GIVEN"}
	policy := site.Policy()
	for name, text := range want {
		equal(t, string(policy.Replace[filepath.Join(home, name)]), text)
	}
	mirrors := slices.DeleteFunc(slices.Sorted(slices.Values(policy.Hosts)), func(host string) bool { return !strings.HasSuffix(host, ".test") })
	equal(t, mirrors, strings.Fields("bun.test cargo.test env.test go.test mvn.test npm.test pip.test pip2.test"))
	equal(t, policy.Ports, []int{4873})
	equal(t, strings.Contains(strings.Join(policy.SetEnv, " "), "dummy"), false)

	get := func(name string) string { return proc.Getenv(policy.SetEnv, name) }
	equal(t, get("PIP_INDEX_URL"), "https://env.test/")
	equal(t, get("GOPROXY"), "https://go.test|file://"+home+"/go/pkg/mod/cache/download,direct")
	equal(t, get("GOFLAGS"), "-mod=mod -modcacherw")
	equal(t, readText(get("npm_config_userconfig")), want[".npmrc"])
	equal(t, readText(get("GRADLE_USER_HOME")+"/gradle.properties"), want[".gradle/gradle.properties"])
	equal(t, readText(includedPath().FindStringSubmatch(readText(get("GIT_CONFIG_GLOBAL")))[1]), want["work.inc"])

	site.Allowed.Read = []string{home + "/.npmrc"}
	policy = site.Policy()
	equal(t, policy.Replace[home+"/.npmrc"], nil)
	equal(t, get("npm_config_userconfig"), "")
}

func TestCachesAreTheProjectsOwnAndStartWarm(t *testing.T) {
	warm := map[string]string{
		"go/pkg/mod/cache/download/corp.test/!lib/@v/v1.0.0.zip": "go/pkg/mod/cache/download/corp.test/!lib/@v/v1.0.0.zip",
		".npm/_cacache/content-v2/sha512/61/62/6364":             "npm/_cacache/content-v2/sha512/61/62/6364",
		".cargo/registry/cache/r/itoa-1.0.0.crate":               "cargo/registry/cache/r/itoa-1.0.0.crate",
		".cargo/registry/index/r/config.json":                    "cargo/registry/index/r/config.json",
		".cargo/registry/index/r/.cache/it/oa/itoa":              "cargo/registry/index/r/.cache/it/oa/itoa",
		".cache/ms-playwright/chromium-1/chrome":                 "xdg/ms-playwright/chromium-1/chrome",
		".m2/repository/junit/junit.jar":                         "maven/repository/junit/junit.jar",
	}
	files := map[string]string{
		"project/go.mod": "", "project/pom.xml": "", "private.zip": "dummy",
		"project/api/go.sum":        "corp.test/Lib v1.0.0 h1:x\n../../../../.. ../private h1:x\n",
		"project/package-lock.json": `"integrity": "sha512-YWJjZA=="`,
		"project/Cargo.lock":        "[[package]]\nname = \"itoa\"\nversion = \"1.0.0\"\n",
	}
	for theirs := range warm {
		files[theirs] = "warm"
	}
	site, home := newSite(t, files)
	policy := site.Policy()
	equal(t, policy.Write, []string{site.Caches})
	equal(t, policy.Hosts[:len(protocol.PublicRegistries())], protocol.PublicRegistries())
	for _, own := range warm {
		equal(t, readText(filepath.Join(site.Caches, own)), "warm")
	}
	equal(t, readText(site.Caches+"/private.zip"), "")

	// A link that an agent leaves in a cache leads no write out of it.
	outside := t.TempDir()
	must(t, os.RemoveAll(site.Caches+"/npm"))
	must(t, os.Symlink(outside, site.Caches+"/npm"))
	site.Policy()
	written, err := os.ReadDir(outside)
	must(t, err)
	equal(t, len(written), 0)

	site.Allowed.Write = []string{home + "/.npm"}
	equal(t, proc.Getenv(site.Policy().SetEnv, "npm_config_cache"), home+"/.npm")
}
