package cli

import (
	"fmt"
	"runtime/debug"

	"autodev/shared/protocol"
)

// version is the release, and the commit if the binary was built in a clone.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s+%.7s", protocol.Release, setting.Value)
			}
		}
	}
	return protocol.Release
}
