package profile

import (
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/sandbox"
)

// StandIn is for a private turn of a program that cannot be told to keep no records. It leads the
// program to a profile in the turn's own folder, with a link to each part of the real one but
// the records, which are patterns. The profile must be one level below the folder that Variable names.
func StandIn(provider protocol.Provider, turn agent.Turn, records string) (policy sandbox.Policy) {
	if turn.Private == "" {
		return policy
	}
	dir, root := Dir(provider, turn.Env), filepath.Join(turn.Private, "profile")
	// Other programs go by the same variable, and must still find what is beside the profile.
	linkAll(filepath.Dir(dir), root, []string{dir})
	linkAll(dir, filepath.Join(root, filepath.Base(dir)), matching(dir, records))
	policy.SetEnv = []string{Variable(provider) + "=" + root}
	return policy
}

func linkAll(from, to string, except []string) {
	_ = os.MkdirAll(to, 0o700) // The program says best what it lacks.
	for _, name := range disk.Names(from) {
		if path := filepath.Join(from, name); !slices.Contains(except, path) {
			_ = os.Symlink(path, filepath.Join(to, name))
		}
	}
}
