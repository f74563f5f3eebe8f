package protocol

import "slices"

// EnvSandbox set to "off" leaves agents unconfined, for a machine that is itself a sandbox.
const EnvSandbox = "AUTODEV_SANDBOX"

// Sandbox is what a confined process may do beyond the defaults.
type Sandbox struct {
	// Files and folders that may be written. A path is absolute, or begins at `~` or at the project's folder.
	Write []string `json:"write,omitzero" valid:"line"`
	// Hidden files and folders that may be read.
	Read []string `json:"read,omitzero" valid:"line"`
	// Hosts that may be reached; `*.example.com` covers all below it.
	Hosts []string `json:"hosts,omitzero" valid:"host"`
	// Ports of this machine's own servers that may be reached.
	Ports []int `json:"ports,omitzero" min:"1" max:"65535"`
	// Unix sockets that may be reached.
	Sockets []string `json:"sockets,omitzero" valid:"line"`
	// Secret variables that are passed on; a name may have a `*`.
	Env []string `json:"env,omitzero" valid:"line"`
}

// Plus allows what either does.
func (s Sandbox) Plus(more Sandbox) Sandbox {
	return Sandbox{
		Write: slices.Concat(s.Write, more.Write), Read: slices.Concat(s.Read, more.Read), Sockets: slices.Concat(s.Sockets, more.Sockets),
		Hosts: slices.Concat(s.Hosts, more.Hosts), Ports: slices.Concat(s.Ports, more.Ports), Env: slices.Concat(s.Env, more.Env),
	}
}
