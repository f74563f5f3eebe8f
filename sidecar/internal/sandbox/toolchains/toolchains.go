// Package toolchains is the part of a policy that lets build tools work in the sandbox:
// their registries, their settings less the credentials, and caches of the project's own.
//
// Only the user's variables and files widen the policy, never the project's, which an
// agent can write. It starts no process, and what it cannot prepare a tool fetches itself.
package toolchains

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// Site is where the tools run.
type Site struct {
	// Env is the user's whole environment, and Dir the project's folder in a checkout.
	Env []string
	Dir string
	// Caches is the project's own folder for them. Unshared, which is that or is inside
	// it, is for a tool that cannot share a cache with another sandbox at the same time.
	Caches, Unshared string
	// Settings is a folder for files that the tools may only read.
	Settings string
	// Allowed has absolute paths. A cache or a credential that it names is used as it is.
	Allowed protocol.Sandbox
}

// builder gathers the policy for a site.
type builder struct {
	Site
	policy sandbox.Policy
	// goEnv is what `go env -w` has set.
	goEnv []string
	// files has the paths of the project's files near its top, by name.
	files map[string][]string
	// caches keeps a link that an agent has made there from leading a write elsewhere.
	caches *os.Root
}

// Policy prepares the site's folders, and returns what the tools need there.
func (s Site) Policy() sandbox.Policy {
	b := &builder{Site: s, files: filesNearTop(s.Dir)}
	b.policy = sandbox.Policy{Replace: map[string][]byte{}}
	b.policy.Hosts, b.policy.Write, b.policy.Read = protocol.PublicRegistries(), []string{s.Caches}, []string{s.Settings}
	b.goEnv = strings.Split(readText(b.goEnvFile()), "\n")
	b.allowMirrorVariables()
	b.cleanSettings()
	b.prepareGit()
	path := slices.Concat(b.gitStandIn(), filepath.SplitList(b.get("PATH")), []string{filepath.Join(s.Caches, "go", "bin"), filepath.Join(s.Caches, "cargo", "bin")})
	b.set("PATH", strings.Join(path, string(filepath.ListSeparator)))
	_ = os.MkdirAll(s.Caches, 0o700) // Without it, each tool says what it cannot write.
	if root, err := os.OpenRoot(s.Caches); err == nil {
		defer root.Close()
		b.caches = root
		b.useOwnCaches()
	}
	return b.policy
}

// get is a variable of the user's, which npm and others take in either case.
func (b *builder) get(name string) string {
	return cmp.Or(proc.Getenv(b.Env, name), proc.Getenv(b.Env, strings.ToUpper(name)), proc.Getenv(b.goEnv, name))
}

func (b *builder) set(name, value string) {
	b.policy.SetEnv = append(b.policy.SetEnv, name+"="+value)
	if upper := strings.ToUpper(name); upper != name && proc.Getenv(b.Env, upper) != "" {
		b.set(upper, value)
	}
}

// extend adds to a variable that holds options. If the user's hold a secret, they stay out.
func (b *builder) extend(name, options string) {
	before := b.get(name)
	if b.withholds(name, before) {
		before = ""
	}
	b.set(name, strings.TrimSpace(before+" "+options))
}

// at is the path that a variable holds, or else its default.
func (b *builder) at(variable string, fallback ...string) string {
	if set := b.get(variable); filepath.IsAbs(set) {
		return set
	}
	return filepath.Join(fallback...)
}

func (b *builder) inHome(name string) string { return filepath.Join(proc.Home(b.Env), name) }

func (b *builder) inConfig(name string) string {
	return filepath.Join(b.at("XDG_CONFIG_HOME", b.inHome(".config")), name)
}

// native is a path in one of the folders that macOS has in its own place.
func (b *builder) native(onMac, elsewhere string) string {
	if runtime.GOOS == "darwin" {
		return b.inHome("Library/" + onMac)
	}
	return elsewhere
}

func (b *builder) goEnvFile() string {
	return b.at("GOENV", b.native("Application Support/go/env", b.inConfig("go/env")))
}

func (b *builder) allowsVariable(name string) bool {
	return slices.ContainsFunc(b.Allowed.Env, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

func (b *builder) allowsFile(path string) bool {
	return slices.Contains(b.Allowed.Read, path) || within(b.Allowed.Write, path)
}

func within(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return sandbox.Holds(dir, path)
	})
}

// readText is empty for all but a plain file of a sane size. With no home, a path is relative, and could lead into the project.
func readText(path string) string {
	const maxBytes = 16 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes || !filepath.IsAbs(path) {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// filesNearTop looks at so few folders, the nearest first, that a launch does not wait for it.
func filesNearTop(top string) map[string][]string {
	const maxFolders = 64
	files, folders := map[string][]string{}, []string{top}
	for i := 0; i < min(len(folders), maxFolders); i++ {
		entries, _ := os.ReadDir(folders[i])
		for _, entry := range entries {
			name := entry.Name()
			if !entry.IsDir() {
				files[name] = append(files[name], filepath.Join(folders[i], name))
			} else if name[0] != '.' && !slices.Contains([]string{"node_modules", "vendor", "target", "testdata", "venv"}, name) {
				folders = append(folders, filepath.Join(folders[i], name))
			}
		}
	}
	return files
}

func (b *builder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(b.files[name]) > 0 })
}
