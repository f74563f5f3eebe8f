package forge

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
)

// Branches are those of one repository on a forge, as git reaches them from a clone.
type Branches struct {
	link
	name string
}

// Branches uses the site's login, unless the address is one of ssh.
func (s *Site) Branches(repository protocol.Repository, clone gitcli.Git) Branches {
	// The empty helper comes first, so that none of the user's is told to store the token, which is on no command line.
	helper := "credential." + s.address + ".helper="
	clone = clone.WithConfig(helper, helper+`!f() { echo username=x-access-token; echo "password=$AUTODEV_FORGE_TOKEN"; }; f`)
	return Branches{linkTo(repository.Git, clone.With("AUTODEV_FORGE_TOKEN="+s.token)), repository.Name}
}

// Tip is a branch's commit, or "" if there is no such branch.
func (b Branches) Tip(ctx context.Context, branch string) (string, error) {
	commits, err := b.list(ctx, gitcli.Heads+branch)
	return commits[gitcli.Heads+branch], err
}

// Fetch brings a branch's commit into the clone, and moves no ref.
func (b Branches) Fetch(ctx context.Context, branch string) (string, error) {
	tip, err := b.Tip(ctx, branch)
	if err != nil {
		return "", err
	} else if tip == "" {
		return "", fmt.Errorf("%s has no branch %s", b.name, branch)
	}
	return tip, b.git.Fetch(ctx, b.address, tip)
}

// Push fast-forwards a branch, or makes it. It never forces.
func (b Branches) Push(ctx context.Context, branch, commit string) error {
	return b.send(ctx, commit, commit+":"+gitcli.Heads+branch)
}
