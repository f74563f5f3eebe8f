package view

import (
	"autodev/shared/protocol"
)

// NoSandboxQuestion is asked once, on a machine that has no sandbox.
const NoSandboxQuestion = "Run this project's agents with no sandbox, now and later?"

// Confinement says whether agents are confined and by what, or why not.
func Confinement(c protocol.Confinement) []protocol.Line {
	if c.Mechanism == "" {
		return nonZero(
			urgent("Agents will edit files and run commands as you, unattended and NOT confined: they can reach all that you can. %s", c.Why),
			when(c.Fix != "", plain("To confine them, %s.", c.Fix)))
	}
	return nonZero(
		plain("Agents will edit files and run commands unattended, confined by %s. It lets them change no other file, and keeps them from your credentials and network, but for the gaps that `autodev doctor` lists.", c.Mechanism),
		when(c.Fix != "", urgent("%s leaves much open here. To close that, %s.", c.Mechanism, c.Fix)))
}

// sandboxTerms is each thing that the config adds to the sandbox's defaults.
func sandboxTerms(c protocol.Confinement, added protocol.Sandbox) protocol.Section {
	return when(c.Mechanism != "", section("The sandbox also lets agents",
		when(len(added.Write) > 0, urgent("Write to: %q", added.Write)),
		when(len(added.Read) > 0, urgent("Read, though it may hold credentials: %q", added.Read)),
		when(len(added.Hosts) > 0, plain("Reach the hosts: %q", added.Hosts)),
		when(len(added.Ports) > 0, plain("Reach this machine's servers on the ports: %d", added.Ports)),
		when(len(added.Sockets) > 0, urgent("Use the sockets, of which one like Docker's grants the whole machine: %q", added.Sockets)),
		when(len(added.Env) > 0, urgent("Have the secret variables: %q", added.Env))))
}

// acceptLabel makes the button that answers the question of a sandbox say so.
func acceptLabel(verb string, c protocol.Confinement) string {
	return verb + when(c.Unanswered, " with no sandbox")
}

// asking is a screen's question, after that of a sandbox if it is open.
func asking(question string, c protocol.Confinement) string {
	return when(c.Unanswered, NoSandboxQuestion+" ") + question
}
