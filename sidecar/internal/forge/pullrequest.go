package forge

import (
	"context"
	"fmt"
	"os"
)

// OpenPullRequest asks to merge a pushed branch into the target, and returns
// the address. If the branch has one open, that is the answer.
func (r Remote) OpenPullRequest(ctx context.Context, branch, title, body string) (string, error) {
	origin, err := RepositoryOf(ctx, r.git, RemoteName, "--push")
	if err != nil {
		return "", err
	}
	site, err := Connect(ctx, origin.Site, os.Environ())
	if err != nil {
		return "", err
	}
	repo := site.Repo(origin.Name)
	proposal := Proposal{Base: r.target.Branch, From: origin.Name, Branch: branch, Title: title, Body: Inert(body)}
	if found, err := repo.FindPull(ctx, proposal); err != nil {
		return "", err
	} else if found != nil && !found.Closed {
		return found.URL, nil
	}
	opened, err := repo.OpenPull(ctx, proposal)
	return opened.URL, err
}

// PullAt looks a pull request up by its address.
func PullAt(ctx context.Context, address string) (Pull, error) {
	repository, number, ok := Page(address)
	if !ok {
		return Pull{}, fmt.Errorf("%q is not the address of a pull request", address)
	}
	site, err := Connect(ctx, repository.Site, os.Environ())
	if err != nil {
		return Pull{}, err
	}
	return site.Repo(repository.Name).Pull(ctx, number)
}
