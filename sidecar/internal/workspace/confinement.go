package workspace

import (
	"errors"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/runs"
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

// Grantable says why a path that has no link in it may not be opened to a run's agents, if it may not.
func Grantable(run runs.Run, path string, writes bool) error {
	switch own := disk.RealPathOr(run.Project.Home()); {
	case sandbox.Holds(own, path):
		return errors.New("is in AutoDev's own folder, which is never granted")
	case writes && sandbox.Holds(path, own):
		return errors.New("holds AutoDev's own folder, which is never granted; ask for the one folder in it that you need")
	}
	return nil
}

// Allowing adds a run's grants to its config's sandbox. A path that has since
// become a link is left out, as it leads to what the user never saw.
func Allowing(config protocol.Config, granted protocol.Sandbox) protocol.Sandbox {
	for _, paths := range []*[]string{&granted.Read, &granted.Write, &granted.Sockets} {
		*paths = slices.DeleteFunc(slices.Clone(*paths), func(path string) bool {
			target, err := disk.RealPath(path)
			return err != nil || target != path
		})
	}
	return config.Sandbox.Plus(granted)
}
