package workspace

import (
	"context"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
)

// Range is the commits that To has and From lacks. "" is the time before the first commit.
type Range struct{ From, To string }

// chain is a line of commits that is being built.
type chain struct {
	git       gitcli.Git
	tip, tree string
}

// add has author commit the tip with these files, unless that would change nothing.
func (c *chain) add(ctx context.Context, files gitcli.Files, author gitcli.Git, message string) error {
	tree, err := c.git.Overlay(ctx, c.tree, files)
	if err != nil || tree == c.tree {
		return err
	}
	c.tip, err = author.CommitTree(ctx, tree, message, c.tip)
	c.tree = tree
	return err
}

// ownCommit is one of the team's, with the files of the whole change that it touches.
type ownCommit struct {
	hash  string
	paths []string
}

// ownCommits are oldest first. Merges and baselines are not the team's own.
func (x Extract) ownCommits(ctx context.Context, git gitcli.Git, files gitcli.Files) (own []ownCommit, err error) {
	for _, r := range x.Own {
		if r.To == "" {
			continue
		}
		listing, err := git.Reading(Commits{Base: r.From, Tips: []string{r.To}}.revisions()).
			Run(ctx, "log", "--reverse", "--topo-order", "--no-merges", "--format=%H %s", "--stdin")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(listing) {
			hash, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			if holdsUncommitted(subject) || slices.ContainsFunc(own, func(c ownCommit) bool { return c.hash == hash }) {
				continue
			}
			edits, err := git.DiffEach(ctx, []string{hash})
			if err != nil {
				return nil, err
			}
			own = append(own, ownCommit{hash, slices.DeleteFunc(gitcli.PathsOf(edits), func(name string) bool { _, ok := files[name]; return !ok })})
		}
	}
	return own, nil
}

// copyOwn makes the team's commits again, each with its message and author. files is the whole change.
//
// A commit may have swept up the user's edits. So a file that the user has changed too, like
// one that does not apply by itself, waits for the last commit that touches it, and is then as in files.
func (x Extract) copyOwn(ctx context.Context, c *chain, files gitcli.Files, users []string) error {
	own, err := x.ownCommits(ctx, c.git, files)
	if err != nil {
		return err
	}
	waits, last := map[string]bool{}, map[string]string{}
	for _, name := range users {
		waits[x.Repo.FromTop(name)] = true
	}
	for _, commit := range own {
		for _, name := range commit.paths {
			last[name] = commit.hash
		}
	}
	for _, commit := range own {
		picked, conflicts, err := c.pick(ctx, commit.hash)
		if err != nil {
			return err
		}
		taken := gitcli.Files{}
		for _, name := range commit.paths {
			if waits[name] = waits[name] || slices.Contains(conflicts, name); !waits[name] {
				taken[name] = picked[name]
			} else if last[name] == commit.hash {
				taken[name] = files[name]
			}
		}
		author, message, err := authorOf(ctx, c.git, commit.hash)
		if err != nil {
			return err
		}
		if err := c.add(ctx, taken, author, message); err != nil {
			return err
		}
	}
	return nil
}

// pick gives the files that a cherry-pick of commit would leave.
func (c *chain) pick(ctx context.Context, commit string) (files gitcli.Files, conflicts []string, err error) {
	parent, err := c.git.Tree(ctx, c.git.Commit(ctx, commit+"^"))
	if err != nil {
		return nil, nil, err
	}
	tree, conflicts, err := c.git.Apart().MergeTrees(ctx, parent, c.tree, commit+"^{tree}")
	if err == nil {
		files, err = c.git.Files(ctx, tree)
	}
	return files, conflicts, err
}

// authorOf is git as the author of a commit, and that commit's message.
func authorOf(ctx context.Context, git gitcli.Git, commit string) (author gitcli.Git, message string, err error) {
	about, err := git.Run(ctx, "log", "-1", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B", commit, "--")
	if err != nil {
		return git, "", err
	}
	fields := strings.SplitN(about, "\x00", 4)
	return git.As("AUTHOR", fields[0], fields[1]).With("GIT_AUTHOR_DATE=@" + fields[2]), fields[3], nil
}
