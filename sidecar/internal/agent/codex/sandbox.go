package codex

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/sandbox"
)

// The access that a permission profile gives to a path. The longest path wins.
const (
	read  = "read"
	write = "write"
	deny  = "deny"
)

// checkOwnSandbox fails for the one sandbox of Codex's that takes neither a denied path nor
// several writable folders. It would refuse each command, and the turn would pass for a silent one.
func (c config) checkOwnSandbox(goos string) error {
	if goos != "windows" || c.Windows.Sandbox != "unelevated" {
		return nil
	}
	return &agent.Failure{Kind: agent.Unusable, Message: `Codex's unelevated sandbox cannot enforce AutoDev's rules; ` +
		`set sandbox = "elevated" under [windows] in its config.toml and start codex once, or use WSL 2`}
}

// filesystemRules lets an agent read anything, and write to temp folders, to tool caches and to its own folder.
func filesystemRules(turn agent.Turn, user setup) map[string]string {
	rules := map[string]string{}
	set := func(access string, paths ...string) {
		for _, path := range paths {
			// A read rule for a missing path can stop the sandbox from starting.
			if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
				rules[sandbox.Resolve(path)] = access
			}
		}
	}
	// These matter when they lie inside a folder that is writable.
	set(read, proc.Home(turn.Env), user.codexHome, proc.Getenv(turn.Env, protocol.EnvRunDir), checkoutRoot(turn.Dir))
	set(read, turn.ReadDirs...)

	project := append([]string{turn.Dir}, turn.GitDirs...)
	scratch := slices.Concat(tempDirs(turn.Env), cacheDirs(turn.Env))
	for _, dir := range slices.Concat(scratch, user.config.WorkspaceWrite.WritableRoots) {
		if !slices.ContainsFunc(project, func(root string) bool { return agent.Holds(root, dir) }) {
			set(write, dir)
		}
	}
	set(write, project...)
	// Sessions share scratch and git folders, so placeholders are kept to where settings are read from.
	settings := append([]string{turn.Dir, checkoutRoot(turn.Dir), proc.Home(turn.Env)}, user.config.WorkspaceWrite.WritableRoots...)
	for _, dir := range slices.Concat(scratch, turn.GitDirs) {
		dir = sandbox.Resolve(dir)
		if rules[dir] == write && !slices.ContainsFunc(settings, func(other string) bool { return sandbox.Resolve(other) == dir }) {
			waivePlaceholders(rules, dir)
		}
	}
	return rules
}

// permissionProfile puts rules in Codex's terms, with the network open.
func permissionProfile(rules map[string]string, user setup) object {
	filesystem := object{
		":root": read,
		// Codex runs a command outside the sandbox if an allow rule of the user's
		// matches it, unless some path is denied. This pattern hides nothing.
		filepath.Join(user.codexHome, "no-such-folder", "*"): deny,
	}
	for path, access := range rules {
		// In the short form, a path with [ or * in it would be read as a pattern.
		filesystem[path] = object{".": access}
	}
	keepDenials(filesystem, user.config)
	return object{"filesystem": filesystem, "network": object{"enabled": true}}
}

// keepDenials copies the denied paths of the user's own profile, and of those it extends.
func keepDenials(filesystem object, user config) {
	name := user.DefaultPermissions
	for range len(user.Permissions) {
		profile := user.Permissions[name]
		mergeDenials(filesystem, profile.Filesystem)
		name = profile.Extends
	}
}

func mergeDenials(into, from object) {
	for path, rule := range from {
		switch rule := rule.(type) {
		case float64: // glob_scan_max_depth
			into[path] = int(rule)
		case string:
			if rule == deny {
				into[path] = deny
			}
		case object:
			below := object{}
			existing, _ := into[path].(object)
			maps.Copy(below, existing)
			if mergeDenials(below, rule); len(below) > 0 && into[path] != deny {
				into[path] = below
			}
		}
	}
}

// checkoutRoot is the nearest folder at or above dir that holds a real .git, or else dir.
func checkoutRoot(dir string) string {
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		git := filepath.Join(root, ".git")
		if disk.Exists(git) && !isEmptyDir(git) {
			return root
		}
	}
	return dir
}

func tempDirs(env []string) []string {
	if runtime.GOOS == "windows" {
		return []string{proc.Getenv(env, "TEMP"), proc.Getenv(env, "TMP")}
	}
	return []string{"/tmp", proc.Getenv(env, "TMPDIR")}
}
