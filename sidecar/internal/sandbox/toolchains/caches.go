package toolchains

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

// useOwnCaches points each tool away from the user's caches, since what is in those later runs outside the sandbox.
func (b *builder) useOwnCaches() {
	cache := b.move("XDG_CACHE_HOME", "xdg", b.inHome(".cache"))
	// Tools look here for what they have downloaded.
	cache.link("ms-playwright*/*", "Cypress/*", "electron/*", "node-gyp/*", "prisma/*/*", "huggingface/hub/*", "torch/hub/*/*", "whisper/*")
	inCache := func(name string) string { return filepath.Join(cache.theirs, name) }
	native := func(name string) string { return b.native("Caches/"+name, inCache(name)) }

	b.goCaches(native)
	b.nodeCaches(cache, native)
	b.pythonCaches(inCache, native)
	b.cargoCaches()
	b.javaCaches()
	// Its list of the hooks that are installed leads to the user's, whose sources are out of reach.
	b.move("PRE_COMMIT_HOME", "pre-commit", inCache("pre-commit")).copy("db.db")
	for variable, name := range map[string]string{"CCACHE_DIR": "ccache", "SCCACHE_DIR": "sccache", "DENO_DIR": "deno"} {
		b.move(variable, name, native(name))
	}
}

// move sets the variable that places a cache, which by default is at fallback.
func (b *builder) move(variable, name, fallback string) cache {
	c := cache{root: b.caches, name: name, theirs: b.at(variable, fallback)}
	if within(b.Allowed.Write, c.theirs) || b.get(variable) != "" && within([]string{b.Dir}, c.theirs) {
		c.root = nil
	}
	b.set(variable, c.path())
	return c
}

// moveIfSet is for a variable with no default outside the checkout or the other caches.
func (b *builder) moveIfSet(variable, name string) {
	if b.at(variable) != "" {
		b.move(variable, name, "")
	}
}

var lastResort = text.Pattern(`(^|[,|])(direct|off)\b.*|$`)

func (b *builder) goCaches(native func(string) string) {
	builds := b.move("GOCACHE", "go-build", native("go-build"))
	b.move("GOLANGCI_LINT_CACHE", "golangci-lint", native("golangci-lint"))
	b.moveIfSet("GOBIN", "go/bin")
	b.moveIfSet("GOTMPDIR", ".")
	path := b.move("GOPATH", "go", b.inHome("go"))
	path.theirs = filepath.SplitList(path.theirs)[0]
	path.link("bin/*")
	modules := b.move("GOMODCACHE", "go/pkg/mod", filepath.Join(path.theirs, "pkg", "mod"))
	if modules.root == nil {
		return
	}
	b.extend("GOFLAGS", "-modcacherw") // Else the user could not delete the folder.
	if b.has("go.mod") {
		builds.seed()
		modules.copy(b.lockedIn("go.sum", goModules)...)
		modules.in("cache/download/sumdb").seed()
		path.in("pkg/sumdb").seed()
	}
	// The user's cache comes after their proxies, as it would give an old version as the latest.
	proxies := cmp.Or(b.get("GOPROXY"), "https://proxy.golang.org,direct")
	if !b.allowsVariable("GOPROXY") {
		proxies = withoutLogins(proxies)
	}
	theirs := url.URL{Scheme: "file", Path: filepath.Join(modules.theirs, "cache", "download")}
	last := lastResort().FindStringIndex(proxies)[0]
	b.set("GOPROXY", strings.Trim(proxies[:last]+"|"+theirs.String()+","+strings.TrimLeft(proxies[last:], ",|"), ",|"))
}

func (b *builder) nodeCaches(xdg cache, native func(string) string) {
	b.set("NODE_USE_ENV_PROXY", "1") // for Corepack, and install scripts that fetch
	b.move("npm_config_cache", "npm", b.inHome(".npm")).copy(b.lockedIn("package-lock.json", npmPackages)...)
	corepack := b.move("COREPACK_HOME", "corepack", filepath.Join(xdg.theirs, "node", "corepack"))
	corepack.link("v1/*/*")
	corepack.copy("lastKnownGood.json")

	b.moveIfSet("YARN_CACHE_FOLDER", "xdg/yarn")
	yarn := b.move("YARN_GLOBAL_FOLDER", "yarn", b.inHome(".yarn/berry"))
	if b.has("yarn.lock") {
		yarn.seed()
		cache{root: xdg.root, name: "xdg/yarn", theirs: b.at("YARN_CACHE_FOLDER", b.native("Caches/Yarn", native("yarn")))}.seed()
	}
	bun := b.move("BUN_INSTALL_CACHE_DIR", "bun", filepath.Join(b.at("BUN_INSTALL", b.inHome(".bun")), "install", "cache"))
	if b.has("bun.lock", "bun.lockb") {
		bun.seed()
	}
	// npm warns of these, so they are set only where pnpm may be used.
	if _, err := proc.LookPath("pnpm", "", b.Env); b.has("pnpm-lock.yaml") || err == nil && !b.has("package-lock.json", "yarn.lock") {
		home := b.at("PNPM_HOME", b.native("pnpm", filepath.Join(b.at("XDG_DATA_HOME", b.inHome(".local/share")), "pnpm")))
		store := b.move("npm_config_store_dir", "pnpm", filepath.Join(home, "store"))
		b.set("pnpm_config_store_dir", store.path())
		for _, prefix := range []string{"npm", "pnpm"} {
			b.set(prefix+"_config_confirm_modules_purge", "false") // It installs afresh from another store, and nobody is there to agree.
		}
		if b.has("pnpm-lock.yaml") {
			store.seed()
		}
	}
}

func (b *builder) pythonCaches(inCache, native func(string) string) {
	pip, uv := b.move("PIP_CACHE_DIR", "pip", native("pip")), b.move("UV_CACHE_DIR", "uv", inCache("uv"))
	b.set("UV_LINK_MODE", "copy")
	b.move("UV_TOOL_DIR", "uv-tools", b.inHome(".local/share/uv/tools"))
	b.move("VIRTUALENV_OVERRIDE_APP_DATA", "virtualenv", b.inHome(".local/share/virtualenv"))
	if b.has("uv.lock") {
		uv.seed()
	} else if b.has("requirements.txt", "pyproject.toml", "setup.py") {
		pip.seed()
	}
	poetry := b.move("POETRY_CACHE_DIR", "poetry", native("pypoetry"))
	environments := b.move("POETRY_VIRTUALENVS_PATH", "poetry/virtualenvs", filepath.Join(poetry.theirs, "virtualenvs"))
	for _, lock := range b.files["poetry.lock"] {
		poetry.in("artifacts").seed()
		// Poetry names a project's environment after its folder.
		sum := sha256.Sum256([]byte(filepath.Dir(lock)))
		for _, name := range environments.matches("*-" + base64.URLEncoding.EncodeToString(sum[:])[:8] + "-py*") {
			if !environments.in(name).seed() {
				environments.link(name)
			}
		}
	}
}

func (b *builder) cargoCaches() {
	b.moveIfSet("CARGO_TARGET_DIR", "cargo-target")
	cargo := b.move("CARGO_HOME", "cargo", b.inHome(".cargo"))
	for _, name := range []string{"config", "config.toml"} {
		// Cargo reads those of the folders above it anyway, and would take each list twice.
		if settings := b.settingsIn(cargo, name); filepath.Base(cargo.theirs) != ".cargo" || !within([]string{filepath.Dir(cargo.theirs)}, b.Dir) {
			cargo.point(name, settings)
		}
	}
	for _, name := range []string{"credentials", "credentials.toml"} {
		if file := filepath.Join(cargo.theirs, name); b.allowsFile(file) {
			cargo.point(name, file)
		} else {
			cargo.point(name, "")
			b.policy.Hide = append(b.policy.Hide, file)
		}
	}
	if !b.has("Cargo.lock") {
		return
	}
	cargo.in("git").seed()
	for _, settings := range cargo.matches("registry/index/*/config.json") {
		registry := filepath.Base(filepath.Dir(settings))
		cargo.copy(append(b.lockedIn("Cargo.lock", func(lock string) []string { return crates(lock, registry) }), settings)...)
	}
}

var localRepository = text.Pattern(`<localRepository>\s*(.*?)\s*<`)

func (b *builder) javaCaches() {
	maven := b.move("MAVEN_USER_HOME", "maven", b.inHome(".m2"))
	maven.link("wrapper/dists/*/*")
	repository := maven.in("repository")
	if set := localRepository().FindStringSubmatch(comment().ReplaceAllString(readText(b.inHome(".m2/settings.xml")), "")); set != nil {
		repository.theirs = strings.ReplaceAll(set[1], "${user.home}", proc.Home(b.Env))
	}
	if maven.root != nil && !within(b.Allowed.Write, repository.theirs) {
		b.extend("JAVA_TOOL_OPTIONS", fmt.Sprintf(`"-Dmaven.repo.local=%s" "-Dmaven.repo.local.tail=%s"`, repository.path(), repository.theirs))
		if b.has("pom.xml") {
			repository.seed() // Maven reads a tail only from 3.9 on.
		}
	}

	// Gradle asks over loopback for a lock that another holds, and each sandbox has its own loopback.
	unshared, _ := filepath.Rel(b.Caches, b.Unshared)
	gradle := b.move("GRADLE_USER_HOME", filepath.Join(unshared, "gradle"), b.inHome(".gradle"))
	gradle.link("wrapper/dists/*/*/*", "jdks/*")
	for _, name := range append(gradle.matches("init.d/*", "init.gradle*"), "gradle.properties") {
		gradle.point(name, b.settingsIn(gradle, name))
	}
	if gradle.root != nil && b.get("GRADLE_RO_DEP_CACHE") == "" && len(gradle.matches("caches/modules-2")) > 0 {
		b.set("GRADLE_RO_DEP_CACHE", filepath.Join(gradle.theirs, "caches"))
	}
}

// settingsIn is a path at which the sandbox has a file of the user's cache, or "" if there is none.
func (b *builder) settingsIn(c cache, name string) string {
	path := filepath.Join(c.theirs, name)
	if before, after := b.clean(path); before == "" {
		return ""
	} else if before != after {
		return b.keep(filepath.Base(name), after, 0o400)
	}
	return path
}
