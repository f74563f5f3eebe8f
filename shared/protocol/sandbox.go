package protocol

import "slices"

// EnvSandbox set to "off" leaves agents unconfined, for a machine that is itself a sandbox.
const EnvSandbox = "AUTODEV_SANDBOX"

// Sandbox is what a confined process may do beyond the defaults.
type Sandbox struct {
	// Write, Read and Sockets are paths: absolute, from ~, or from the project's folder.
	Write   []string `json:"write,omitzero"`
	Read    []string `json:"read,omitzero"`
	Sockets []string `json:"sockets,omitzero"`
	// Hosts are names, which may begin with "*.".
	Hosts []string `json:"hosts,omitzero"`
	// Ports are those of this machine's own servers.
	Ports []int `json:"ports,omitzero"`
	// Env names secret variables, and may have a *.
	Env []string `json:"env,omitzero"`
}

// Plus allows what either does.
func (s Sandbox) Plus(more Sandbox) Sandbox {
	return Sandbox{
		Write: slices.Concat(s.Write, more.Write), Read: slices.Concat(s.Read, more.Read), Sockets: slices.Concat(s.Sockets, more.Sockets),
		Hosts: slices.Concat(s.Hosts, more.Hosts), Ports: slices.Concat(s.Ports, more.Ports), Env: slices.Concat(s.Env, more.Env),
	}
}
