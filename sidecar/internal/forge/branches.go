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

// BranchesOf uses the forge's login, unless the address is one of ssh.
func BranchesOf(repository protocol.Repository, site Forge, clone gitcli.Git) Branches {
	config, env := site.Git()
	return Branches{linkTo(repository.Git, clone.WithConfig(config...).With(env...)), repository.Name}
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
	if err := b.pushLFS(ctx, commit); err != nil {
		return err
	}
	return b.push(ctx, nil, commit+":"+gitcli.Heads+branch)
}
