package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/sandbox/toolchains"
)

// copyAt is what a Shell knows of a Copy. It comes from the record, as nothing in the copy is to be believed.
type copyAt struct {
	path string
	record
	// origins are the checkouts that it was made from, at any remove.
	origins []string
}

// copyThatHolds reports false for a folder that is in no Copy.
func (s Shell) copyThatHolds(dir string) (copyAt, bool) {
	path, found := s.Run.CopyThatHolds(disk.RealPathOr(dir))
	if !found {
		return copyAt{}, false
	}
	r, _ := readRecord(path)
	return copyAt{path, r, append(s.origins(r.From), r.From)}, r.From != ""
}

// isInOrigin reports whether path is in a checkout that the copy was made from.
func (c copyAt) isInOrigin(path string) bool {
	return slices.ContainsFunc(c.origins, func(origin string) bool { return sandbox.Holds(sandbox.Resolve(origin), sandbox.Resolve(path)) })
}

// confine lets a process write the copy and none of its origins, and puts the copy in the checkout's place.
func (c copyAt) confine(ctx context.Context, s Shell, policy sandbox.Policy, tools toolchains.Site, forAgent bool) sandbox.Policy {
	own := sandbox.Policy{Sandbox: protocol.Sandbox{Write: []string{c.path}}}
	if git := filepath.Join(c.path, ".git"); isRealFolder(c.path, ".git") {
		own = repositoryPolicy(ctx, c.path, gitdir.Layout{Top: c.path, GitDir: git, CommonDir: git})
	}
	own.Read, own.Protect = slices.Clone(c.origins), append(own.Protect, c.origins...)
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
