package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/sandbox/toolchains"
)

// copyAt is what a Shell knows of a Copy. It comes from the record, as nothing in the copy is to be believed.
type copyAt struct {
	path string
	record
}

// copyThatHolds reports false for a folder that is in no Copy.
func copyThatHolds(run runs.Run, dir string) (copyAt, bool) {
	path, found := run.CopyThatHolds(disk.RealPathOr(dir))
	if !found {
		return copyAt{}, false
	}
	r, _ := readRecord(path)
	return copyAt{path, r}, r.From != ""
}

// origins lists the checkouts that the copy was made from, at any remove.
func (c copyAt) origins(s Shell) []string { return append(s.origins(c.From), c.From) }

// lessOrigins drops the paths that the user has opened in those.
func (c copyAt) lessOrigins(s Shell, paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(c.origins(s), func(origin string) bool { return sandbox.Holds(sandbox.Resolve(origin), sandbox.Resolve(path)) })
	})
}

// confine lets a process write the copy and none of its origins, and puts the copy in the checkout's place.
func (c copyAt) confine(ctx context.Context, s Shell, policy sandbox.Policy, tools toolchains.Site, forAgent bool) sandbox.Policy {
	own := sandbox.Policy{Sandbox: protocol.Sandbox{Write: []string{c.path}}}
	if git := filepath.Join(c.path, ".git"); isRealFolder(c.path, ".git") {
		own = repositoryPolicy(ctx, c.path, c.path, git, git)
	}
	own.Read, own.Protect = c.origins(s), append(own.Protect, c.origins(s)...)
	for _, hidden := range policy.Hide {
		if inCopy, inside := (relocation{c.From, c.path}).path(sandbox.Resolve(hidden)); inside {
			own.Hide = append(own.Hide, inCopy)
		}
	}
	// An agent stays at the copy's own path, by which its requests are judged.
	policy.Cover = sandbox.Cover{Folder: c.From, With: c.path, Alias: checkoutAlias(c.path), Enter: !forAgent}
	if forAgent || c.Withheld {
		// It may still read the writers' caches, into which the checkout's dependencies may have links.
		policy.TempIn, own.Read = s.Run.Parent().TempDir(), append(own.Read, tools.Caches)
		tools.Caches, tools.Unshared = s.Run.ReviewersCachesDir(), s.Run.UnsharedIn(s.Run.ReviewersCachesDir())
		if s.Independent || c.Withheld {
			tools.Caches, tools.Unshared = s.Run.JudgesCachesDir(), s.Run.CopyCachesDir(c.path)
		}
	}
	return policy.With(own).With(tools.Policy())
}
