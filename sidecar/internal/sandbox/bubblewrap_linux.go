package sandbox

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox/bridge"
)

// isolation gives the process its own network, processes and devices, over a root that it cannot write.
var isolation = []string{
	"--unshare-net", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
	"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
}

var bubblewrapGaps = []string{"A socket or a credential that appears after a turn has begun can be reached until that turn ends, unless it is in /tmp or /run."}

// bubblewrap returns the mechanism if it works on this machine, and else why not.
func bubblewrap() (Mechanism, error) {
	// The system's own comes first, as a folder on PATH may be one that an agent can write.
	program, err := proc.LookPath("bwrap", "", []string{"PATH=/usr/bin:" + os.Getenv("PATH")})
	if err != nil {
		return Mechanism{Fix: "install bubblewrap"}, errors.New("not installed")
	}
	if err := try(slices.Concat([]string{program}, isolation, []string{"/bin/sh", "-c", ""})); err != nil {
		fix := "allow bubblewrap its namespaces, which a container or a sysctl may forbid"
		if setting, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); strings.HasPrefix(string(setting), "1") {
			fix = "have root load AppArmor's profile bwrap-userns-restrict, from the package apparmor-profiles"
		}
		return Mechanism{Fix: fix}, err
	}
	return Mechanism{Gaps: bubblewrapGaps, confine: func(l *launch) error { return l.underBubblewrap(program) }}, nil
}

func (l *launch) underBubblewrap(program string) error {
	mounts, err := l.mounts()
	if err != nil {
		return err
	}
	if err := l.joinNetworks(); err != nil {
		return err
	}
	l.useProxy(proxyPort)
	l.setEnv("TMPDIR", "/tmp")
	// Were bubblewrap to end when asked, it would kill the program with no time to save its session.
	patient := []string{"/bin/sh", "-c", `trap '' TERM; exec "$@"`, "sh", program}
	l.spec.Argv = slices.Concat(patient, isolation, mounts, []string{"--chdir", l.startDir(), l.self, bridge.Command}, l.spec.Argv)
	return nil
}

// mounts lays out the files.
func (l *launch) mounts() (args []string, err error) {
	more, sockets := l.systemRules(), boundSockets()
	// bubblewrap cannot cover a socket that has gone, and has no way to pass over one.
	l.outdated = func() bool { return !slices.Equal(sockets, boundSockets()) }
	for _, path := range sockets {
		more = append(more, rule{path, hidden})
	}
	all := l.rules(more...)
	content := map[string][]byte{}
	for path, text := range l.Replace {
		content[Resolve(path)] = text
	}
	var seal []string
	var laid []mount
	for i, r := range all {
		info, err := os.Stat(r.path)
		switch {
		case err != nil: // It has just gone.
		case r.access == writable:
			laid = append(laid, mount{"--bind", r.path, r.path})
		case r.access == private && r.path == Resolve("/tmp"):
			laid = append(laid, mount{"--bind", l.temp, r.path})
		case r.access == private, r.access == hidden && info.IsDir() && content[r.path] != nil:
			laid = append(laid, mount{"--tmpfs", r.path})
		case r.access == hidden && info.IsDir():
			laid, seal = append(laid, mount{"--tmpfs", r.path}), append(seal, "--remount-ro", r.path)
		case r.access == hidden:
			standIn := filepath.Join(l.dir, rand.Text())
			if err := errors.Join(os.MkdirAll(l.dir, 0o700), os.WriteFile(standIn, content[r.path], 0o600)); err != nil {
				return nil, err
			}
			laid = append(laid, mount{"--ro-bind", standIn, r.path})
		default:
			laid = append(append(laid, pins(all[:i], r.path, laid)...), l.unchanging(r))
		}
	}
	args = slices.Concat(append(laid, l.covering(laid)...)...)
	var links []string
	for _, path := range l.needed() {
		links = linksTo(path, links)
	}
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil && all.at(link) <= private {
			args = append(args, "--symlink", target, link)
		}
	}
	return append(args, seal...), nil
}

// unchanging mounts a path that must stay as it is: itself, or a copy if the policy lends it.
func (l *launch) unchanging(r rule) mount {
	if r.access == protected && slices.Contains(l.Lend, r.path) {
		if lent := filepath.Join(l.dir, rand.Text()); copyFolder(lent, r.path) == nil {
			return mount{"--bind", lent, r.path}
		}
	}
	return mount{"--ro-bind", r.path, r.path}
}

// copyFolder leaves the copy empty if all that there is to copy is git's sample hooks, which nothing runs.
func copyFolder(to, from string) error {
	entries, err := os.ReadDir(from)
	if err == nil && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) != ".sample" }) {
		return os.MkdirAll(to, 0o777)
	}
	return os.CopyFS(to, os.DirFS(from))
}

// linksTo adds to seen each link that is followed on the way to path. One in a folder that is covered must be made again.
func linksTo(path string, seen []string) []string {
	if !filepath.IsAbs(path) || filepath.Dir(path) == path {
		return seen
	}
	seen = linksTo(filepath.Dir(path), seen)
	target, err := os.Readlink(path)
	if err != nil {
		return seen
	}
	dir := Resolve(filepath.Dir(path))
	if link := filepath.Join(dir, filepath.Base(path)); !slices.Contains(seen, link) {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return linksTo(filepath.Clean(target), append(seen, link))
	}
	return seen
}

// pins makes a mount of each writable folder above path, which could otherwise be renamed to put another in its place.
func pins(earlier rules, path string, mounted []mount) []mount {
	dir := filepath.Dir(path)
	if earlier.at(dir) != writable || slices.ContainsFunc(mounted, func(m mount) bool { return slices.Contains(m, dir) }) {
		return nil
	}
	return append(pins(earlier, dir, mounted), mount{"--bind", dir, dir})
}

// boundSockets lists the machine's sockets, to which a root that cannot be written still connects.
func boundSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix") // With none, those in /run and /tmp are still out of reach.
	for line := range strings.Lines(string(table)) {
		if _, path, found := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); found {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
