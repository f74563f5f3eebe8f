package workspace

import (
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/words"
)

// Confined reports whether the user has left the sandbox on.
func (s Shell) Confined() bool { return s.TurnedOff(nil).Why == "" }

// TurnedOff is zero unless the user has turned the sandbox off. A choice that is not nil takes the place of the stored one.
func (s Shell) TurnedOff(noSandbox *bool) protocol.Confinement {
	switch {
	case strings.EqualFold(proc.Getenv(s.Env, protocol.EnvSandbox), "off"):
		return protocol.Confinement{Why: protocol.EnvSandbox + " is off.", Fix: "unset " + protocol.EnvSandbox}
	case noSandbox == nil && s.Run.NoSandbox(), noSandbox != nil && *noSandbox:
		return protocol.Confinement{Why: "You chose no sandbox for this project.", Fix: "run `autodev confirm --no-sandbox=false`"}
	}
	return protocol.Confinement{}
}

// Confinement is TurnedOff, or else what this machine has to confine with.
func (s Shell) Confinement(noSandbox *bool) protocol.Confinement {
	if off := s.TurnedOff(noSandbox); off.Why != "" {
		return off
	}
	mechanism, err := sandbox.Detect()
	if err != nil {
		return protocol.Confinement{Why: words.Sentence(err.Error()), Fix: mechanism.Fix, Unanswered: true}
	}
	return protocol.Confinement{Mechanism: mechanism.Name, Gaps: mechanism.Gaps, Fix: mechanism.Fix}
}
