package workspace

import (
	"errors"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
)

// Grantable says why a path that has no link in it may not be opened to a run's agents, if it may not.
func Grantable(run runs.Run, path string, writes bool) error {
	own := disk.RealPathOr(run.Project.Home())
	holds := func(dir, path string) bool {
		return sandbox.Holds(dir, path)
	}
	switch {
	case holds(own, path):
		return errors.New("is in AutoDev's own folder, which is never granted")
	case writes && holds(path, own):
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
