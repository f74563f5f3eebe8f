package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"autodev/sidecar/internal/proc"
)

// systemPaths are, or may lead to, what programs need of /run.
var systemPaths = []string{"/etc/resolv.conf", "/etc/hosts", "/run/current-system", "/run/opengl-driver", "/run/media"}

// needed lists the paths that must work wherever they lead.
func (l *launch) needed() []string {
	paths := slices.Concat(systemPaths, l.Read, l.Write, l.Sockets, filepath.SplitList(proc.Getenv(l.spec.Env, "PATH")),
		[]string{l.self, l.spec.Argv[0], l.spec.Dir, proc.Home(l.spec.Env)})
	for i, path := range paths {
		paths[i] = filepath.Clean(path)
	}
	return paths
}

// systemRules keep the process from the folders that hold the user's sockets, but for what it needs of them.
func (l *launch) systemRules() []rule {
	all := append(l.replaced(), rule{"/tmp", private}, rule{"/var/tmp", private}, rule{"/run", private})
	for _, path := range l.needed() {
		if slices.ContainsFunc(l.Write, func(dir string) bool { return dir != path && Holds(dir, path) }) {
			continue // The process could have made it a link, to be given whatever that leads to.
		}
		// A project, a home or a program may itself be kept in a temp folder.
		resolved := Resolve(path)
		for _, temp := range []string{"/tmp/", "/var/tmp/"} {
			if inside, ok := strings.CutPrefix(resolved, temp); ok {
				top, _, _ := strings.Cut(inside, "/")
				all = append(all, rule{temp + top, readable})
			}
		}
	}
	for _, path := range slices.Concat(systemPaths, filepath.SplitList(proc.Getenv(l.spec.Env, "PATH")), []string{l.self, l.spec.Argv[0]}) {
		// As it is named, so that the rules pass over a link that the process could have made.
		if strings.HasPrefix(Resolve(path), "/run/") {
			all = append(all, rule{filepath.Clean(path), readable})
		}
	}
	return all
}

// adoptOrphans keeps every descendant in the caller's tree, even one whose parent has gone.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// listeningPorts lists the TCP ports of the machine's servers.
func listeningPorts() (ports []int, err error) {
	table, err := os.ReadFile("/proc/net/tcp")
	table6, _ := os.ReadFile("/proc/net/tcp6") // There may be no IPv6.
	for line := range strings.Lines(string(table) + string(table6)) {
		const local, state, listening = 1, 3, "0A"
		if fields := strings.Fields(line); len(fields) > state && fields[state] == listening {
			_, hex, _ := strings.Cut(fields[local], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			ports = append(ports, int(port))
		}
	}
	return ports, err
}
