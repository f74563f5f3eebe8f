package sandbox

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Only macOS uses this file; it is built everywhere so that it is tested everywhere.

//go:embed seatbelt.sbpl
var seatbeltBase string

// seatbeltCommand is sandbox-exec with a profile, to be followed by a program. Every
// path is a parameter, so that no name can be read as part of the profile.
func seatbeltCommand(all rules, sockets []string, closedPorts []int, usersTemp string) []string {
	var profile strings.Builder
	var paths []string
	say := func(format, about string) {
		if !slices.Contains(paths, about) {
			paths = append(paths, about)
		}
		fmt.Fprintf(&profile, format+"\n", fmt.Sprintf(`(param "P%d")`, slices.Index(paths, about)))
	}
	const connect = "(allow network-outbound (remote unix-socket (subpath %s)))"
	profile.WriteString(seatbeltBase)
	for _, port := range closedPorts {
		fmt.Fprintf(&profile, "(deny network-outbound (remote tcp \"localhost:%d\"))\n", port)
	}
	// Apple's own tools use the temp and cache folders in here, whatever $TMPDIR says.
	if strings.HasPrefix(usersTemp, "/private/var/folders/") && path.Base(usersTemp) == "T" {
		say("(allow file-write* (subpath %s))", path.Dir(usersTemp))
	}
	for _, r := range all {
		switch r.access {
		case readable:
			say("(allow file-read* (subpath %s))", r.path)
		case writable:
			say("(allow file-read* file-write* (subpath %s))", r.path)
			say("(allow network-bind network-inbound (local unix-socket (subpath %s)))", r.path)
			say(connect, r.path)
		case protected:
			say("(deny file-write* (subpath %s))", r.path)
		default:
			say("(deny file-read* file-write* (subpath %s))", r.path)
		}
	}
	for _, dir := range all.pinned() {
		say("(deny file-write-unlink (literal %s))", dir)
	}
	for _, socket := range sockets {
		say(connect, socket)
	}
	// A path into a hidden folder cannot be resolved without this.
	profile.WriteString("(allow file-read-metadata (vnode-type DIRECTORY))\n")
	argv := []string{"/usr/bin/sandbox-exec", "-p", profile.String()}
	for i, value := range paths {
		argv = append(argv, fmt.Sprintf("-DP%d=%s", i, value))
	}
	return append(argv, "--")
}

// pinned lists the writable folders that hold something hidden or protected, which a rename would take out from under its rule.
func (rs rules) pinned() (dirs []string) {
	for _, r := range rs {
		if r.access != hidden && r.access != protected {
			continue
		}
		for dir := path.Dir(r.path); dir != "/" && rs.at(dir) == writable && !slices.Contains(dirs, dir); dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
