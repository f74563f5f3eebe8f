package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"autodev/sidecar/internal/proc"
)

// cacheDirs returns the folders outside a checkout that usual builds write to. It makes
// those that an installed tool would make, since the sandbox can open only what exists.
func cacheDirs(env []string) []string {
	home := proc.Home(env)
	// at is the folder that a variable names, or else its default.
	at := func(variable string, fallback ...string) string {
		return cmp.Or(proc.Getenv(env, variable), filepath.Join(fallback...))
	}
	userCache, userData := at("XDG_CACHE_HOME", home, ".cache"), at("XDG_DATA_HOME", home, ".local", "share")
	systemCache, goCache, npmCache := userCache, filepath.Join(userCache, "go-build"), filepath.Join(home, ".npm")
	switch runtime.GOOS {
	case "darwin":
		systemCache, userData = filepath.Join(home, "Library", "Caches"), filepath.Join(home, "Library")
		goCache = filepath.Join(systemCache, "go-build")
	case "windows":
		userData = proc.Getenv(env, "LOCALAPPDATA")
		goCache, npmCache = filepath.Join(userData, "go-build"), filepath.Join(userData, "npm-cache")
	}
	goPath := filepath.SplitList(at("GOPATH", home, "go"))[0]
	cargoHome := at("CARGO_HOME", home, ".cargo")

	var dirs []string
	for _, cache := range []struct{ tool, dir string }{
		{"", userCache},
		{"", systemCache},
		{"go", at("GOCACHE", goCache)},
		{"go", filepath.Join(goPath, "pkg")},
		{"go", proc.Getenv(env, "GOMODCACHE")},
		{"npm", at("npm_config_cache", at("NPM_CONFIG_CACHE", npmCache))},
		{"pnpm", filepath.Join(at("PNPM_HOME", userData, "pnpm"), "store")},
		{"yarn", at("YARN_CACHE_FOLDER", home, ".yarn", "berry")},
		{"bun", at("BUN_INSTALL_CACHE_DIR", home, ".bun", "install", "cache")},
		{"pip", proc.Getenv(env, "PIP_CACHE_DIR")},
		{"uv", proc.Getenv(env, "UV_CACHE_DIR")},
		{"cargo", filepath.Join(cargoHome, "registry")},
		{"cargo", filepath.Join(cargoHome, "git")},
		{"cargo", proc.Getenv(env, "CARGO_TARGET_DIR")},
		{"java", filepath.Join(home, ".m2", "repository")},
		{"java", at("GRADLE_USER_HOME", home, ".gradle")},
		{"dotnet", at("NUGET_PACKAGES", home, ".nuget", "packages")},
	} {
		if !filepath.IsAbs(cache.dir) {
			continue
		}
		if _, err := proc.LookPath(cache.tool, "", env); cache.tool == "" || err == nil {
			_ = os.MkdirAll(cache.dir, 0o700) // A cache that cannot be made stays closed.
		}
		dirs = append(dirs, cache.dir)
	}
	return dirs
}
