// Package sandbox has the operating system confine a process and all that it starts.
// A Policy says what they may do, and one file for each mechanism applies it.
package sandbox

import (
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"

	"autodev/shared/protocol"
)

// Policy is what a confined process may do, beyond reading the system. Paths are
// absolute. Of the rules about a path, the one for the longest part of it counts.
type Policy struct {
	protocol.Sandbox
	// Protect keeps paths inside Write as they are. One that is missing is set aside if it appears.
	Protect []string
	// Lend lists protected folders of which the process gets a copy that it may write, where that can be done.
	Lend []string
	// Hide keeps paths from being read.
	Hide []string
	// Replace gives a file other content, such as its settings without its token, and makes a folder an empty one
	// that the process may write. Where that cannot be done, it is hidden.
	Replace map[string][]byte
	// Temp is a folder out of the process's reach, for the record that Recover reads and for what is set aside.
	Temp string
	// TempIn, if set, is where the process's temp folder is made, in place of the user's.
	TempIn string
	Cover  Cover
	// Serve lists the ports on which the machine can reach the process.
	Serve []int
	// SetEnv adds variables, as NAME=value.
	SetEnv []string
	// Refused, if set, is told once of each host that the process could not reach.
	Refused func(host string)
	// Warn, if set, is told of each protected path that appeared, and where that is now.
	Warn func(format string, args ...any)
}

// Cover shows one folder in the place of another too, where that can be done. Its paths have no links.
type Cover struct {
	// With is seen at Folder, and what Folder really holds can be read at Alias, which is in a hidden folder.
	Folder, With, Alias string
	// Enter has a process that is started in With find itself in Folder.
	Enter bool
}

// With returns a policy that also has the rules of another.
func (p Policy) With(more Policy) Policy {
	p.Sandbox = p.Plus(more.Sandbox)
	p.Protect, p.Hide = slices.Concat(p.Protect, more.Protect), slices.Concat(p.Hide, more.Hide)
	p.Serve, p.SetEnv = slices.Concat(p.Serve, more.Serve), slices.Concat(p.SetEnv, more.SetEnv)
	p.Lend = slices.Concat(p.Lend, more.Lend)
	replace := map[string][]byte{}
	maps.Copy(replace, p.Replace)
	maps.Copy(replace, more.Replace)
	p.Replace = replace
	return p
}

// AllowURL lets the process reach the server that an address names, on this machine or another.
func (p *Policy) AllowURL(address string) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return
	}
	if !isLoopback(parsed.Hostname()) {
		p.Hosts = append(slices.Clip(p.Hosts), parsed.Hostname())
	} else if port, err := strconv.Atoi(portOf(parsed)); err == nil {
		p.Ports = append(slices.Clip(p.Ports), port)
	}
}

func portOf(address *url.URL) string {
	switch {
	case address.Port() != "":
		return address.Port()
	case address.Scheme == "https":
		return "443"
	}
	return "80"
}

func isLoopback(host string) bool {
	ip := net.ParseIP(host)
	return host == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
}
